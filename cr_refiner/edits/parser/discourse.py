"""What has been said so far: what "it" means, what was just taken out or brought in, and the wishes made."""

from dataclasses import dataclass, field
from functools import cached_property

from cr_refiner.edits.operations import Operation, Subject
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import SIZES, Token
from cr_refiner.edits.parser.wishes import Strength, Wish

ROOM = Subject()
RECALL = 6
"""How many frames, wishes or nouns back a word may point. It keeps the work in step with the text's length."""
_STRENGTHS = {
    "request": Strength.ASKED, "fragment": Strength.ASKED, "remark": Strength.SUGGESTED, "reason": Strength.GUESSED,
}  # fmt: skip


@dataclass
class Discourse:
    text: str
    scene: Scene
    frames: list[Frame]
    focus: Subject | None
    index: int = 0
    """Of the frame being read."""
    wishes: list[Wish] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)
    """The kinds spoken of, latest last."""
    anchor: str | None = None
    """The latest anchor, for "from the left of the bed to its right"."""
    vacancy: Wish | None = None
    """The latest removal, whose place something new may take."""
    arrival: Wish | None = None
    """The latest addition or replacement, while it is still what "it" means."""
    is_correcting: bool = False

    def wish(self, operation: Operation, strength: Strength, kind: str | None) -> Wish:
        self.wishes.append(wish := Wish(operation, strength, kind, corrects=self.is_correcting))
        return wish

    def decline(self, frame: Frame, strength: Strength, kind: str | None = None) -> None:
        """Reports the frame's clause as a request that no operation carries."""
        self.wishes.append(Wish(None, strength, kind, self.words_of(frame)))

    def words_of(self, frame: Frame) -> str:
        tokens = frame.clause.tokens
        return self.text[tokens[0].start : max(tokens[-1].end, frame.successor.end if frame.successor else 0)]

    @property
    def earlier(self) -> list[Frame]:
        return self.frames[max(0, self.index - RECALL) : self.index]

    @property
    def later(self) -> list[Frame]:
        return self.frames[self.index + 1 : self.index + 1 + RECALL]

    def kinds_named_before(self, token: Token) -> list[str]:
        """The room's own kinds that the text names before `token`, in any role, latest first."""
        nouns = (noun for frame in (*self.earlier, self.frames[self.index]) for noun in frame.clause.nouns)
        kinds = [self.scene.meanings(noun.value, noun.plural)[0] for noun in nouns if noun.start < token.start]
        return [kind for kind in reversed(kinds) if self.scene.count(kind)]

    def says(self, *tags: str) -> bool:
        """Whether any clause holds one of these tags."""
        return not self._tags.isdisjoint(tags)

    @cached_property
    def _tags(self) -> set[str]:
        return {tag for frame in self.frames for tag in frame.clause.tags}

    @cached_property
    def sizes_said(self) -> set[str]:
        """The meaning of every word of size in the text, which tells the two senses of "short"."""
        tokens = (token for frame in self.frames for token in frame.tokens)
        return {token.value for token in tokens if token.tag in SIZES or token.tag == "dimension"}


def strength_of(frame: Frame) -> Strength:
    return _STRENGTHS[frame.stance]
