"""Prompts as TOML files: ours, or the user's own from a folder.

A placeholder is `$name`, so JSON in a prompt needs no escaping. Values are put in once and never read again, so
nothing in a user's text or a room's can act as a placeholder.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template

import msgspec
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from cr_refiner.errors import InputError

FORMAT = 1
MAX_PROMPT_BYTES = 200_000
SHIPPED = Path(__file__).parent


class Prompt(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each example gives values for the placeholders of `user`, and the `reply` that they should get."""

    system: str
    user: str = ""
    examples: tuple[dict[str, str], ...] = ()
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    format: int = FORMAT

    def system_text(self, **values: str) -> str:
        return _fill(self.system, values)

    def messages(self, **values: str) -> list[BaseMessage]:
        """What varies comes last, so that a server can reuse its work on the rest."""
        messages: list[BaseMessage] = [SystemMessage(self.system_text(**values))]
        for example in self.examples:
            messages += [HumanMessage(_fill(self.user, example)), AIMessage(example["reply"].strip())]
        return [*messages, HumanMessage(_fill(self.user, values))]


def prompt_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_prompt(name: str, folder: str | Path | None = None) -> Prompt:
    """The prompt `name` from `folder`, or ours where the folder has none. Every file of the folder is checked."""
    own = {} if folder is None else _read_folder(Path(folder))
    return own.get(name) or _shipped(name)


def export_prompts(folder: Path) -> list[Path]:
    """Copies our prompts into `folder` and gives the files written. A file that is there already is left alone."""
    missing = [folder / f"{name}.toml" for name in prompt_names() if not (folder / f"{name}.toml").exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in missing:
            path.write_bytes((SHIPPED / path.name).read_bytes())
    except OSError as error:
        raise InputError(f"{folder}: cannot write the prompts there: {error.strerror}") from None
    return missing


@cache
def _shipped(name: str) -> Prompt:
    path = SHIPPED / f"{name}.toml"
    prompt = _read(path)
    _check_placeholders(path, prompt, prompt)
    return prompt


def _read_folder(folder: Path) -> dict[str, Prompt]:
    paths = sorted(folder.glob("*.toml"))
    if not paths:
        raise InputError(f"{folder}: no prompt files there; write some with: cr-refiner prompts export {folder}")
    prompts = {}
    for path in paths:
        if path.stem not in prompt_names():
            raise InputError(f"{path}: no prompt has this name; the names are {', '.join(prompt_names())}")
        prompts[path.stem] = _read(path)
        _check_placeholders(path, prompts[path.stem], _shipped(path.stem))
    return prompts


def _read(path: Path) -> Prompt:
    try:
        if path.stat().st_size > MAX_PROMPT_BYTES:
            raise InputError(f"{path}: a prompt file may hold {MAX_PROMPT_BYTES:,} bytes at most")
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if data.get("format", FORMAT) != FORMAT:
            raise InputError(f"{path}: this cr-refiner reads prompt format {FORMAT}, not {data['format']}; upgrade it")
        return msgspec.convert(data, Prompt)
    except (OSError, UnicodeError, RecursionError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: cannot read this prompt: {error}") from None


def _check_placeholders(path: Path, prompt: Prompt, shipped: Prompt) -> None:
    system, user = Template(prompt.system), Template(prompt.user)
    if not (system.is_valid() and user.is_valid()):
        raise InputError(f"{path}: a $ starts no placeholder; write $$ for a dollar sign")
    offered = shipped.required + shipped.optional
    used = {*system.get_identifiers(), *user.get_identifiers()}
    if unknown := sorted(used - set(offered)):
        choices = ", ".join(f"${name}" for name in offered) or "none"
        raise InputError(f"{path}: ${unknown[0]} is no placeholder of this prompt; it has {choices}")
    if missing := [name for name in shipped.required if name not in used]:
        raise InputError(f"{path}: the prompt never uses ${missing[0]}, so the model would not see it")
    if braced := [name for name in offered if f"{{{name}}}" in f"{prompt.system}{prompt.user}".replace("${", "")]:
        raise InputError(f"{path}: {{{braced[0]}}} would be sent as it stands; write ${braced[0]}")
    for number, example in enumerate(prompt.examples, 1):
        if missing := [name for name in (*user.get_identifiers(), "reply") if name not in example]:
            raise InputError(f"{path}, example {number}: it has no {missing[0]}; add {missing[0]} = '...'")


def _fill(template: str, values: Mapping[str, str]) -> str:
    return Template(template).substitute(values).strip()
