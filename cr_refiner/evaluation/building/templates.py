"""Phase 3 with no model: an operator in three registers, from varied templates."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from string import Template

from cr_refiner.evaluation.building.mining import usual_width
from cr_refiner.evaluation.queries import REGISTERS, Change, Query, Register
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import plural, with_article, words_of

_ADJECTIVES = {"kids": "childlike"}
_OBJECT_OF_THE_VERB = re.compile(r"^(\w+) the \$thing ")


def template_sentences(query: Query, vocabulary: Vocabulary, seed: int) -> dict[Register, str]:
    rng = random.Random(f"{seed} sentences {query.id}")
    sentences = {}
    for register in REGISTERS:
        templates, clauses = _templates()[register], list[str]()
        for change in query.operator.changes:
            words = _words(change, vocabulary)
            if change.anchor:
                words["place"] = (
                    f"{rng.choice(_templates()['places'][change.new])} the {_name(change.anchor, vocabulary)}"
                )
            clause = rng.choice(templates["place" if change.anchor else change.aspect])
            if clauses and rng.random() < 0.5:
                clause = _OBJECT_OF_THE_VERB.sub(r"\1 them " if change.several else r"\1 it ", clause)
            clauses.append(Template(clause).substitute(words))
        frame = Template(rng.choice(templates["frames"]))
        sentence = frame.substitute(edit=" and ".join(clauses), room=query.room_type or "room")
        sentences[register] = sentence[0].upper() + sentence[1:]
    return sentences


def _words(change: Change, vocabulary: Vocabulary) -> dict[str, str]:
    def some(phrase: str) -> str:
        return phrase if change.several else with_article(phrase)

    def counted(name: str) -> str:
        return plural(name) if change.several else name

    thing, one = counted(_name(change.kind, vocabulary)), counted("one")
    if change.aspect == "swap":
        grows = usual_width(change.new, vocabulary) > usual_width(change.kind, vocabulary)
        new_thing = counted(_name(change.new, vocabulary))
        return {
            "thing": thing,
            "old_size": "small" if grows else "large",
            "a_new_thing": some(new_thing),
            "a_sized_new_thing": some(f"{'larger' if grows else 'smaller'} {new_thing}"),
        }
    old, new = (_ADJECTIVES.get(name, name) for name in (change.old or "", change.new))
    return {
        "thing": thing,
        "one": one,
        "old": old,
        "new": new,
        "a_old": with_article(old),
        "a_new": with_article(new),
        "a_new_one": some(f"{new} {one}"),
        "a_changed_thing": some(f"{new} {thing}"),
    }


def _name(kind: str, vocabulary: Vocabulary) -> str:
    """The data set's label where people say it too, so that beds are "king-size" as in the paper's sentences."""
    term = vocabulary.kinds.get(kind)
    label = term.labels[0] if term and term.labels else kind
    spoken = words_of(label) != words_of(kind) and vocabulary.kinds.phrases.get(words_of(label)) == kind
    return label.lower() if spoken and "/" not in label else kind


@cache
def _templates() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
