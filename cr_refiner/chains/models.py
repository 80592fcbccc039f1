"""The chat model that a user names, with a time-out, and with keys going only where they belong."""

import math
import os
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from cr_refiner.errors import InputError, MissingExtraError

DEFAULT_TIMEOUT = 60.0
RETRIES = 2
ACCOUNT_FIELDS: dict[str, Any] = {"organization": None, "project": None, "admin_api_key": None, "_custom_headers": {}}
"""What OpenAI's client reads from OPENAI_* variables and sends to any server, with no switch against it."""


def chat_model(name: str | None, base_url: str | None = None) -> BaseChatModel | None:
    """`name` on the OpenAI-compatible server at `base_url`, or as `init_chat_model` reads it. No name, no model."""
    if not name:
        return None
    settings: dict[str, Any] = {"timeout": timeout_setting(), "max_retries": RETRIES, "temperature": 0}
    model = _on_own_server(name, base_url, settings) if base_url else _from_provider(name, settings)
    return without_temperature(model) if (model.profile or {}).get("temperature") is False else model


def without_temperature(model: BaseChatModel) -> BaseChatModel:
    return model.model_copy(update={"temperature": None})


def timeout_setting() -> float:
    """Seconds to wait for one reply: `CR_REFINER_TIMEOUT`, or a minute."""
    text = os.environ.get("CR_REFINER_TIMEOUT") or DEFAULT_TIMEOUT
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise InputError(f'CR_REFINER_TIMEOUT is "{text}"; set it to a number of seconds up to a day, such as 120')
    return seconds


def _on_own_server(name: str, base_url: str, settings: dict[str, Any]) -> BaseChatModel:
    from langchain_openai import ChatOpenAI

    _check_address(base_url)
    # With no key at all, the client would take OPENAI_API_KEY.
    key = SecretStr(os.environ.get("CR_REFINER_API_KEY", "").strip() or "no-key")
    model = ChatOpenAI(
        model=name.removeprefix("openai:"), base_url=base_url, api_key=key, use_responses_api=False, **settings
    )
    for client in (model.root_client, model.root_async_client):
        for field, nothing in ACCOUNT_FIELDS.items():
            setattr(client, field, nothing)
    return model


def _check_address(base_url: str) -> None:
    try:
        address = urlsplit(base_url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not (usable and base_url.isprintable()):
        raise InputError("the base URL is no web address; write one such as http://127.0.0.1:11434/v1")


def _from_provider(name: str, settings: dict[str, Any]) -> BaseChatModel:
    from langchain.chat_models import init_chat_model
    from openai import OpenAIError

    try:
        model: BaseChatModel = init_chat_model(name, **settings)
    except ImportError as error:
        raise MissingExtraError(f'model "{name}": {error}') from None
    except OpenAIError:
        raise InputError(f'model "{name}" needs OPENAI_API_KEY; set it, or name a server with --base-url') from None
    except ValueError as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(f'model "{name}": {cause}; write PROVIDER:NAME, or name a server with --base-url') from None
    return model
