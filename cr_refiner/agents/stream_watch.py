"""What can only be seen in a model's reply while it streams."""

import json
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import ChatGenerationChunk

LONGEST_REPLY = 10_000


class ModelFault(Exception):
    """Why the model's turn cannot stand, as a clause."""


class StreamWatch(BaseCallbackHandler):
    """A time-out never fires on a model that keeps talking, so a reply's length is bounded here."""

    raise_error = True

    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        self._length = 0
        self._ids: dict[int | None, str | None] = {}
        self._arguments: dict[str | None, str] = {}

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        self._length += len(token)
        for part in getattr(chunk.message, "tool_call_chunks", ()) if isinstance(chunk, ChatGenerationChunk) else ():
            call_id = self._ids[part["index"]] = part["id"] or self._ids.get(part["index"])
            self._arguments[call_id] = self._arguments.get(call_id, "") + (part["args"] or "")
            self._length += len(part["args"] or " ")
        if self._length > LONGEST_REPLY:
            raise ModelFault(f"its reply ran past {LONGEST_REPLY:,} characters")

    def was_cut_short(self, call_id: str | None) -> bool:
        """LangChain completes streamed JSON that stops half way, which would make an edit of half a request."""
        try:
            json.JSONDecoder(strict=False).raw_decode(self._arguments.get(call_id, "").strip() or "{}")
        except (ValueError, RecursionError):
            return True
        return False
