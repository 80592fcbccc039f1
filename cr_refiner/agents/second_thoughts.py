"""Phrases about the edits already in force, which the parser cannot read since it sees only the edited room."""

import re

from cr_refiner.agents.newcomers import brings
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.subjects import changed, subject_of
from cr_refiner.agents.taking_back import ASPECT_WORDS, brought_back, dropped, forgotten
from cr_refiner.agents.wording import Commands, number_in, numbers_in, only_names
from cr_refiner.chains.mentions import mentions
from cr_refiner.edits.operations import Add, Count, Operation, Remove, Replace, Resize, Subject
from cr_refiner.rooms.words import words_of

_OVERSHOTS = {
    "big": "larger", "large": "larger", "small": "smaller", "wide": "wider", "narrow": "narrower", "tall": "taller",
    "high": "taller", "low": "lower", "deep": "deeper", "shallow": "shallower",
}  # fmt: skip
_DROP = r"(?:drop|remove|delete|forget|undo|cancel|scrap|lose|ditch|get rid of|take (?:off|out|back|away))"
_EVERY = frozenset(words_of("all everything"))
_AN = frozenset({"an"})
command = Commands()


def restores(turn: PendingTurn, request: str) -> bool:
    """Obeys a model's "put the table back". Its other second thoughts have tools of their own."""
    return "back" in request.lower().split() and command.obey(turn, request.rstrip("."))


def _edit_index(turn: PendingTurn, found: re.Match[str]) -> int:
    return len(turn.operations) - 1 if (number := number_in(found)) == -1 else number - 1


@command(_DROP + " {edit}", r"drop #?(?P<n>\d{1,6})")
def _drop(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.drop(_edit_index(turn, found))


@command(_DROP + r" edits (?P<what>.{1,80})", _DROP + r" (?P<what>.{1,80}) (?:edits|changes)")
def _drop_several(turn: PendingTurn, found: re.Match[str]) -> str | None:
    chosen = [turn.operation(len(turn.operations) - 1 if n == -1 else n - 1) for n in numbers_in(found["what"])]
    operations = turn.operations
    for each in chosen:
        operations = dropped(operations, operations.index(each), turn.subjects) if each in operations else operations
    return turn.rewrite(operations) if chosen else None


@command(
    r"(?:only keep|keep only|just keep) (?P<what>.{1,80}) (?:edit|change|request)s?",
    r"(?:start (?:over|again)|(?:undo|drop|forget|clear|reset) (?:everything|it all)),? "
    r"(?:but keep|keeping|except(?: for)?|apart from|but) (?P<what>.{1,80}?)(?: (?:edit|change|request)s?)?",
)
def _drop_the_rest(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if not only_names(found["what"], turn.library.vocabulary, ASPECT_WORDS):
        return None
    rest = forgotten(turn.operations, found["what"], turn.scene.focus, turn.subjects)
    return None if rest == turn.operations else turn.rewrite([each for each in turn.operations if each not in rest])


@command(r"(?:keep|leave) (?:the rest|everything else|the other (?:edits|changes))")
def _keep_the_rest(turn: PendingTurn, _: re.Match[str]) -> str | None:
    return turn.report("") if turn.done else None


@command(r"drop that(?: one| edit| change)?")
def _drop_latest(turn: PendingTurn, _: re.Match[str]) -> str:
    return turn.drop(len(turn.operations) - 1)


@command(r"(?:relax|loosen) {edit}", r"(?:relax|loosen) #?{n}")
def _relax(turn: PendingTurn, found: re.Match[str]) -> str:
    return turn.relax(_edit_index(turn, found))


@command(r"(?:relax|loosen)(?: (?:it|that|the blocker))?")
def _relax_blocker(turn: PendingTurn, _: re.Match[str]) -> str:
    blockers = turn.answer().blockers
    return turn.relax(blockers[0].operation if blockers else len(turn.operations) - 1)


@command(
    r"(?:bring|put|add|get|have|give me|i want|i['’]?d like) (?P<what>.{1,80}?) back(?: in| again)?",
    r"(?:bring back|put back|add back|restore|reinstate|(?:go )?back to) (?P<what>.{1,80})",
)
def _bring_back(turn: PendingTurn, found: re.Match[str]) -> str | None:
    named, focus = mentions(found["what"], turn.library.vocabulary), turn.scene.focus
    kinds = [each.name for each in named if each.facet == "kind"]
    if found["what"].lower() in ("it", "them", "that", "those") and focus and focus.kind:
        kinds = [focus.kind]
    elif every := re.fullmatch(r"(?:them |it )?(?:(both)|all)(?: of them)?|everything", found["what"], re.IGNORECASE):
        gone = [each.subject.kind for each in turn.operations if isinstance(each, Remove) and each.subject.kind]
        kinds = gone[-2:] if every[1] else gone
    operations = turn.operations
    for kind in (
        kinds if only_names(found["what"], turn.library.vocabulary, _EVERY) and len(named) <= len(kinds) else ()
    ):
        operations = brought_back(operations, kind, turn.subjects)
        if operations == turn.operations and re.search(r"\b(restore|original|old)\b", found[0], re.IGNORECASE):
            operations = forgotten(operations, kind, None, turn.subjects)
    return None if operations == turn.operations else turn.rewrite(operations)


@command(
    r"(?:forget(?: about)?|never ?mind(?: about)?|undo|revert|cancel|ignore|(?:i )?don['’]?t (?:care|worry) about) "
    r"(?P<what>.{1,80})",
    r"(?:i|we)(?:['’]ve| have)? changed (?:my|our) minds? (?:about|on) (?P<what>.{1,80})",
    r"(?P<what>.{1,80}) (?:doesn['’]?t|does not) matter",
    r"(?:go )?back to (?:the |its )?original (?P<what>colou?r|material|style|size|position)",
    r"any (?P<what>colou?r|material|style|size)(?: is fine| will do| is ok(?:ay)?)?",
    r"(?:the )?same (?P<what>colou?r|material|style|size|position) as before",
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


@command(_DROP + r" (?P<what>.{1,80}) (?:edit|change|request|requirement|idea|condition)s?")
def _forget_an_edit(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """With no such edit in force, the parser would take the piece itself out."""
    if not only_names(found["what"], turn.library.vocabulary, ASPECT_WORDS):
        return None
    return _forget(turn, found) or turn.report("No such edit is in force.")


@command(
    r"(?P<who>.{1,60}?) "
    r"(?:(?:does|do)(?:n['’]?t| not) (?:have|need) to|need(?:n['’]?t| not)|no longer (?:has|needs) to)"
    r" be (?P<what>.{1,60}?)(?: any ?more)?"
)
def _need_not(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """Lifts a demand, and bans nothing. An added desk that need not be oak is still added."""
    vocabulary, focus = turn.library.vocabulary, turn.scene.focus
    if not only_names(f"{found['who']} {found['what']}", vocabulary, ASPECT_WORDS | {"they"}):
        return None
    kinds = [each.name for each in mentions(found["who"], vocabulary) if each.facet == "kind"]
    phrase = " ".join((*(kinds or [focus.kind] if focus and focus.kind else kinds), found["what"]))
    return turn.rewrite(forgotten(turn.operations, phrase, focus, turn.subjects, looks_only=True))


@command(r"(?:drop|scrap|skip|lose|ditch) (?P<what>the .{1,80})")
def _drop_looks(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """ "Drop the marble table" takes back the edit that made it marble; "drop the rug" asks for a room without one."""
    named = mentions(found["what"], turn.library.vocabulary)
    return None if named and all(each.facet == "kind" for each in named) else _forget(turn, found)


@command(
    r"(?:do )?(?:the )?same (?:for|with|to|on) (?P<what>.{1,80})",
    r"(?:do (?:that|this|it|the same)|apply (?:that|it)) (?:for|with|to|on) (?P<what>.{1,80}?)(?: too| as well)?",
    r"(?P<what>the .{1,80}) (?:too|as well)",
    r"(?:and|also) (?P<what>the .{1,80})",
)
def _likewise(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """What was last asked of one object, for another: "the armchair too", "and the armchair"."""
    again = _latest_for(found["what"], turn)
    return turn.take(again) if again else None


@command(r"(?:i meant|no,|sorry,) (?P<what>the .{1,80}?)(?:,? not the [a-z ]{1,40})?")
def _meant(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if not (again := _latest_for(found["what"], turn)):
        return None
    turn.undo()
    return turn.take(again)


@command(r"(?:i meant|no,?|sorry,?|make (?:that|it)|or rather,?) (?P<what>an? .{1,80})")
def _meant_another_kind(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """ "No, a bench" puts right the piece that was just brought in, and adds no second one."""
    named, focus = mentions(found["what"], turn.library.vocabulary), turn.scene.focus
    if not (
        focus and [each.facet for each in named] == ["kind"] and only_names(found["what"], turn.library.vocabulary, _AN)
    ):
        return None
    if named[0].name == focus.kind or not any(brings(each, focus.kind, turn.subjects) for each in turn.latest):
        return None
    return turn.take([Replace(subject=focus, kind=named[0].name)])


@command(r"no[,.!]+ (?P<what>.{1,80})")
def _meant_other_looks(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """ "No, fabric" asks for what "no fabric" bans."""
    vocabulary = turn.library.vocabulary
    facets = {each.facet for each in mentions(found["what"], vocabulary)}
    is_looks = facets and "kind" not in facets and only_names(found["what"], vocabulary)
    return turn.edit(found["what"]) if is_looks and turn.scene.focus else None


def _latest_for(phrase: str, turn: PendingTurn) -> list[Operation]:
    """The latest step's edits to the focus, made to the object that `phrase` names instead."""
    named = mentions(phrase, turn.library.vocabulary)
    if not (
        turn.operations and [each.facet for each in named] == ["kind"] and only_names(phrase, turn.library.vocabulary)
    ):
        return []
    focus = turn.scene.focus
    latest = [each for each in turn.latest if focus and subject_of(each) == focus and not isinstance(each, Replace)]
    return [changed(each, subject=Subject(kind=named[0].name)) for each in latest]


@command(r"(?:add )?(?:another(?: one)?|one more)(?: of (?:those|them))?")
def _another(turn: PendingTurn, _: re.Match[str]) -> str | None:
    if not ((focus := turn.scene.focus) and focus.kind and turn.operations):
        return None
    latest = turn.operations[-1]
    if isinstance(latest, Replace) and focus == Subject(kind=latest.kind):
        number = len(turn.subjects.standing(latest.kind, turn.operations)) + 1
        return turn.rewrite([*turn.operations[:-1], changed(latest, count=number)])
    return turn.take([changed(latest, count=1)]) if isinstance(latest, Add) and latest.kind == focus.kind else None


@command(r"(?P<less>remove|take out|lose) {n}(?: of (?:those|them))?", r"(?:just|only) {n}(?: of (?:those|them))?")
def _how_many(turn: PendingTurn, found: re.Match[str]) -> str | None:
    if not ((focus := turn.scene.focus) and focus.kind and (number := number_in(found))):
        return None
    if found.groupdict().get("less"):
        return turn.take([Remove(subject=changed(focus, count=number))])
    return turn.take([Count(subject=Subject(kind=focus.kind), at_least=number, at_most=number)])


@command(r"keep (?P<what>.{1,80}?)(?: too| as well)?", r"(?P<what>.{1,80}) (?:was|were) (?:fine|better|good|ok(?:ay)?)")
def _keep_after_all(turn: PendingTurn, found: re.Match[str]) -> str | None:
    vocabulary, operations = turn.library.vocabulary, turn.operations
    phrase, focus = found["what"], turn.scene.focus
    if phrase.lower() in ("it", "them") and focus and focus.kind:
        phrase = focus.kind
    for each in mentions(phrase, vocabulary) if only_names(phrase, vocabulary) else ():
        if each.facet == "kind" and not turn.subjects.standing(each.name, operations):
            operations = brought_back(operations, each.name, turn.subjects)
    if operations == turn.operations:
        return None
    swaps = [each for each in turn.operations if isinstance(each, Replace) and each not in operations]
    if swaps and found[0].lower().endswith((" too", " as well")):
        return turn.take([Add(kind=each.kind, looks=each.looks, count=each.count or 1) for each in swaps], operations)
    return turn.rewrite(operations)


@command(r"(?:a (?:little )?(?:bit|little|touch|tad)|even|still|much) more(?: still)?|more still|(?:even )?more so")
def _further(turn: PendingTurn, _: re.Match[str]) -> str | None:
    resize = _latest_resize(turn)
    return turn.take([changed(resize, steps=1)]) if resize else None


@command(rf"(?:that['’]?s |it['’]?s )?(?:too|not (?:that|so|quite so)) (?P<what>much|far|{'|'.join(_OVERSHOTS)})")
def _overshot(turn: PendingTurn, found: re.Match[str]) -> str | None:
    """ "Too big" after "bigger" takes one step back, and does not ask for a smaller one than at first."""
    resize = _latest_resize(turn)
    if resize is None or _OVERSHOTS.get(found["what"].lower(), resize.to) != resize.to:
        return None
    less = [changed(resize, steps=resize.steps - 1)] if resize.steps > 1 else []
    return turn.rewrite([*turn.operations[:-1], *less])


def _latest_resize(turn: PendingTurn) -> Resize | None:
    latest = turn.operations[-1] if turn.operations else None
    return latest if isinstance(latest, Resize) and latest.subject == turn.scene.focus else None
