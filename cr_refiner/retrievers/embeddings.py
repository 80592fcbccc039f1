"""Text embeddings by name, and any LangChain `Embeddings` as unit vectors with a disk cache."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings
from xxhash import xxh3_64_intdigest

from cr_refiner.errors import InputError, needs_extra
from cr_refiner.retrievers.vector_cache import Progress, VectorCache, Vectors, unit_rows
from cr_refiner.rooms.words import words_of

MPNET = "sentence-transformers/all-mpnet-base-v2"
WORDS = "words"

_PROBE = "A bedroom with a Nordic oak double bed and two marble nightstands."
_NAMING_FIELDS = ("model", "model_name", "model_id", "deployment", "dimensions", "size")
_BATCH = 256


class SentenceEmbeddings(Embeddings):
    """A sentence-transformers model, by name or folder. It is loaded, and downloaded if need be, on first use."""

    def __init__(self, model_name: str = MPNET) -> None:
        self.model_name = model_name
        self._model: Any = None
        self._lock = threading.Lock()  # Its tokenizer cannot be shared between threads.

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with self._lock:
            self._model = self._model or self._load()
            vectors: list[list[float]] = self._model.encode(texts, batch_size=16, show_progress_bar=False).tolist()
        return vectors

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    def _load(self) -> Any:
        with needs_extra("embeddings", f"Embedding with {self.model_name}"):
            from sentence_transformers import SentenceTransformer
        try:
            return SentenceTransformer(self.model_name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f'cannot load the embeddings "{self.model_name}" ({cause}); "{WORDS}" needs no download'
            ) from None


class WordEmbeddings(Embeddings):
    """A hashed bag of words and word pairs. It knows no synonyms, and needs no download."""

    model_name, size = WORDS, 768

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        words = words_of.__wrapped__(text)  # Its cache is for labels, which recur.
        vector: list[float] = hashed(Counter([*words, *map(" ".join, pairwise(words))]), self.size).tolist()
        return vector


@cache
def embeddings_named(name: str = MPNET) -> Embeddings:
    """ "words", or a sentence-transformers model. Every caller shares one instance."""
    return WordEmbeddings() if name == WORDS else SentenceEmbeddings(name)


def name_of(embeddings: Embeddings) -> str:
    """The same for the same model in every run. It holds no key and no address."""
    if type(embeddings) in (SentenceEmbeddings, WordEmbeddings):
        return str(embeddings.model_name)  # type: ignore[attr-defined]
    values = (getattr(embeddings, field, None) for field in _NAMING_FIELDS)
    return " ".join([type(embeddings).__name__, *(str(value) for value in values if isinstance(value, str | int))])


def embed_texts(
    embeddings: Embeddings,
    texts: Sequence[str],
    folder: Path | Sequence[Path] | None = None,
    on_progress: Progress | None = None,
    *,
    prune: bool = False,
    as_queries: bool = False,
) -> Vectors:
    """A unit vector for each text. With a folder, no text is embedded twice; queries need a folder of their own."""
    folders = [folder] if isinstance(folder, Path) else folder or []
    stored = VectorCache(folders, name_of(embeddings), embed_queries(embeddings, [_PROBE])[0], _BATCH)
    # Texts of one length go together, since a transformer pads each batch to its longest.
    order = np.argsort([len(text) for text in texts], kind="stable")
    keys = np.array([xxh3_64_intdigest(texts[i].encode(errors="replace")) for i in order], np.uint64)

    def embed(places: list[int]) -> Vectors:
        batch = [texts[i] for i in order[places]]
        return (
            embed_queries(embeddings, batch) if as_queries else _checked(embeddings.embed_documents(batch), embeddings)
        )

    return stored.vectors(keys, embed, prune=prune, on_progress=on_progress)[order.argsort()]


def embed_queries(embeddings: Embeddings, texts: Sequence[str]) -> Vectors:
    """A unit vector for each text. Other models may embed a query unlike a document, so they get one a call."""
    if isinstance(embeddings, SentenceEmbeddings):
        return _checked(embeddings.embed_documents(list(texts)), embeddings)
    return _checked([embeddings.embed_query(text) for text in texts], embeddings)


def hashed(counts: Mapping[str, int], dimensions: int) -> Vectors:
    """The square roots of `counts`, each with a place and a sign from the hash of its name, as a unit vector."""
    vector = np.zeros(dimensions, np.float32)
    for name, count in counts.items():
        place, negative = divmod(xxh3_64_intdigest(name.encode(errors="replace")), 2)
        vector[place % dimensions] += -(count**0.5) if negative else count**0.5
    return unit_rows(vector)


def _checked(vectors: list[list[float]], embeddings: Embeddings) -> Vectors:
    if len(set(map(len, vectors))) > 1 or not np.isfinite(matrix := np.array(vectors, np.float32)).all():
        raise InputError(f"{name_of(embeddings)} gave vectors that differ in length, or hold NaN or infinity")
    return unit_rows(matrix)
