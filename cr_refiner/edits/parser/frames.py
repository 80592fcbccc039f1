"""A frame: one object that a clause is about, with its verb and the words that qualify it."""

from dataclasses import dataclass, field

from cr_refiner.edits.parser.clauses import Clause, Stance
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import LOOKS, QUALITIES, Noun, Token, at

CONTENT = QUALITIES | {"length", "area", "relation", "match", "cure", "up", "down", "factor", "seats", "unknowable"}
"""The tags that can ask for something."""

_ABOUT_ONESELF = ("size", "length", "number", "degree", "only")


@dataclass(slots=True, eq=False)
class Frame:
    clause: Clause
    stance: Stance
    noun: Noun | None = None
    """What it is about; none when that is whatever was spoken of last."""
    verb: str = ""
    tokens: list[Token] = field(default_factory=list)
    successor: Noun | None = None
    """What takes the noun's place."""

    def has(self, *tags: str) -> bool:
        for token in self.tokens:  # noqa: SIM110 (asked dozens of times a sentence, and a generator is twice as slow)
            if token.tag in tags:
                return True
        return False

    @property
    def has_content(self) -> bool:
        return self.successor is not None or any(token.tag in CONTENT and not token.described for token in self.tokens)

    @property
    def only_tells(self) -> bool:
        """Whether it is a remark or a reason, and so no request in itself."""
        return self.stance in ("remark", "reason")

    @property
    def is_aside(self) -> bool:
        """Whether it is a remark on something else altogether: "our ceiling is low", "I'm tall"."""
        if self.noun is not None or not self.only_tells:
            return False
        first, second, third = (at(self.tokens, index) for index in range(3))
        if first.tag == "speaker":
            return second.tag == "is" and third.tag in _ABOUT_ONESELF
        is_another = first.tag in ("noun", "abstract", "unknown") and first.words not in table("kin")["stand_ins"]
        is_concrete = isinstance(first, Noun) and (first.head in ("being", "thing") or first.is_physical)
        return is_another and second.tag in ("is", "was") and (is_concrete or not self.has("number", *LOOKS))
