"""A turn under way. Both drivers act on it, and nothing is stored until it is finished, so failing rolls it back."""

import hashlib
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cr_refiner.agents import replies
from cr_refiner.agents.context import Context
from cr_refiner.agents.merging import check_number, merged
from cr_refiner.agents.newcomers import still_wanted
from cr_refiner.agents.relaxing import relaxed
from cr_refiner.agents.state import Record, Saved, Scene
from cr_refiner.agents.subjects import Subjects
from cr_refiner.agents.taking_back import dropped
from cr_refiner.edits.operations import Edit, Operation, Subject
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.phrasing import read_back
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError
from cr_refiner.library.answer import Answer, Match
from cr_refiner.rooms.room import Room
from cr_refiner.tools.searchable import SearchableLibrary

MOST_SHORTLISTED = 30
LONGEST_NOTE = 1_000
MOST_SKIPPED = 200


def chip_id(operation: Operation) -> str:
    return hashlib.sha256(operation.model_dump_json().encode()).hexdigest()[:12]


class PendingTurn:
    """Each action gives a sentence that says what it did, or raises a CRRefinerError and changes nothing."""

    def __init__(self, library: SearchableLibrary, k: int, last: Record, read: Callable[[int], Record]) -> None:
        self.library, self.k, self.last, self.read = library, k, last, read
        self.scene, self.skipped, self.shortlist = last.scene, last.skipped, last.shortlist
        self.undo_to, self.redo_to = last.undo, last.redo
        self.unsupported: tuple[str, ...] = ()
        self.questions: tuple[str, ...] = ()
        self.explained: Match | None = None
        self.spoken_of: str | None = None
        self.seen: tuple[str, ...] | None = None
        """The results that places count in, where those are not the ones that the edits now find."""
        self.done: list[str] = []
        self.failed = False
        self._rooms: dict[int | None, Room | None] = {None: None}
        self._heard: list[tuple[Operation, ...]] = []
        self._searched: tuple[object, Answer] | None = None

    def afresh(self) -> "PendingTurn":
        """The same turn with nothing done yet."""
        return PendingTurn(self.library, self.k, self.last, self.read)

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.scene.edit.operations

    @property
    def reference(self) -> Room | None:
        if (number := self.scene.room_turn) not in self._rooms and number is not None:
            self._rooms[number] = (self.last if number == self.last.number else self.read(number)).reference()
        return self._rooms[number]

    @property
    def subjects(self) -> Subjects:
        return Subjects(self.reference, self.library.vocabulary)

    @property
    def edited_room(self) -> Room | None:
        return self.subjects.room_after(self.operations) if self.operations else self.reference

    @property
    def has_new_step(self) -> bool:
        return self.undo_to == self.last.number

    @property
    def shows_other_rooms(self) -> bool:
        before, now = self.last.scene, self.scene
        return (now.edit, now.room_turn, self.skipped) != (before.edit, before.room_turn, self.last.skipped)

    @property
    def places(self) -> tuple[str, ...]:
        """The rooms that "the second one" counts in."""
        return self.seen or (self._shown() if self.shows_other_rooms else self.last.shown)

    @property
    def latest(self) -> tuple[Operation, ...]:
        """The edits that the latest step put in force."""
        before = () if self.undo_to is None else self.read(self.undo_to).scene.edit.operations
        return tuple(each for each in self.operations if each not in before) or self.operations[-1:]

    def edit(self, text: str) -> str:
        spoken = parse_edit(text, self.edited_room, self.library.vocabulary, focus=self.scene.focus)
        if spoken.operations and spoken.operations in self._heard:
            return "That was done already."
        self._heard.append(spoken.operations)
        context = Context(self.operations, self.scene.focus, self.subjects)
        has_moved = self.scene.room_turn != self.last.scene.room_turn
        if doubt := context.doubt(spoken.operations, text, has_moved=has_moved):
            spoken = Edit(unsupported=(text,), questions=(doubt,))
        meant = context.as_meant(spoken.operations, text)
        done = self.take(meant, context.left_by(meant, text)) if meant else ""
        self.unsupported = tuple(dict.fromkeys(self.unsupported + spoken.unsupported))
        self.questions += spoken.questions
        return done

    def take(self, spoken: Sequence[Operation], onto: Sequence[Operation] | None = None) -> str:
        """Adds these operations to the edits in force, or to those of them given as `onto`."""
        operations, focus = merged(self.operations if onto is None else onto, spoken, self.subjects)
        operations, unresolved = self._resolvable(operations)
        self.unsupported += unresolved
        if unresolved and operations == self.operations:
            return ""
        self.scene = replace(self.scene, focus=focus or self.scene.focus)
        return self.rewrite(operations)

    def rewrite(self, operations: Sequence[Operation]) -> str:
        """Puts these edits in force."""
        check_number(operations)
        before = self.operations
        self._step(replace(self.scene, edit=Edit(operations=tuple(operations))))
        return self.report(replies.changes(before, self.operations, self.subjects) or "That is already so.")

    def drop(self, index: int) -> str:
        return self.rewrite(dropped(self.operations, self._checked(index), self.subjects))

    def relax(self, index: int) -> str:
        return self.rewrite(relaxed(self.operations, self._checked(index), self.subjects))

    def operation(self, index: int) -> Operation:
        return self.operations[self._checked(index)]

    def index_of(self, chip: str) -> int:
        ids = [chip_id(each) for each in self.operations]
        if chip not in ids:
            raise InputError("that edit is no longer in force")
        return ids.index(chip)

    def undo(self, steps: int = 1) -> str:
        if self.undo_to is None:
            return self.report("There is nothing to undo.")
        before = self.scene
        while steps > 0 and self.undo_to is not None:
            self._restore(earlier := self.read(self.undo_to))
            self.undo_to, self.redo_to, steps = earlier.undo, self.last.number, steps - 1
        return self._report_since(before, "Undone.")

    def redo(self) -> str:
        if self.redo_to is None:
            return self.report("There is nothing to redo.")
        before = self.scene
        self._restore(later := self.read(self.redo_to))
        self.undo_to, self.redo_to = later.undo, later.redo
        return self._report_since(before, "Redone.")

    def go_back(self, number: int) -> str:
        """Reaches even a turn that was undone and then left behind by a new edit."""
        if not 0 <= number <= self.last.number:
            raise InputError(f"there is no turn {number}; the turns so far are 0 to {self.last.number}")
        before = self.scene
        self._step(self.read(number).scene)
        return self._report_since(before, f"Back at turn {number}.")

    def start_over(self) -> str:
        self._step(Scene(Edit(), room_turn=self.read(0).scene.room_turn))
        return self.report("Started over." + " The shortlist is kept." * bool(self.shortlist))

    def more(self) -> str:
        if not self.has_more():
            return self.report("There are no more to show.")
        self.skipped += self.k
        return ""

    def page_back(self, *, to_first: bool = False) -> str:
        if not self.skipped:
            return self.report("These are the first results.")
        self.skipped = 0 if to_first else max(self.skipped - self.k, 0)
        return ""

    def use(self, which: int | str) -> str:
        """The edits that the room meets are made in it, so only those that it misses stay in force."""
        room, before = self.room(which), self.operations
        there = Subjects(room, self.library.vocabulary)
        left = tuple(each for i in self._missed_by(room) for each in still_wanted(before[i], self.subjects, there))
        check_number(left)
        if room != self.reference:
            self._rooms[self.last.number + 1] = room
            focus = self.scene.focus and Subject(kind=self.scene.focus.kind)
            self._step(Scene(Edit(operations=left), focus, self.last.number + 1))
        still = f" Still wanted: {'; '.join(map(read_back, left))}." if left else ""
        return self.report(f"{replies.name_of(which)} is now the reference.{still}")

    def why_not(self, which: int | str) -> str:
        if not (self.reference or self.operations):
            raise InputError("there is nothing to hold that room against yet; describe the room that you want")
        self.explained = self.library.compare(self.room(which), self.scene.edit, self.reference)
        self.spoken_of = self.explained.room_id
        best = next(iter(self._search().matches), None)
        return self.report(replies.why_not(replies.name_of(which), self.explained, best, self.reference))

    def save(self, which: int | str, note: str | None = None) -> str:
        room_id = self.spoken_of = (room := self.room(which)).id
        if note is not None and len(note) > LONGEST_NOTE:
            raise InputError(f"the note is {len(note):,} characters long; the limit is {LONGEST_NOTE:,}")
        entries = {each.room_id: each for each in self.shortlist}
        if room_id not in entries and len(entries) >= MOST_SHORTLISTED:
            raise InputError(f"the shortlist holds {MOST_SHORTLISTED} rooms at most; take one off first")
        reading, unmet = self._search().reading, self._missed_by(room)
        missed = tuple(phrase for index, phrase in enumerate(reading) if index in unmet)
        entry = entries.get(room_id) or Saved(room_id, "", reading, missed)
        entries[room_id] = (
            entry if note is None else replace(entry, note=note.encode(errors="replace").decode().strip())
        )
        self.shortlist = tuple(entries.values())
        return self.report(f"{replies.name_of(which)} is on the shortlist.")

    def unsave(self, which: int | str) -> str:
        room_id = which if isinstance(which, str) else self.room(which).id
        if all(each.room_id != room_id for each in self.shortlist):
            raise InputError("that room is not on the shortlist")
        self.shortlist = tuple(each for each in self.shortlist if each.room_id != room_id)
        return self.report(f"{replies.name_of(which)} is off the shortlist.")

    def room(self, which: int | str) -> Room:
        """By its id, or by its place among the results: 1 is the first, and -1 the last."""
        if isinstance(which, str):
            return self.library[which]
        shown = self.places
        if not (shown and (1 <= which <= len(shown) or which == -1)):
            raise InputError(
                f"there is no result {which}; " + (f"choose 1 to {len(shown)}" if shown else "none is shown")
            )
        return self.library[shown[which - 1 if which > 0 else which]]

    def rolled_back(self, why: str) -> "PendingTurn":
        turn = self.afresh()
        turn.failed, turn.done = True, [why]
        return turn

    def report(self, sentence: str) -> str:
        self.done.append(sentence)
        return sentence

    def answer(self) -> Answer:
        found, page = self._search(), slice(self.skipped, self.skipped + self.k)
        return replace(found, matches=found.matches[page], near_misses=found.near_misses[page])

    def has_more(self) -> bool:
        found, seen = self._search(), self.skipped + self.k
        return len(found.matches or found.near_misses) > seen and seen <= MOST_SKIPPED

    def record(self, said: str, reply: str) -> Record:
        number = self.last.number + 1
        reference = self.reference if self.scene.room_turn == number else None
        return Record(
            number=number, said=said, reply=reply, scene=self.scene, room=reference.to_json() if reference else None,
            undo=self.undo_to, redo=self.redo_to, shortlist=self.shortlist, shown=self._shown(), skipped=self.skipped,
            unsupported=self.unsupported, questions=self.questions, failed=self.failed, spoken_of=self.spoken_of,
        )  # fmt: skip

    def begin_with(self, room: Room) -> None:
        self._rooms[0], self.scene = room, replace(self.scene, room_turn=0)

    def _step(self, scene: Scene) -> None:
        """However often this is called, undo goes back to where the turn began."""
        if (scene.edit, scene.room_turn) != (self.scene.edit, self.scene.room_turn):
            self.undo_to, self.redo_to, self.skipped = self.last.number, None, 0
        self.scene = scene

    def _restore(self, record: Record) -> None:
        self.scene, self.skipped, self.seen = record.scene, record.skipped, None

    def _report_since(self, before: Scene, lead: str) -> str:
        moved = "The reference has changed." * (before.room_turn != self.scene.room_turn)
        return self.report(
            " ".join(
                filter(None, (lead, moved, replies.changes(before.edit.operations, self.operations, self.subjects)))
            )
        )

    def _missed_by(self, room: Room) -> list[int]:
        checks = self.library.compare(room, self.scene.edit, self.reference).checks if self.operations else ()
        return sorted({check.operation for check in checks if not check.met} - {-1})

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self.operations):
            choice = f"choose 1 to {len(self.operations)}" if self.operations else "none is in force"
            raise InputError(f"there is no edit {index + 1}; {choice}")
        return index

    def _resolvable(self, operations: tuple[Operation, ...]) -> tuple[tuple[Operation, ...], tuple[str, ...]]:
        """Leaves out what the reference cannot give a meaning to, which would spoil every later turn."""

        def unresolved(these: Sequence[Operation]) -> tuple[str, ...]:
            return apply_edit(Edit(operations=tuple(these)), self.reference, self.library.vocabulary).edit.unsupported

        if not (words := unresolved(operations)):
            return operations, ()
        usable: list[Operation] = []
        for each in operations:
            usable += [] if unresolved([*usable, each]) else [each]
        displaced = [each for each in self.operations if each not in usable]
        return (self.operations if displaced and set(usable) <= set(self.operations) else tuple(usable)), words

    def _shown(self) -> tuple[str, ...]:
        answer = self.answer()
        return tuple(match.room_id for match in answer.matches or answer.near_misses)

    def _search(self) -> Answer:
        edit = Edit(operations=self.operations, unsupported=self.unsupported, questions=self.questions)
        key = (edit, self.scene.room_turn, self.skipped)
        if self._searched is None or self._searched[0] != key:
            if self.reference or self.operations:
                self._searched = key, self.library.search(edit, self.reference, self.skipped + self.k + 1)
            else:
                self._searched = key, Answer(edit, None)
        return self._searched[1]
