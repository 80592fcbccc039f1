"""A question for a model, what came back, and what it cost."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import cache
from typing import Annotated, Any, Generic, TypeVar

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.utils.json import parse_json_markdown
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

T = TypeVar("T", covariant=True)
MAX_REPLY_LENGTH = 50_000


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    """Requests sent, with retries and repairs."""
    cached: int = 0
    """Questions that the cache answered."""
    input_tokens: int = 0
    output_tokens: int = 0
    invalid: int = 0
    """Replies that did not fit their form."""
    seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def to_dict(self) -> dict[str, float]:
        return asdict(self) | {"seconds": round(self.seconds, 3)}


FREE = Usage()


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


Sentence = Annotated[str, AfterValidator(_not_empty)]
"""Strict mode knows no minLength."""


class Form(BaseModel):
    """The shape of a reply. The title of the outermost form is the schema's name."""

    model_config = ConfigDict(frozen=True, defer_build=True, str_strip_whitespace=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Question(Generic[T]):
    messages: Sequence[BaseMessage]
    form: type[Form]
    meaning: Callable[[Any], T]
    """What a filled-in form means. A ValueError from it counts as an invalid reply."""

    def read(self, text: str) -> T:
        """The value in a reply, or a ValueError that tells the model what to mend."""
        if len(text) > MAX_REPLY_LENGTH:
            raise ValueError("it is far too long")
        try:
            # The default parser would complete a reply that was cut off.
            return self.meaning(self.form.model_validate(parse_json_markdown(text, parser=json.loads)))
        except (json.JSONDecodeError, RecursionError):
            raise ValueError("it is not one complete JSON object") from None
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc'])) or 'reply'}: {each['msg']}" for each in error.errors()[:3])
            raise ValueError("; ".join(faults)) from None


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T | None
    """None when the model failed."""
    failure: str | None = None
    """A clause such as "the model gave no reply within 60 s"."""
    usage: Usage = FREE
    """What it cost now."""
    first_usage: Usage = FREE
    """What it cost when it was first asked, which differs from `usage` for a reply from the cache."""


def text_of(message: AIMessage) -> str:
    """The JSON that a model gave, whether as its text or as a tool call's arguments."""
    return json.dumps(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text)


@cache
def schema_of(form: type[Form]) -> dict[str, Any]:
    """The form as strict mode wants it: every field required, no other allowed, and no defaults."""
    schema = form.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        for field in part["properties"].values():
            field.pop("default", None)
            field.pop("title", None)
        part |= {"required": list(part["properties"]), "additionalProperties": False}
    return schema
