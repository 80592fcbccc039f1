"""Every name and verb of the word lists works in a plain sentence, so no entry or rule shadows another."""

import pytest

from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.parser.lexicon import lexicon_of
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.vocabulary import default_vocabulary
from tests.edits.parser.notation import ROOMS, written

VOCABULARY = default_vocabulary()


def room_with(category):
    return Room("room", objects=(RoomObject(category),))


def names_in(tree):
    return [(name, canonical) for canonical, term in tree.items() for name in (canonical, *term.names)]


def misread(examples):
    assert examples
    return [text for text, room, meaning in examples if written(parse_edit(text, room)) != meaning]


def test_every_name_of_furniture_can_be_brought_in_and_changed():
    examples = []
    for name, kind in names_in(VOCABULARY.kinds):
        # "A metal bed frame" asks for a metal bed.
        if VOCABULARY.role(kind) == "furniture" and kind != "bed frame":
            examples += [
                (f"add a {name}", room_with("gong"), f"add {kind}"),
                (f"replace the gong with a {name}", room_with("gong"), f"replace gong > {kind}"),
                (f"make the {name} blue", room_with(kind), f"set {kind} blue"),
            ]
    assert misread(examples) == []


@pytest.mark.parametrize("sentence", ["a {} desk", "desk in {} pls"])
def test_every_look_can_be_asked_for(sentence):
    trees = (VOCABULARY.styles, VOCABULARY.materials, VOCABULARY.colors, VOCABULARY.features)
    looks = [each for tree in trees for each in names_in(tree)]
    assert misread([(sentence.format(name), room_with("desk"), f"set desk {look}") for name, look in looks]) == []


@pytest.mark.parametrize(
    ("tag", "sentence", "meaning"),
    [
        ("add", "{} a desk", "add desk"),
        ("remove", "{} the wardrobe", "remove wardrobe"),
        ("gone", "the wardrobe {}", "remove wardrobe"),
        ("put", "{} the chair behind the bed", "move lounge chair behind bed"),
        ("want", "I {} a blue bed", "set bed blue"),
    ],
)
def test_every_verb_does_its_job(tag, sentence, meaning):
    phrases = [phrase for phrase, (its_tag, _) in lexicon_of(VOCABULARY).phrases.items() if its_tag == tag]
    plain = [phrase for phrase in phrases if not phrase.split()[0].endswith(("ed", "ing"))]
    assert misread([(sentence.format(phrase), ROOMS["bedroom"], meaning) for phrase in plain]) == []
