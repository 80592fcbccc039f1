"""Writes a Llama-shaped chat model from Hugging Face as the GGUF file that Ollama serves.

Usage: write_gguf.py REPOSITORY FILE
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize


def main(repository: str, target: str) -> None:
    def fetch(name: str) -> bytes:
        return Path(hf_hub_download(repository, name)).read_bytes()

    config = json.loads(fetch("config.json"))
    file = gguf.GGUFWriter(target, arch="llama")
    describe_network(file, config)
    describe_tokens(file, json.loads(fetch("tokenizer.json")), config)
    add_weights(file, fetch("model.safetensors"), config)
    for step in (file.write_header_to_file, file.write_kv_data_to_file, file.write_tensors_to_file, file.close):
        step()


def describe_network(file: gguf.GGUFWriter, config: dict) -> None:
    for setting, add in {
        "num_hidden_layers": file.add_block_count,
        "hidden_size": file.add_embedding_length,
        "intermediate_size": file.add_feed_forward_length,
        "num_attention_heads": file.add_head_count,
        "num_key_value_heads": file.add_head_count_kv,
        "max_position_embeddings": file.add_context_length,
        "rms_norm_eps": file.add_layer_norm_rms_eps,
        "rope_theta": file.add_rope_freq_base,
    }.items():
        add(config[setting])
    file.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def describe_tokens(file: gguf.GGUFWriter, tokenizer: dict, config: dict) -> None:
    by_number = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_number)
    for special in tokenizer["added_tokens"]:
        kinds[special["id"]] = gguf.TokenType.CONTROL
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list([by_number[number] for number in range(len(by_number))])
    file.add_token_types(kinds)
    file.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    file.add_eos_token_id(config["eos_token_id"])
    file.add_add_bos_token(False)


def add_weights(file: gguf.GGUFWriter, safetensors: bytes, config: dict) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    types = gguf.GGMLQuantizationType
    for source_name, tensor in sorted(deserialize(safetensors)):
        stored = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(stored, types[tensor["dtype"]]).reshape(tensor["shape"])
        name = names.get_name(source_name, try_suffixes=[".weight"])
        if ".attn_q." in name or ".attn_k." in name:
            # GGUF rotates a head's rows in neighbouring pairs, and Transformers pairs row i with row i + half.
            paired = np.arange(len(weights)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
            weights = weights[paired.ravel()]
        if weights.ndim == 1:
            file.add_tensor(name, weights)
        else:
            file.add_tensor(name, gguf.quantize(weights, types.Q8_0), raw_dtype=types.Q8_0)


if __name__ == "__main__":
    main(*sys.argv[1:])
