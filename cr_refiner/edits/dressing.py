"""Operations on looks: style, material, colour, described features and mood."""

from collections.abc import Iterable

from msgspec.structs import replace

from cr_refiner.edits.draft import Chosen, Draft, Piece, label_of
from cr_refiner.edits.operations import Avoid, Looks, MatchLooks, SetLooks, SetMood
from cr_refiner.edits.phrasing import FITTINGS, being, looks_phrase
from cr_refiner.edits.requirements import (
    Requirement,
    Selector,
    Shown,
    any_of,
    canonical,
    having,
    kind_selector,
    lacking,
    look_clauses,
)
from cr_refiner.rooms.traits import KNOWN, STYLE_LABELLED
from cr_refiner.rooms.words import singular, with_article

WHOLE_ROOM_SHARE = 0.75
_WISH_EMPHASIS = 3.0
_FACETS = ("style", "material", "color")


def set_looks(draft: Draft, operation: SetLooks) -> None:
    give_looks(draft, draft.choose(operation.subject), operation.looks)


def give_looks(draft: Draft, chosen: Chosen, looks: Looks) -> None:
    exact, loose = (look_clauses(looks, draft.vocabulary, families=families) for families in (False, True))
    if chosen.kind is None and not chosen.others:
        for facet, clauses in exact.items():
            among = _whole_room(facet)
            name = looks_phrase(Looks(**{_field(facet): getattr(looks, _field(facet))}))
            text = f"three quarters of the furniture {being(name)}"
            selector = having(among, {facet: clauses})
            strict = Requirement(text, draft.operation, selector, WHOLE_ROOM_SHARE, among=among, shown=(facet,))
            family = having(among, {facet: loose.get(facet, [])})
            draft.require(_with_fallback(strict, family))
    elif exact:
        kind, was = kind_selector(chosen.kind), _looks_now(chosen.pieces, exact)
        strict = draft.of_each(chosen, having(kind, exact), looks_phrase(looks, ", "), list(exact), was)
        draft.require(_with_fallback(strict, having(kind, loose)))
    for piece in chosen.pieces:
        dress(draft, piece, looks)
        if draft.soft and chosen.kind:
            piece.emphasis = max(piece.emphasis, _WISH_EMPHASIS)


def avoid(draft: Draft, operation: Avoid) -> None:
    chosen, clauses = draft.choose(operation.subject), look_clauses(operation.looks, draft.vocabulary)
    kind, banned, name = kind_selector(chosen.kind), any_of(clauses), looks_phrase(operation.looks, " or ")
    if chosen.kind is None:
        selector = Selector((banned,), frozenset({"role:opening"}))
        draft.require(Requirement(f"nothing {being(name)}", draft.operation, selector, at_most=0, shown=tuple(clauses)))
    else:
        was = _looks_now(chosen.pieces, clauses)
        state = name.replace("with", "without", 1) if name.startswith("with ") else f"anything but {name}"
        unsaid = lacking(kind, clauses)
        # Descriptions seldom list every fitting, so one that is not mentioned may still be there.
        denied = (frozenset({f"lacks:{each}"}) for each in map(singular, operation.looks.features) if each in FITTINGS)
        strict = draft.of_each(chosen, replace(unsaid, needs=(*unsaid.needs, *denied)), state, list(clauses), was)
        draft.require(_with_fallback(strict, unsaid))
    for piece in chosen.pieces:
        if draft.soft:
            piece.wish = lacking(Selector(), clauses)
        if not banned.isdisjoint(piece.traits.tags):
            piece.features = tuple(each for each in piece.features if each not in operation.looks.features)
            _relabel(draft, piece, {facet: None for facet in clauses if facet != "word"}, ())
            piece.open |= set(clauses)


def match_looks(draft: Draft, operation: MatchLooks) -> None:
    sources = draft.of_kind(source := draft.kind(operation.source))
    known = {
        facet: tuple(sorted({name for piece in sources if (name := getattr(piece.traits, facet))})) for facet in _FACETS
    }
    aspects = operation.aspects or [facet for facet in ("material", "color") if known[facet]] or ["style"]
    if all(known[facet] for facet in aspects):
        give_looks(draft, draft.choose(operation.subject), Looks(**{_field(facet): known[facet] for facet in aspects}))
    else:
        draft.unresolved.append(f"to match the {source}")
        draft.notes.append(
            f"The reference {f'does not say how its {source} looks' if sources else f'has no {source}'}."
        )


def set_mood(draft: Draft, operation: SetMood) -> None:
    moods = draft.vocabulary.moods
    mood = moods.get(operation.mood) or next((each for each in moods.values() if operation.mood in each.names), None)
    if mood is None:
        draft.unresolved.append(operation.mood)
        return
    looks = Looks(styles=mood.styles, materials=mood.materials, colors=mood.colors)
    clauses = look_clauses(looks, draft.vocabulary)
    # A black oak table is not warm for being oak: where a mood has colours, a known colour outside them counts against.
    colors = draft.vocabulary.colors
    against = [f"color:{name}" for name in colors if mood.colors and not set(colors.lineage(name)) & set(mood.colors)]
    suited = {ancestor for name in mood.colors for ancestor in colors.lineage(name)}
    wish = Selector((any_of(clauses),), frozenset(against) - {f"color:{name}" for name in suited})
    chosen = draft.choose(operation.subject)
    for piece in chosen.pieces:
        piece.wish = wish
        piece.open |= {"product", *clauses}
        if chosen.kind:
            piece.edited, piece.emphasis = True, max(piece.emphasis, _WISH_EMPHASIS)


def dress(draft: Draft, piece: Piece, looks: Looks) -> None:
    """Gives the piece the first of each set of alternatives; any of them ranks as well."""
    if not looks:
        return
    given = {facet: names for facet in _FACETS if (names := getattr(looks, _field(facet)))}
    _relabel(draft, piece, {facet: names[0] for facet, names in given.items()}, looks.features)
    piece.open = piece.open - given.keys() | {facet for facet, names in given.items() if len(names) > 1}
    if draft.soft:
        wished = having(piece.wish or Selector(), look_clauses(looks, draft.vocabulary))
        piece.wish = wished


def _relabel(draft: Draft, piece: Piece, changes: dict[str, str | None], features: Iterable[str]) -> None:
    """The old description would contradict the new labels, so what was read from it moves into them."""
    vocabulary, thing, traits = draft.vocabulary, piece.thing, piece.traits
    labels: dict[str, str | None] = {}
    piece.features = tuple(dict.fromkeys((*piece.features, *features)))
    words = list(piece.features)
    for facet, tree in (("color", vocabulary.colors), ("style", vocabulary.styles), ("material", vocabulary.materials)):
        name = changes.get(facet, getattr(traits, facet))
        name = name and canonical(tree, name)
        old = getattr(thing, facet)
        labels[facet] = old if name and old and tree.resolve(old) == name else name and label_of(tree, name)
        words += [name] if name else []
    description = with_article(" ".join((*words, traits.kind))).capitalize() + "."
    piece.thing = replace(thing, **labels, description=description)
    fresh = draft.read(piece.thing)
    kept = {tag for tag in traits.tags if tag.startswith("kind:")}
    piece.traits = replace(fresh, kind=traits.kind, tags=fresh.tags | kept)
    piece.open |= {"product"}
    piece.edited = True


def _whole_room(facet: Shown) -> Selector:
    known = STYLE_LABELLED if facet == "style" else f"{facet}:{KNOWN}"
    return Selector((frozenset({"role:furniture"}), frozenset({known})))


def _with_fallback(strict: Requirement, family: Selector) -> Requirement:
    return strict if family == strict.selector else replace(strict, fallback=replace(strict, selector=family))


def _looks_now(pieces: list[Piece], facets: Iterable[Shown]) -> str:
    names = (getattr(piece.traits, facet) for facet in facets if facet != "word" for piece in pieces)
    return ", ".join(dict.fromkeys(filter(None, names)))


def _field(facet: str) -> str:
    return "features" if facet == "word" else f"{facet}s"
