"""Replies kept on disk, a file each, so that threads and processes share them with no lock."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from langchain_core.language_models import BaseChatModel

from cr_refiner.chains.replies import Question, Usage, schema_of
from cr_refiner.home import home_folder

FORMAT = 1
_SERVER_FIELDS = ("openai_api_base", "base_url", "anthropic_api_url", "azure_endpoint", "endpoint_url")


class Exchange(msgspec.Struct, frozen=True):
    """The last reply to a question, and the cost of getting it."""

    text: str
    usage: Usage


class ReplyCache:
    """Keyed on messages, schema, model, settings and server. A cache that cannot be read or written is only slow."""

    def __init__(self, llm: BaseChatModel) -> None:
        client = getattr(llm, "root_client", None)
        server = [getattr(client, "base_url", None), *(getattr(llm, name, None) for name in _SERVER_FIELDS)]
        self._model: Sequence[Any] = (type(llm).__qualname__, llm._identifying_params, server)

    def get(self, question: Question[Any]) -> Exchange | None:
        with suppress(OSError, UnicodeError, msgspec.MsgspecError):
            return msgspec.json.decode(self._path(question).read_bytes(), type=Exchange)
        return None

    def put(self, question: Question[Any], exchange: Exchange) -> None:
        with suppress(OSError, UnicodeError):
            path = self._path(question)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            draft = path.with_suffix(f".{uuid.uuid4().hex}")
            draft.write_bytes(msgspec.json.encode(exchange))
            draft.replace(path)

    def _path(self, question: Question[Any]) -> Path:
        messages = [(message.type, message.content) for message in question.messages]
        key = json.dumps([FORMAT, self._model, schema_of(question.form), messages], default=str)
        return home_folder() / "replies" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
