"""Reads frames in order, minding what "it" is and what has just been taken out."""

from typing import cast

from cr_refiner.edits.operations import (
    Add,
    Aspect,
    Avoid,
    Count,
    Keep,
    MatchLooks,
    Move,
    Operation,
    Remove,
    Replace,
    SetLooks,
    SetMood,
    SetRoomType,
    Subject,
)
from cr_refiner.edits.parser.counts import COUNT_TAGS, count_wishes
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.leftovers import leftover_wishes, words_of_clause
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.looks import as_looks, sort_looks
from cr_refiner.edits.parser.places import Place, PlaceReader
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.sizes import SIZE_TAGS, SizeReader
from cr_refiner.edits.parser.subjects import kind_meant, subject_of
from cr_refiner.edits.parser.tokens import LOOKS, SIZES, Noun
from cr_refiner.edits.parser.wishes import Strength, Wish, overlaid

ROOM = Subject()
_STRENGTHS = {
    "request": Strength.ASKED, "fragment": Strength.ASKED, "remark": Strength.SUGGESTED, "reason": Strength.GUESSED,
}  # fmt: skip


class Reader:
    def __init__(self, text: str, frames: list[Frame], scene: Scene, focus: Subject | None) -> None:
        self._text, self._frames, self._scene, self._focus = text, frames, scene, focus
        self._places = PlaceReader(scene)
        self._recent: list[str] = []
        self._sizes_said = {t.value for frame in frames for t in frame.tokens if t.tag in SIZES or t.tag == "dimension"}
        self._vacancy: Wish | None = None
        """The latest removal, whose place something new may take."""
        self._arrival: Wish | None = None
        """The latest addition or replacement, while it is still what "it" means."""
        self._instead = False
        self._corrects = False
        self.wishes: list[Wish] = []
        self.questions: list[str] = []

    def read(self) -> None:
        for index, frame in enumerate(self._frames):
            before = len(self.wishes)
            self._corrects = self._corrects or frame.has("correction")
            self._read_frame(frame, index)
            made = self.wishes[before:]
            self.wishes += leftover_wishes(self._text, frame, made, self._focus, self._scene, self.questions)
            if frame.has("soft") or (index and self._frames[index - 1].clause.tags == {"soft"}):
                _soften(frame, made)
            elif index + 1 < len(self._frames) and self._frames[index + 1].clause.tags == {"soft"}:
                _soften(frame, made if self._frames[index + 1].clause.tokens[0].value == "after" else [])

    def _wish(self, operation: Operation, strength: Strength, kind: str | None) -> Wish:
        self.wishes.append(wish := Wish(operation, strength, kind, insistent=self._corrects))
        return wish

    def _read_frame(self, frame: Frame, index: int) -> None:
        noun = frame.noun
        self._read_needs(frame)
        if noun is None or noun.head in ("it", "one"):
            self._about_the_focus(frame, index)
        elif noun.head in ("room", "room_type"):
            self._about_the_room(frame, noun)
        elif noun.head in ("kind", "owner") or (noun.head != "being" and self._is_a_kind_as_text(frame, noun)):
            self._about_an_object(frame, noun)

    def _read_needs(self, frame: Frame) -> None:
        for token in frame.tokens:
            if token.tag == "need" and not self._scene.count(token.value) and frame.stance != "reason":
                self._wish(Add(kind=token.value), Strength.IMPLIED, token.value)

    def _is_a_kind_as_text(self, frame: Frame, noun: Noun) -> bool:
        if noun.value in table("kin")["no_objects"] or frame.has("state"):
            return False
        if frame.successor or frame.verb in ("add", "put", "remove") or noun.lead == "with":
            return True
        return noun.head == "thing" and not noun.definite and not frame.has("relation")

    def _about_the_focus(self, frame: Frame, index: int) -> None:
        subject = self._focus or self._named_later(frame, index)
        if frame.has("instead") and self._arrival and self._vacancy and frame.noun is None:
            self._join(self._vacancy, self._arrival)
        if subject is None or subject.kind is None or frame.has("anywhere"):
            if frame.successor:
                self._bring_in(frame, frame.successor, None)
            else:
                self._describe(
                    frame, ROOM, cap=Strength.ASKED if frame.verb in ("make", "swap") else Strength.SUGGESTED
                )
            return
        if frame.noun and frame.noun.head == "one" and frame.noun.modifiers:
            subject = subject_of(frame, subject.kind, self._scene) if frame.noun.definite else subject
        if self._arrival and not frame.successor:
            self._add_to_arrival(frame, self._arrival)
        elif frame.noun and frame.noun.determiner == "another" and not frame.has_content and frame.stance != "remark":
            self._wish(Add(kind=subject.kind, count=frame.noun.number or 1), Strength.ASKED, subject.kind)
        else:
            self._change(frame, subject)

    def _named_later(self, frame: Frame, index: int) -> Subject | None:
        """The object of "in blue please, the sofa": one named next, of which nothing else is asked."""
        if not frame.has_content:
            return None
        later = next(
            (each for each in self._frames[index + 1 : index + 4] if each.noun and each.noun.head == "kind"), None
        )
        if later is None or later.noun is None or not self._scene.count(later.noun.value):
            return None
        if later.has_content and not frame.has("length") or later.verb in ("remove", "add", "gone", "keep"):
            return None
        return Subject(kind=kind_meant(later.noun, self._scene, self._recent, []))

    def _about_the_room(self, frame: Frame, noun: Noun) -> None:
        if frame.verb in ("keep", "fine", "fond") or frame.has("rest"):
            if frame.has("area"):
                self._describe(frame, ROOM)
            return
        asked = frame.stance in ("request", "fragment")
        if noun.head == "room_type" and asked and not noun.definite and noun.lead not in ("like", "for", "in", "of"):
            own = self._scene.vocabulary.room_type(self._scene.reference and self._scene.reference.type)
            if not own or not self._scene.vocabulary.room_types.is_a(own, noun.value):
                self._wish(SetRoomType(room_type=noun.value), Strength.ASKED, None)
        elif noun.value == "any" and asked:
            self._wish(SetRoomType(), Strength.ASKED, None)
        before = len(self.wishes)
        self._describe(frame, ROOM)
        for wish in self.wishes[before:]:
            wish.insistent = wish.insistent or noun.value == "whole" or noun.determiner == "all"
        if self.wishes[before:] and asked:
            self._focus, self._arrival = ROOM, None

    def _about_an_object(self, frame: Frame, noun: Noun) -> None:
        scene = self._scene
        if noun.head == "owner" and not scene.count(noun.value) and self._focus:
            self._change(frame, self._focus)
            return
        taken_as_named = frame.successor is not None or frame.verb in ("remove", "swap", "gone", "keep")
        if taken_as_named and not noun.determiner and noun.number is None and not frame.has("instead"):
            noun.determiner = "the"
        kind = kind_meant(noun, scene, self._recent, self.questions)
        if self._arrival and scene.is_related(self._arrival.kind, noun.value) and noun.definite and not frame.successor:
            self._add_to_arrival(frame, self._arrival)
        elif not frame.successor and self._is_new(frame, noun, kind):
            self._bring_in(frame, noun, None)
        else:
            subject = subject_of(frame, kind, scene)
            is_aside = frame.stance == "reason" or (
                scene.is_known and not scene.count(kind) and frame.stance == "remark"
            )
            if not is_aside or self._focus is None:
                self._focus, self._arrival = subject, None
            self._change(frame, subject)
            self._recent.append(kind)

    def _is_new(self, frame: Frame, noun: Noun, kind: str) -> bool:
        scene = self._scene
        if frame.verb in ("remove", "gone") and noun.polarity != "wanted" or noun.lead == "old":
            return False
        if noun.polarity != "wanted" or frame.verb in ("dislike", "gone", "remove"):
            misses_it = frame.stance != "fragment" and frame.verb not in ("gone", "remove", "add") and not noun.definite
            return misses_it and (not scene.count(kind) if scene.is_known else frame.has("there_is"))
        if noun.definite or noun.partitive:
            return scene.is_known and not scene.count(kind) and frame.verb == "add"
        if noun.determiner == "another" or (frame.verb == "add" and not frame.has("swap")):
            return not frame.has("instead") or not scene.count(kind)
        if not scene.count(kind):
            return scene.is_known or bool(noun.determiner or noun.lead == "with") or not frame.has_content
        if noun.determiner == "a" and frame.has("instead", "there") and self._vacancy:
            return not scene.is_related(self._vacancy.kind, kind)
        is_extra = frame.verb in ("put", "there_is", "lack") or (frame.has("relation") and frame.stance != "remark")
        return noun.determiner == "a" and is_extra and not any(t.value == "either_side" for t in frame.tokens)

    def _bring_in(self, frame: Frame, noun: Noun, old: Subject | None) -> None:
        """Something that the room lacks: an addition, or the successor of `old` or of what was just taken out."""
        scene, kind = self._scene, noun.value
        if noun.head == "being":
            self.wishes.append(Wish(None, Strength.ASKED, words=words_of_clause(self._text, frame)))
            return
        own = [
            t
            for t in frame.tokens
            if t.tag in LOOKS and not t.described and (t.polarity == "wanted" or t in noun.modifiers)
        ]
        looks = as_looks(own, scene.vocabulary)
        strength = _STRENGTHS[frame.stance]
        if (
            frame.stance == "remark"
            or scene.vocabulary.role(kind) != "furniture"
            and not frame.verb
            and frame.has("unknown")
        ):
            is_missed = (
                noun.polarity != "wanted"
                or frame.verb == "lack"
                or (noun.determiner == "a" and noun.lead in ("", "is"))
            )
            strength = (
                Strength.IMPLIED if is_missed and scene.vocabulary.role(kind) == "furniture" else Strength.GUESSED
            )
        places = [each for each in self._places.read(frame, kind, self._recent) if each.token.target or not old]
        place = next((each.placement for each in reversed(places) if each.strength == Strength.ASKED), None)
        if old is None:
            old = self._predecessor(frame, noun)
        number = noun.number if noun.number != 1 or old is None else None
        operation: Operation
        if old is not None:
            operation = Replace(subject=old, kind=kind, looks=looks, count=number)
            strength = max(strength, Strength.SUGGESTED) if frame.stance != "reason" else strength
        else:
            operation = Add(kind=kind, looks=looks, count=number or 1, place=place)
        wish = self._wish(operation, strength, old.kind if old else kind)
        if strength == Strength.GUESSED:
            return
        self._focus, self._arrival = Subject(kind=kind), wish
        self._recent.append(kind)
        if old is not None and place:
            self._wish(Move(subject=self._focus, place=place), strength, kind)
        elif old is None and number and number > 1 and not scene.count(kind) and frame.verb != "add" and not place:
            self._wish(Count(subject=self._focus, at_least=number, at_most=number), strength, None)
        self._size_arrival(frame, kind)

    def _size_arrival(self, frame: Frame, kind: str) -> None:
        if frame.has("length"):
            sized = SizeReader(frame, Subject(kind=kind), self._scene, self._sizes_said).wishes()
            self.wishes += [wish for wish in sized if wish.operation and wish.operation.op == "limit"]

    def _predecessor(self, frame: Frame, noun: Noun) -> Subject | None:
        vacancy, scene = self._vacancy, self._scene
        adds = frame.verb == "add" or frame.has("also") or noun.determiner == "another"
        if vacancy and isinstance(vacancy.operation, Remove) and not scene.is_related(vacancy.kind, noun.value):
            is_complaint = vacancy.strength < Strength.ASKED and not adds and not frame.has("relation")
            if (
                frame.has("instead", "there")
                or vacancy.insistent
                or (is_complaint and self._is_alike(vacancy.kind, noun))
            ):
                self.wishes.remove(vacancy)
                self._vacancy = None
                return vacancy.operation.subject
        focus = self._focus if self._focus and self._focus.kind and not self._arrival else None
        if focus and not scene.is_related(focus.kind, noun.value) and scene.count(focus.kind):
            if (
                frame.has("instead")
                or frame.verb == "swap"
                or (not adds and self._is_alike(focus.kind, noun) and not self._was_kept(focus))
            ):
                return focus
        sibling = scene.sibling(noun.value) if not adds and frame.verb != "put" and not frame.has("relation") else None
        if sibling is None and (frame.has("instead") or frame.verb == "swap"):
            sibling = next((each for each in scene.meanings(noun.value) if each != noun.value), None)
            sibling = sibling or next((each for each in self._alike(noun.value) if scene.count(each)), None)
        return Subject(kind=sibling) if sibling else None

    def _was_kept(self, subject: Subject) -> bool:
        return any(
            wish.kind == subject.kind and wish.strength == Strength.ASKED and not isinstance(wish.operation, Remove)
            for wish in self.wishes
        )

    def _alike(self, kind: str) -> list[str]:
        lineage = self._scene.vocabulary.kinds.lineage(kind)
        groups = [group for group in table("kin")["alike"] if any(each in group for each in lineage)]
        return [each for group in groups for each in group if each not in lineage]

    def _is_alike(self, kind: str | None, noun: Noun) -> bool:
        """Whether the one could do the other's job, as a bar stool a dining chair's."""
        return kind is not None and any(
            self._scene.vocabulary.kinds.is_a(kind, each) for each in self._alike(noun.value)
        )

    def _join(self, vacancy: Wish, arrival: Wish) -> None:
        gone, new = vacancy.operation, arrival.operation
        if isinstance(gone, Remove) and isinstance(new, Add) and new.place is None and vacancy in self.wishes:
            count = new.count if new.count > 1 else None
            arrival.operation = Replace(subject=gone.subject, kind=new.kind, looks=new.looks, count=count)
            arrival.kind, arrival.strength = vacancy.kind, max(arrival.strength, vacancy.strength)
            self.wishes.remove(vacancy)
            self._vacancy = None

    def _add_to_arrival(self, frame: Frame, arrival: Wish) -> None:
        """ "Add a desk, make it oak, and put it by the window" is one addition."""
        operation = arrival.operation
        if not isinstance(operation, Add | Replace) or frame.stance in ("remark", "reason"):
            return
        wanted = [token for token in frame.tokens if token.tag in LOOKS and token.polarity == "wanted"]
        looks = as_looks([token for token in wanted if not token.described], self._scene.vocabulary)
        under, over = (operation.looks, looks) if self._corrects else (looks, operation.looks)
        update: dict[str, object] = {"looks": overlaid(under, over)}
        for place in self._places.read(frame, operation.kind, self._recent):
            if place.strength == Strength.ASKED and isinstance(operation, Add):
                update["place"] = place.placement
        if frame.has("soft") or frame.has_content and not wanted and len(update) == 1 and not frame.has("length"):
            if looks:
                self._wish(SetLooks(subject=Subject(kind=operation.kind), looks=looks), Strength.ASKED, operation.kind)
            return
        arrival.operation = operation.model_copy(update=update)
        if frame.stance == "request" and frame.verb in ("add", "put", "want", "provide"):
            arrival.strength = Strength.ASKED
        self._size_arrival(frame, operation.kind)
        frame.tokens = [token for token in frame.tokens if token.tag != "unknown" or not frame.has_content]

    def _change(self, frame: Frame, subject: Subject) -> None:
        """Everything that can be asked of objects that are there."""
        successor, noun = frame.successor, frame.noun
        if successor and not (subject.kind and self._scene.vocabulary.kinds.is_a(subject.kind, successor.value)):
            if self._is_in_place(frame, subject, successor):
                return
        elif successor and successor.number is not None:
            frame.noun = successor
        before = len(self.wishes)
        subject = self._describe(frame, subject)
        said = [wish for wish in self.wishes[before:] if wish.strength >= Strength.SUGGESTED]
        if frame.verb in ("keep", "fine", "fond") and noun and noun.polarity == "wanted":
            if (
                frame.stance != "reason"
                and noun.head == "kind"
                and self._scene.count(subject.kind) >= self._scene.is_known
            ):
                self._wish(
                    Keep(subject=subject, exact=frame.has("exact") or any(t.words == "exact" for t in noun.modifiers)),
                    Strength.ASKED,
                    subject.kind,
                )
        elif not said:
            self._take_out(frame, subject, bool(self.wishes[before:]))

    def _is_in_place(self, frame: Frame, subject: Subject, successor: Noun) -> bool:
        if successor.head == "unknown" and not frame.clause.tags & {"swap", "substitute"}:
            return False
        if successor.value in self._scene.meanings(subject.kind or "") and frame.has_content and successor.definite:
            return False
        if successor.definite and self._scene.count(successor.value) and not frame.has("instead", "old"):
            self.wishes.append(Wish(None, _STRENGTHS[frame.stance], words=words_of_clause(self._text, frame)))
            return True
        self._bring_in(frame, successor, subject)
        return True

    def _take_out(self, frame: Frame, subject: Subject, is_explained: bool) -> None:
        noun, kind = frame.noun, subject.kind
        if frame.verb in ("remove", "gone") and noun is None and not frame.has("gone"):
            return
        is_marked = noun is not None and noun.lead in ("old", "not") and frame.verb != "dislike"
        is_refused = noun is not None and noun.polarity == "banned" and noun.head == "kind"
        if frame.verb in ("remove", "gone") or is_marked:
            negated = frame.verb == "remove" and any(t.tag == "not" for t in frame.tokens) and frame.stance == "request"
            if negated:
                self._wish(Keep(subject=subject), Strength.ASKED, kind)
                return
            strength = Strength.ASKED if frame.stance != "reason" else Strength.GUESSED
        elif is_refused and not is_explained:
            is_plain = frame.stance != "remark" or frame.has("lack")
            strength = Strength.ASKED if is_plain and frame.stance != "reason" else Strength.GUESSED
        elif frame.verb == "dislike" and not is_explained:
            is_direct = noun is not None and noun.lead in ("dislike", "") and frame.stance != "reason"
            strength = Strength.IMPLIED if is_direct and not frame.has("where") else Strength.GUESSED
        elif frame.verb == "swap" and noun and not is_explained:
            strength, is_marked = Strength.GUESSED, True
        else:
            return
        if self._scene.is_known and not self._scene.count(kind) and strength < Strength.ASKED:
            return
        self._vacancy = self._wish(Remove(subject=subject), strength, kind)
        self._vacancy.insistent = is_marked
        previous = self.wishes[-2] if len(self.wishes) > 1 else None
        if previous and (is_marked or frame.has("instead")) and isinstance(previous.operation, Add):
            self._join(self._vacancy, previous)

    def _describe(self, frame: Frame, subject: Subject, cap: Strength = Strength.ASKED) -> Subject:
        """Looks, size, number and place. Returns the subject, narrowed by any place that only picks it out."""
        scene, kind, tags = self._scene, subject.kind, {token.tag for token in frame.tokens}
        before = len(self.wishes)
        places = self._places.read(frame, kind, self._recent) if "relation" in tags and kind else []
        if places and (picking := self._picking_place(frame, places)):
            places.remove(picking)
            if scene.count(kind) != 1:
                where = picking.placement.model_copy(update={"relation": picking.token.value, "negated": False})
                subject = (
                    subject.model_copy(update={"place": where}) if picking.token.value != "other_side" else subject
                )
        if tags & LOOKS or "other" in tags:
            self._read_looks(frame, subject)
        if tags & SIZE_TAGS or "dimension" in tags:
            sized = SizeReader(frame, subject, scene, self._sizes_said).wishes()
            self.wishes += [wish for wish in sized if kind or (wish.operation and wish.operation.op != "limit")]
        if tags & COUNT_TAGS or (frame.noun and frame.noun.number is not None and frame.verb != "remove"):
            self.wishes += count_wishes(frame, subject, scene) if subject.count is None else ()
        for place in places:
            self._wish(Move(subject=subject, place=place.placement), place.strength, kind)
        if "match" in tags and kind and not any(wish.strength == Strength.ASKED for wish in self.wishes[before:]):
            self._read_likeness(frame, subject)
        if "mood" in tags:
            self._read_mood(frame, subject, bool(self.wishes[before:]))
        cap = Strength.GUESSED if frame.stance == "reason" else cap
        for wish in self.wishes[before:]:
            wish.strength = min(wish.strength, cap)
        return subject

    def _picking_place(self, frame: Frame, places: list[Place]) -> Place | None:
        """The place in "remove the chair by the window", which says which chair and moves nothing."""
        first, noun = places[0], frame.noun
        if noun is None or not noun.definite or first.token.lead not in ("", "in", "on", "which", "is", "prep"):
            return None
        if frame.verb in ("remove", "gone", "keep") and first.token.polarity != "old" and not (frame.verb == "keep"):
            return first
        follows_the_noun = first.token.start - noun.end <= 12 and first.token.start > noun.start
        asks_more = any(t.tag in LOOKS | SIZES and t.start > first.token.end and not t.described for t in frame.tokens)
        moves_on = len(places) > 1 and places[1].token.lead == "to"
        return first if follows_the_noun and (asks_more or moves_on or frame.successor) else None

    def _read_looks(self, frame: Frame, subject: Subject) -> None:
        scene, kind = self._scene, subject.kind
        found = sort_looks(frame, kind, scene)
        if found.wanted:
            looks = as_looks(found.wanted, scene.vocabulary)
            is_loose = (
                frame.stance == "remark" and frame.noun is None and self._focus is not None and not frame.has("is")
            )
            strength = Strength.IMPLIED if is_loose else _STRENGTHS[frame.stance]
            self._wish(SetLooks(subject=subject, looks=looks), strength, kind)
        if found.banned:
            strength = Strength.ASKED if frame.stance != "reason" else Strength.GUESSED
            self._wish(Avoid(subject=subject, looks=as_looks(found.banned, scene.vocabulary)), strength, kind)
        if frame.verb in ("remove", "gone") and frame.noun and frame.noun.head == "kind":
            return
        if frame.has("other") and frame.stance != "remark":
            self._avoid_own(frame, subject)
        elif found.old and not found.wanted:
            is_disliked = any(t.polarity != "wanted" and not t.described for t in found.old) or (
                frame.verb == "dislike" and not all(t.described for t in found.old)
            )
            if (
                frame.stance == "fragment"
                and not is_disliked
                and not frame.has("unknown")
                and not found.old[0].described
            ):
                self._wish(
                    SetLooks(subject=subject, looks=as_looks(found.old, scene.vocabulary)), Strength.GUESSED, kind
                )
            elif frame.verb not in ("keep", "fond", "fine"):
                strength = Strength.IMPLIED if is_disliked or frame.verb == "dislike" else Strength.GUESSED
                self._wish(Avoid(subject=subject, looks=as_looks(found.old, scene.vocabulary)), strength, kind)

    def _avoid_own(self, frame: Frame, subject: Subject) -> None:
        """ "In a different colour": anything but what it has."""
        if any(token.tag in LOOKS and not token.described for token in frame.tokens):
            return
        for aspect in {token.value for token in frame.tokens if token.tag == "aspect" and token.value}:
            names = {getattr(traits, aspect) for _, traits in self._scene.things(subject.kind)} - {None}
            if names and subject.kind:
                looks = as_looks([Noun(aspect, name) for name in sorted(names)], self._scene.vocabulary)
                self._wish(Avoid(subject=subject, looks=looks), Strength.SUGGESTED, subject.kind)

    def _read_likeness(self, frame: Frame, subject: Subject) -> None:
        for token in frame.tokens:
            source = token.target if token.tag == "match" else None
            if source and source.head == "kind":
                kind = self._scene.meanings(source.value, source.plural)[0]
                aspects = dict.fromkeys(cast(Aspect, t.value) for t in frame.tokens if t.tag == "aspect" and t.value)
                operation = MatchLooks(subject=subject, source=kind, aspects=tuple(aspects))
                self._wish(
                    operation, Strength.IMPLIED if frame.stance == "remark" else Strength.SUGGESTED, subject.kind
                )

    def _read_mood(self, frame: Frame, subject: Subject, is_flourish: bool) -> None:
        for token in frame.tokens:
            if token.tag != "mood" or token.described:
                continue
            is_complaint = token.polarity != "wanted" or frame.stance == "remark"
            mood = table("kin")["opposite_moods"].get(token.value) if is_complaint else token.value
            is_plain = frame.stance == "fragment" or frame.verb in ("make", "provide", "want") or frame.has("should")
            is_asked = is_plain and not is_flourish and not frame.has("unknown", "would") and not is_complaint
            if mood:
                self._wish(
                    SetMood(subject=subject, mood=mood),
                    Strength.SUGGESTED
                    if is_asked and subject.kind
                    else Strength.ASKED
                    if is_asked
                    else Strength.GUESSED,
                    subject.kind,
                )


def _soften(frame: Frame, wishes: list[Wish]) -> None:
    for wish in wishes:
        if wish.operation:
            wish.operation = wish.operation.model_copy(update={"soft": True})
