"""Phrases about the rooms on show: paging, questions, choosing one, and the shortlist."""

import re

from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.wording import Commands, number_in, numbers_in, places_mentioned
from cr_refiner.chains.mentions import mentions
from cr_refiner.errors import InputError

_SAVE = r"(?:short ?-?list|save|pin|star|bookmark|favou?rite|hold on to|hang on to|remember)"
_THAT_ROOM = r"(?P<it>it|(?:this|that)(?: one| room)?)"
command = Commands()


def _which(turn: PendingTurn, found: re.Match[str]) -> int | str | None:
    if found.groupdict().get("it"):
        return turn.spoken_of or turn.last.spoken_of
    if (room_id := found.groupdict().get("id")) is None:
        return number_in(found)
    return room_id if room_id in turn.library else None


@command(
    r"(?:(?:show|give|see|find|have|load|get|got)(?: me| us)? |are there |(?:do you have|have you got) )?"
    r"(?:some |any |a few |the )?(?:more|others?|other ones|next(?: few| lot| page| ones)?|alternatives)"
    r"(?: (?:results|rooms|options|matches|ideas|of these|like (?:these|this|that)))?",
    r"what else(?: is there| (?:do you have|have you got))?|anything else|keep going",
    r"show (?:me|us) something (?:else|different)|none of (?:these|those)(?: work| will do)?",
)
def _more(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.more()


@command(
    r"(?:(?:go )?back to |show (?:me |us )?)?(?:the )?(?:(?P<first>first|top|best)|previous|earlier) "
    r"(?:page|results|rooms|options|matches|ones)(?: again)?",
    r"(?:go )?back (?:a|one) page",
)
def _earlier(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.page_back(to_first=bool(found.groupdict().get("first")))


@command(
    r"(?:why(?: not| is| isn['’]?t| was)?|what['’]?s wrong with|what is wrong with|explain|tell me about|what about) "
    r"{result}(?: (?:not )?(?:first|higher|lower|last|a match|a near miss|there|here))?",
    r"why (?:didn['’]?t|did|not)(?: you)? (?:pick|choose|rank|prefer) {result}(?: first| higher)?",
    r"why not (?P<id>.+)",
)
def _why_not(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.why_not(which)


@command(
    r"(?:use|take|have|pick|choose|adopt|select|edit|go with|go for|start from|switch to|"
    r"(?:continue|work|carry on|build) (?:with|from|on)|"
    r"(?:i|we|s?he|they|(?:the|my) clients?) (?:really )?(?:like|love|prefer)s?) (?![a-z\d]+$){result}"
    r"(?: as (?:the|my|our) (?:new )?(?:reference|base|starting point))?",
    r"(?:use|pick|choose|adopt|select|go with|go for|start from|switch to|take) {n}",
    rf"(?:use|pick|choose|adopt|go with|go for|start from|(?:work|carry on) (?:with|from)) {_THAT_ROOM}",
    r"(?:show me )?more like {result}",
    r"make {result} (?:the|my|our) (?:new )?(?:reference|base|starting point)",
    r"{result} (?:is|looks) [a-z ]{1,20}[,.!;]? (?:so |let['’]?s )?(?:use|take|go with) (?:it|that|that one)",
    r"(?:use|start from|switch to) (?:room )?(?P<id>.+)",
)
def _use(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.use(which)


@command(
    _SAVE + r" {result}(?: (?:to|on) {list}| for later)?{note}",
    r"(?:add|put) {result} (?:to|on|in) {list}{note}",
    r"keep (?!(?:[a-z]+|\d+)$){result}(?: for later| in mind)?",
    r"short ?-?list (?P<id>\S+?){note}",
)
def _save(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if (which := _which(turn, found)) is None else turn.save(which, found.groupdict().get("note"))


@command(
    _SAVE + " " + _THAT_ROOM + "(?: for later)?{note}",
    rf"keep {_THAT_ROOM} for later",
    rf"(?:add|put) {_THAT_ROOM} (?:to|on|in) " + "{list}{note}",
)
def _save_that(turn: PendingTurn, found: re.Match[str]) -> str:
    adopted = turn.reference.id if turn.scene.room_turn and turn.reference else None
    if (which := _which(turn, found) or adopted) is None:
        raise InputError('which one? Say, for example, "shortlist the second"')
    return turn.save(which, found.groupdict().get("note"))


@command(_SAVE + r" (?P<what>.{1,80}?)(?: for later)?", r"(?:add|put) (?P<what>.{1,80}) (?:to|on|in) {list}")
def _save_several(turn: PendingTurn, found: re.Match[str]) -> str | None:
    every = re.fullmatch(r"(?:them|these|those) all|all(?: of)?(?: them| these| those)?", found["what"], re.IGNORECASE)
    numbers = range(1, len(turn.places) + 1) if every else numbers_in(found["what"])
    return " ".join(turn.save(number) for number in numbers) or None


@command(r"(?:remove|drop|take|delete) {result} (?:from|off) {list}", r"un-?(?:save|pin|star|short ?-?list) {result}")
def _unsave(turn: PendingTurn, found: re.Match[str]) -> str:
    """Here the count is in the shortlist, not in the results."""
    number, saved = number_in(found), turn.shortlist
    if not (saved and (1 <= number <= len(saved) or number == -1)):
        raise InputError(f"the shortlist has no room {number}; it holds {len(saved)}")
    return turn.unsave(saved[number - 1 if number > 0 else number].room_id)


@command(
    r"(?:(?:show|see|list|open)(?: me)? |what['’]?s (?:on|in) |what is (?:on|in) )?{list}",
    r"(?:what (?:have|did) (?:i|we)|show (?:me |us )?what (?:i|we)(?:['’]ve| have)?) (?:saved?|short-?list(?:ed)?)",
)
def _show_shortlist(turn: PendingTurn, _: re.Match[str]) -> str:
    lines = (f"{n}. {each.room_id}{each.note and f' ({each.note})'}" for n, each in enumerate(turn.shortlist, 1))
    return turn.report(f"The shortlist: {'; '.join(lines)}." if turn.shortlist else "The shortlist is empty.")


@command(r"compare (?P<what>.{1,80})", r"how does (?P<what>.{1,30} compare (?:to|with) .{1,30})")
def _compare(turn: PendingTurn, found: re.Match[str]) -> str | None:
    listed = re.sub(r" (?:compare )?(?:to|with|against) ", " and ", found["what"])
    return " ".join(turn.why_not(number) for number in numbers_in(listed)) or None


@command(r"(?:why(?! not)|how (?:come|is|does)|what(?:['’]?s| is| does| makes)|does|is) [^,;.?!]{1,120}")
def _question(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """Whatever is asked about a result, the answer is what it meets and how it differs."""
    if any(each.facet != "kind" for each in mentions(found[0], turn.library.vocabulary)):
        return None
    return " ".join(turn.why_not(number) for number in places_mentioned(found[0])) or None


@command(r"(?:the )?(?P<nth>first|second|third|fourth|fifth|last) (?:one|result|option|room)", r"#?(?P<n>\d{1,2})")
@command(r"(?:number|option|result) #?{n}")
def _use_bare(turn: PendingTurn, found: re.Match[str]) -> str | None:
    return None if turn.done else turn.use(number_in(found))


@command(r"(?:not|(?:i|we) (?:don['’]?t (?:like|want)|hate|dislike)|remove|drop|delete|cancel) (?![a-z\d]+$){result}")
def _dislike(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if found["nth"] in ("top", "best"):
        return None
    return turn.report(
        'Say what to change, "more" for other rooms, "drop edit 1" or "take the first off the shortlist".'
    )
