"""A conversation on standard input and output, for a person or for a program."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from cr_refiner.agents.conversation import Conversation, ConversationError, Conversations
from cr_refiner.agents.turn import Turn
from cr_refiner.apps.terminal import harmless, print_answer, print_aside, print_error, print_json
from cr_refiner.errors import CRRefinerError, InputError, LibraryError
from cr_refiner.home import home_folder
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.units import to_imperial

LONGEST_LINE = 65_536
_FAREWELLS = frozenset({"quit", "exit", "bye", "/quit", "/exit"})
_SHAPE = 'a line is plain text, or {"id": ..., "edit": "a single bed instead"}'


def open_conversation(conversations: Conversations, reference: Room | None, resume: str | None) -> Conversation:
    latest = home_folder() / "last-chat"
    if resume == "last":
        if not latest.exists():
            raise InputError("there is no conversation to resume yet; start one with --room")
        resume = latest.read_text(encoding="ascii", errors="replace")
    conversation = conversations[conversations.start(reference).conversation_id if resume is None else resume]
    latest.touch(mode=0o600)
    latest.write_text(conversation.id, encoding="ascii")
    return conversation


def answer_lines(conversation: Conversation) -> bool:
    """One answer for each line that is not blank. Tells whether every line was good."""
    all_good = True
    for number, line in enumerate(_lines(), 1):
        if not line.strip():
            continue
        line_id: Any = number
        try:
            fields = _fields(line)
            line_id = fields.get("id", number)
            outcome = conversation.say(_text_in(fields)).to_dict()
        except (LibraryError, ConversationError):
            raise
        except CRRefinerError as error:
            outcome, all_good = {"error": f"line {number}: {error}"}, False
        print_json({"id": line_id} | outcome | {"id": line_id})
        sys.stdout.flush()
    return all_good


def talk(conversation: Conversation, index: str, imperial: bool, *, resumed: bool) -> None:
    def write(piece: str) -> None:
        print(harmless(to_imperial(piece) if imperial else piece), end="", flush=True)

    shown = conversation.current()
    if resumed:
        _show(shown, imperial)
    elif shown.reference:
        write(f"Editing {shown.reference.id}.\n")
    else:
        write(f"{shown.reply}\n")
    write('Say what to change. "help" lists what else you can say, and "quit" leaves.\n')
    try:
        for text in _typed():
            try:
                turn = conversation.say(text, write)
            except InputError as error:
                print_error(str(error))
                continue
            write("\n")
            if turn.answer != shown.answer or (turn.number == 1 and not turn.failed):
                _show(shown := turn, imperial)
    except KeyboardInterrupt:
        print()
    finally:
        print_aside(f"To carry on: cr-refiner chat --index {shlex.quote(index)} --resume {conversation.id}")


def _show(turn: Turn, imperial: bool) -> None:
    if turn.results or turn.chips:
        numbered = tuple(f"[{number}] {chip.text}" for number, chip in enumerate(turn.chips, 1))
        print()
        print_answer(msgspec.structs.replace(turn.answer, reading=numbered), imperial)
    if turn.answer.blockers and (number := turn.answer.blockers[0].operation + 1):
        print(harmless(f'Say "relax {number}" to {turn.chips[number - 1].relaxation.lower()}.'))


def _typed() -> Iterator[str]:
    for line in _prompted() if sys.stdin.isatty() else _lines():
        if line.strip().lower() in _FAREWELLS:
            return
        if line.strip():
            yield line


def _prompted() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  Importing it gives `input` its history and line editing.
    with suppress(EOFError):
        while True:
            yield input("\n> ")


def _lines() -> Iterator[str]:
    """A line past the limit is cut short, and its tail is skipped rather than taken for more turns."""
    while line := sys.stdin.buffer.readline(LONGEST_LINE):
        tail = line
        while len(tail) == LONGEST_LINE and not tail.endswith(b"\n"):
            tail = sys.stdin.buffer.readline(LONGEST_LINE)
        yield line.decode("utf-8-sig", errors="replace")


def _fields(line: str) -> dict[str, Any]:
    if not line.lstrip().startswith(("{", '"')):
        return {"edit": line}
    try:
        value = msgspec.json.decode(line)
    except (msgspec.MsgspecError, RecursionError) as error:
        if line.lstrip().startswith('"'):
            return {"edit": line}
        raise InputError(f"{error}; {_SHAPE}") from None
    return {"edit": value} if isinstance(value, str) else {key.strip().lower(): each for key, each in value.items()}


def _text_in(fields: dict[str, Any]) -> Any:
    if (text := fields.get("edit", fields.get("text"))) is None:
        raise InputError(f'there is no "edit"; {_SHAPE}')
    return text
