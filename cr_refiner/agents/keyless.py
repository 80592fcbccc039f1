"""The driver that needs no model: it knows the conversation's own phrases, and the parser reads the rest."""

import re

from cr_refiner.agents import replies, second_thoughts
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.wording import Commands, before_a_command, number_in, numbers_in, openings
from cr_refiner.errors import InputError

_MOST_COMMANDS = 10
_MOST_UNDONE = 50
_command = Commands()


def respond(turn: PendingTurn, text: str) -> None:
    """Commands and edits are done in the order said: "use the second one, make it leather and show me more"."""
    rest = text
    for _ in range(_MOST_COMMANDS):
        cuts = openings(" ".join(rest.split()))
        if (after := next((after for clause, after in cuts if _obey(turn, clause)), None)) is None:
            edit, after = before_a_command(rest)
            if edit.strip():
                turn.edit(edit)
            else:  # The parser would take "the second one" for the object last spoken of.
                clause, after = cuts[1] if len(cuts) > 1 else cuts[0]
                turn.unsupported += (clause or rest,)
        if not (rest := after):
            return
    turn.unsupported += (rest,)


def _obey(turn: PendingTurn, clause: str) -> bool:
    return _command.obey(turn, clause) or second_thoughts.command.obey(turn, clause)


def _which(turn: PendingTurn, found: re.Match[str]) -> int | str | None:
    if (room_id := found.groupdict().get("id")) is None:
        return number_in(found)
    return room_id if room_id in turn.library else None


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
    r"(?:(?:(?:go )?back|return|revert) to|start (?:again |over )?(?:from|with)) "
    r"the (?:start|beginning|original(?: room)?)",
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
    r"why (?:didn['’]?t|did|not)(?: you)? (?:pick|choose|rank|prefer) {result}(?: first| higher)?",
    r"why not (?P<id>.+)",
)
def _why_not(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.why_not(which)


@_command(
    r"(?:use|take|pick|choose|adopt|select|go with|go for|start from|(?:continue|work|carry on) (?:with|from|on)|"
    r"switch to|(?:i|we) (?:like|love|prefer)) {result}"
    r"(?: as (?:the|my|our) (?:new )?(?:reference|base|starting point))?",
    r"(?:show me )?more like {result}",
    r"make {result} (?:the|my|our) (?:new )?(?:reference|base|starting point)",
    r"{result} (?:is|looks) [a-z ]{1,20}[,.!;]? (?:so |let['’]?s )?(?:use|take|go with) (?:it|that|that one)",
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


@_command(r"(?:short ?-?list|save|pin|star|bookmark) (?P<what>.{1,80})")
def _save_several(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if re.fullmatch(r"it|(?:this|that)(?: one| room)?", found["what"], re.IGNORECASE):
        reference = turn.reference
        if turn.scene.room_turn and reference:
            return turn.save(reference.id)
        raise InputError('which one? Say, for example, "shortlist the second"')
    return " ".join(turn.save(number) for number in numbers_in(found["what"])) or None


@_command(r"compare (?P<what>.{1,80})")
def _compare(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return " ".join(turn.why_not(number) for number in numbers_in(found["what"])) or None


@_command(r"(?:the )?(?P<nth>first|second|third|fourth|fifth|last) (?:one|result|option|room)", r"#?(?P<n>\d{1,2})")
def _use_bare(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if turn.done else turn.use(number_in(found))


@_command(r"(?:not|(?:i|we) (?:don['’]?t (?:like|want)|hate|dislike)|remove|drop|delete) (?:the )?(?P<nth>\w+) one")
def _dislike(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if not numbers_in(found["nth"]):
        return None
    return turn.report('Say what to change, or "more" for other rooms, or "take the first off the shortlist".')


@_command(r"yes|yep|yeah|correct|exactly|that['’]?s right|(?P<no>no|nope|no i didn['’]?t)")
def _answer(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """The parser acts on its guess before it asks, so yes leaves things as they are."""
    if not found["no"]:
        return turn.report("")
    guessed = any(question.startswith("Did you mean") for question in turn.last.questions)
    return turn.undo() if guessed and not turn.done and turn.undo_to == turn.last.number - 1 else None


@_command(r"(?:don['’]?t|do not) (?:undo|redo|start over)(?: that| it)?")
@_command(r"hello|hi|hey|thanks?(?: you| a lot)?|cheers|perfect|lovely|ok(?:ay)?|great|nice|good|(?:i )?love it")
def _pleasantry(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report("")
