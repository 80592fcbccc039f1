"""The driver that needs no model: it knows the conversation's own phrases, and the parser reads the rest."""

import re
from collections.abc import Callable
from functools import cache

from cr_refiner.agents import replies
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.subjects import changed
from cr_refiner.agents.taking_back import ASPECT_WORDS, brought_back, forgotten
from cr_refiner.agents.wording import compiled, number_in, only_names, openings
from cr_refiner.chains.mentions import mentions
from cr_refiner.edits.operations import Subject
from cr_refiner.errors import InputError

Handler = Callable[[PendingTurn, re.Match[str]], str | None]
"""Gives None when the words turn out to be no command, and then has changed nothing."""

_MOST_COMMANDS = 6
_MOST_UNDONE = 50
_COMMANDS: list[tuple[str, Handler]] = []


def respond(turn: PendingTurn, text: str) -> None:
    """Commands come first, as in "use the second one and make it leather"."""
    rest = text
    for _ in range(_MOST_COMMANDS):
        after = next((after for clause, after in openings(" ".join(rest.split())) if _obey(turn, clause)), None)
        if after is None:
            break
        if not (rest := after):
            return
    turn.edit(rest)


def _obey(turn: PendingTurn, clause: str) -> bool:
    fitting = ((found, handler) for pattern, handler in _commands() if (found := pattern.fullmatch(clause)))
    return any(handler(turn, found) is not None for found, handler in fitting)


@cache
def _commands() -> list[tuple[re.Pattern[str], Handler]]:
    return [(compiled(pattern), handler) for pattern, handler in _COMMANDS]


def _command(*patterns: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _COMMANDS.extend((pattern, handler) for pattern in patterns)
        return handler

    return register


def _which(turn: PendingTurn, found: re.Match[str]) -> int | str | None:
    if (room_id := found.groupdict().get("id")) is None:
        return number_in(found)
    return room_id if room_id in turn.library else None


def _edit_index(turn: PendingTurn, found: re.Match[str]) -> int:
    return len(turn.operations) - 1 if (number := number_in(found)) == -1 else number - 1


@_command(
    r"(?:undo|revert)(?: (?:that|this|it|again|(?:the |my |that )?(?:last |previous )?(?:one|edit|change|step|turn)))?",
    r"(?:go|step) back(?: (?:a|one) step| one)?|back|(?:scratch|scrap|cancel|forget|take back) (?:that|this|it)",
    r"never ?mind(?: that)?|take (?:that|it) back|change it back|ctrl[ +-]z",
    r"(?:undo|go back) (?:the last )?{n}(?: (?:steps?|edits?|changes?|turns?|times))?",
    r"undo (?P<n>twice)",
)
def _undo(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.undo(min(number_in(found), _MOST_UNDONE))


@_command(r"redo(?: (?:that|it|again|the last (?:one|edit|change|step)))?|go forward|undo the undo")
def _redo(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.redo()


@_command(r"(?:(?:go )?back|return) to (?:turn|step) {n}")
def _go_back(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.go_back(number_in(found))


@_command(
    r"(?:start|begin) (?:all )?(?:over(?: again)?|again|afresh|fresh|from scratch)|reset|restart",
    r"(?:(?:go )?back|return|revert) to the (?:start|beginning|original(?: room)?)",
    r"(?:undo|reset) (?:everything|it all|all)",
)
def _start_over(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.start_over()


@_command(r"(?:clear|drop|forget|remove|undo) (?:all )?(?:the |my )?(?:edits|changes)|forget (?:everything|it all)")
def _clear(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.rewrite(())


@_command(
    r"(?:(?:show|give|see|find|have)(?: me| us)? |are there )?(?:some |any |a few )?(?:more|others?|other ones)"
    r"(?: (?:results|rooms|options|matches|of these|like (?:these|this|that)))?",
    r"next(?: page| ones)?|what else(?: is there| (?:do you have|have you got))?|anything else|keep going",
)
def _more(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.more()


@_command(
    r"(?:why(?: not| is| isn['’]?t| was)?|what['’]?s wrong with|what is wrong with|explain|tell me about|what about) "
    r"{result}(?: (?:not )?(?:first|higher|lower|last|a match|a near miss|there|here))?",
    r"why not (?P<id>.+)",
)
def _why_not(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.why_not(which)


@_command(
    r"(?:use|take|pick|choose|adopt|select|go with|go for|start from|(?:continue|work|carry on) (?:with|from|on)|"
    r"switch to|(?:i|we) (?:like|love|prefer)) {result}"
    r"(?: as (?:the|my|our) (?:new )?(?:reference|base|starting point))?",
    r"make {result} (?:the|my|our) (?:new )?(?:reference|base|starting point)",
    r"(?:use|start from|switch to) (?:room )?(?P<id>.+)",
)
def _use(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.use(which)


@_command(
    r"(?:short ?-?list|save|pin|star|bookmark) {result}(?: (?:to|on) {list}| for later)?{note}",
    r"(?:add|put) {result} (?:to|on|in) {list}{note}",
    r"short ?-?list (?P<id>\S+?){note}",
)
def _save(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.save(which, found["note"])


@_command(r"(?:remove|drop|take|delete) {result} (?:from|off) {list}")
def _unsave(turn: PendingTurn, found: re.Match[str]) -> str:
    """Here the count is in the shortlist, not in the results."""
    number, saved = number_in(found), turn.shortlist
    if not (saved and (1 <= number <= len(saved) or number == -1)):
        raise InputError(f"the shortlist has no room {number}; it holds {len(saved)}")
    return turn.unsave(saved[number - 1 if number > 0 else number].room_id)


@_command(r"(?:(?:show|see|list)(?: me)? |what['’]?s on |what is on )?{list}")
def _show_shortlist(turn: PendingTurn, _: re.Match[str]) -> str:
    lines = (f"{n}. {each.room_id}{each.note and f' ({each.note})'}" for n, each in enumerate(turn.shortlist, 1))
    return turn.report(f"The shortlist: {'; '.join(lines)}." if turn.shortlist else "The shortlist is empty.")


@_command(r"(?:(?:show|list)(?: me)? |what are )?(?:the |my )?(?:edits|changes)(?: so far| in force)?|where are we")
def _show_edits(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report(replies.in_force(turn.operations))


@_command(r"/?help|what can (?:i|you) (?:say|do)")
def _help(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report(replies.HELP)


@_command(r"(?:drop|remove|delete|forget|undo|cancel|scrap|lose) {edit}", r"drop #?(?P<n>\d{1,6})")
def _drop(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.drop(_edit_index(turn, found))


@_command(r"(?:relax|loosen) {edit}", r"(?:relax|loosen) #?{n}")
def _relax(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.relax(_edit_index(turn, found))


@_command(r"(?:relax|loosen)(?: (?:it|that|the blocker))?")
def _relax_blocker(turn: PendingTurn, _: re.Match[str]) -> str:
    blockers = turn.answer().blockers
    return turn.relax(blockers[0].operation if blockers else len(turn.operations) - 1)


@_command(
    r"(?:bring|put|add|get|have|give me|i want|i['’]?d like) (?P<what>.{1,80}?) back(?: in| again)?",
    r"(?:bring back|put back|add back|restore|reinstate|(?:go )?back to) (?P<what>.{1,80})",
)
def _bring_back(turn: PendingTurn, found: re.Match[str]) -> str | None:
    named, focus = mentions(found["what"], turn.library.vocabulary), turn.scene.focus
    kinds = [each.name for each in named if each.facet == "kind"]
    if found["what"].lower() in ("it", "them", "that", "those") and focus and focus.kind:
        kinds = [focus.kind]
    operations = turn.operations
    for kind in kinds if only_names(found["what"], turn.library.vocabulary) and len(named) <= len(kinds) else ():
        operations = brought_back(operations, kind, turn.subjects)
        if operations == turn.operations and re.search(r"\b(restore|original|old)\b", found[0], re.IGNORECASE):
            operations = forgotten(operations, kind, None, turn.subjects)
    return None if operations == turn.operations else turn.rewrite(operations)


@_command(
    r"(?:forget(?: about)?|never ?mind(?: about)?|undo|revert|cancel|ignore|(?:i )?don['’]?t (?:care|worry) about) "
    r"(?P<what>.{1,80})",
    r"(?:drop|remove|scrap|lose) (?P<what>.{1,80}) (?:edit|change|request|requirement|idea|condition)s?",
    r"(?P<what>.{1,80}) (?:doesn['’]?t|does not) matter",
    r"any (?P<what>colou?r|material|style|size) (?:is fine|will do)",
    r"(?:leave|put) (?P<what>.{1,80}) (?:back )?(?:as|how|the way) (?:it was|they were)",
)
def _forget(turn: PendingTurn, found: re.Match[str]) -> str | None:
    phrase, focus = found["what"], turn.scene.focus
    if not only_names(phrase, turn.library.vocabulary, ASPECT_WORDS):
        return None
    if phrase.lower() in ("it", "them") and focus and focus.kind:
        phrase = focus.kind
    operations = forgotten(turn.operations, phrase, focus, turn.subjects)
    return None if operations == turn.operations else turn.rewrite(operations)


@_command(r"(?:drop|scrap|skip|lose|ditch) (?P<what>the .{1,80})")
def _drop_looks(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """ "Drop the marble" takes an edit back, whereas "drop the rug" asks for a room without one."""
    names_object = any(each.facet == "kind" for each in mentions(found["what"], turn.library.vocabulary))
    return None if names_object else _forget(turn, found)


@_command(r"(?:do )?(?:the )?same (?:for|with|to|on) (?P<what>.{1,80})", r"(?P<what>the .{1,80}) (?:too|as well)")
def _likewise(turn: PendingTurn, found: re.Match[str]) -> str | None:
    named, focus = mentions(found["what"], turn.library.vocabulary), turn.scene.focus
    if not (
        focus and [each.facet for each in named] == ["kind"] and only_names(found["what"], turn.library.vocabulary)
    ):
        return None
    latest = [each for each in turn.operations if getattr(each, "subject", None) == focus and each.op != "replace"][-1:]
    return turn.take([changed(each, subject=Subject(kind=named[0].name)) for each in latest]) if latest else None
