"""The driver that needs no model: it knows the conversation's own phrases, and the parser reads the rest."""

import re

from cr_refiner.agents import about_results, replies, second_thoughts
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.wording import Commands, before_a_command, number_in, openings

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
                seen = turn.places
                turn.edit(edit)
                # Nobody has yet seen the rooms that this edit finds, unless the command is meant to wait for them.
                turn.seen = None if re.search(r"\bthen\b", rest, re.IGNORECASE) else seen
            else:  # The parser would take "the second one" for the object last spoken of.
                clause, after = cuts[1] if len(cuts) > 1 else cuts[0]
                turn.unsupported += (clause or rest,)
        if not (rest := after):
            return
    turn.unsupported += (rest,)


def _obey(turn: PendingTurn, clause: str) -> bool:
    return any(each.obey(turn, clause) for each in (_command, about_results.command, second_thoughts.command))


@_command(
    r"(?:undo|revert|reverse|roll back)(?: (?:that|this|it|again|what i just (?:said|did)|"
    r"(?:the |my |that )?(?:last |previous )?(?:one|edit|change|step|turn|bit|thing)))?",
    r"(?:go )?back to (?:what|how|where) (?:we|i|it) (?:had|was|were)(?: before)?|(?:go )?back to before",
    r"(?:put|change) (?:it|that) back (?:the way|how|as|to how|to what) it was(?: before)?",
    r"(?:that|it) (?:was|looked) better before|i (?:preferred|liked) it (?:better )?before|i take that back",
    r"(?:go|step) back(?: (?:a|one) step| one)?|back|(?:scratch|scrap|cancel|forget|take back) (?:that|this|it)",
    r"never ?mind(?: that)?|take (?:that|it) back|change it back|ctrl[ +-]z",
    r"(?:undo|go back) (?:the last )?{n}(?: (?:steps?|edits?|changes?|turns?|times))?",
    r"undo (?P<n>twice)",
)
def _undo(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.undo(min(number_in(found), _MOST_UNDONE))


@_command(
    r"re-?do(?: (?:that|it|again|(?:the last|that|the) (?:one|edit|change|step)))?|go forward|undo (?:the|that) undo"
)
def _redo(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.redo()


@_command(r"(?:(?:go )?back|return) to (?:turn|step) {n}")
def _go_back(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.go_back(number_in(found))


@_command(
    r"(?:start|begin) (?:all )?(?:over(?: again)?|again|afresh|fresh|from scratch)|reset|restart",
    r"(?:(?:(?:go )?back|return|revert) to|start (?:again |over )?(?:from|with)) "
    r"(?:the|my) (?:start|beginning|original(?: room)?)",
    r"(?:undo|reset|clear|scrap) (?:everything|it all|all)|(?:start|take it)(?: again)? from the top",
    r"wipe the slate(?: clean)?|(?:a )?clean slate|(?:go )?back to square one",
)
def _start_over(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.start_over()


@_command(r"(?:clear|drop|forget|remove|undo) (?:all )?(?:the |my )?(?:edits|changes)|forget (?:everything|it all)")
def _clear(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.rewrite(())


@_command(r"(?:(?:show|list)(?: me)? |what are )?(?:the |my )?(?:edits|changes)(?: so far| in force)?|where are we")
@_command(r"what (?:did|have) (?:i|we) (?:ask(?:ed)? for|changed?)(?: so far)?")
def _show_edits(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report(replies.in_force(turn.operations))


@_command(r"/?help|what can (?:i|you) (?:say|do)")
def _help(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report(replies.HELP)


@_command(r"yes|yep|yeah|correct|exactly|that['’]?s right|(?P<no>no|nope|no i didn['’]?t)")
def _answer(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """The parser acts on its guess before it asks, so yes leaves things as they are."""
    if not found["no"]:
        return turn.report("")
    guessed = any(question.startswith("Did you mean") for question in turn.last.questions)
    return turn.undo() if guessed and not turn.done and turn.undo_to == turn.last.number - 1 else None


@_command(r"(?:don['’]?t|do not) (?:undo|redo|start over)(?: that| it)?")
@_command(r"hello|hi|hey|thanks?(?: you| a lot)?|cheers|perfect|lovely|ok(?:ay)?|great|nice|good|(?:i )?love it")
@_command(r"hmm+|oops|(?:that['’]?s|that is|(?:that |it )?looks) (?:great|good|lovely|perfect|nice|better)")
def _pleasantry(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.report("")
