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
# Not every integration lists these among its identifying parameters.
_SETTINGS = ("model", "model_name", "temperature", "base_url", "anthropic_api_url", "azure_endpoint", "endpoint_url")


class Exchange(msgspec.Struct, frozen=True):
    """The last reply to a question, and the cost of getting it."""

    text: str
    usage: Usage


class ReplyCache:
    """Keyed on messages, schema, model, settings and server. A cache that cannot be read or written is only slow."""

    def __init__(self, model: Sequence[Any]) -> None:
        self._model = model

    @staticmethod
    def of(llm: BaseChatModel) -> "ReplyCache | None":
        """None for a model with no name, whose replies could not be told from another's."""
        settings = {name: getattr(llm, name, None) for name in _SETTINGS}
        if not (settings["model"] or settings["model_name"]):
            return None
        server = getattr(getattr(llm, "root_client", None), "base_url", None)
        return ReplyCache((type(llm).__qualname__, llm._identifying_params, settings, server))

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
