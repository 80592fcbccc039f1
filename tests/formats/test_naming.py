import tomllib
from pathlib import Path

import pytest

from cr_refiner.formats.naming import named, namer
from cr_refiner.rooms import vocabulary as vocabulary_module
from cr_refiner.rooms.colours import colour_of_hex
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import default_vocabulary
from cr_refiner.rooms.words import words_of


def traits_of(name, size=None):
    vocabulary = default_vocabulary()
    return trait_reader(vocabulary)(named(namer(vocabulary).category(name, size), name, size=size))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("M_Sofa:1830mm", "sofa"),
        ("M_Table-Coffee:0610 x 0610 x 0610mm", "coffee table"),
        ("M_Base Cabinet-Double Door & 2 Drawer:1000mm", "kitchen cabinet"),
        ("M_Tall Cabinet-Single Door(2):800 mm", "cabinet"),
        ("M_Counter Top w Sink Hole:600mm Depth", "counter"),
        ("Chair-Breuer", "chair"),
        ("Wardrobe 3 doors", "wardrobe"),
        ("Wardrobe with sliding doors", "wardrobe"),
        ("Glass door cabinet", "cabinet"),
        ("table lamp", "table lamp"),
        ("Lamp, table", "table lamp"),
        ("Table-Lamp", "table lamp"),
        ("lamp table", "side table"),
        ("Chair, dining", "dining chair"),
        ("sofa-bed", "sofa bed"),
        ("Oak chest of drawers, 80 cm", "chest of drawers"),
        ("Set of 4 dining chairs", "dining chair"),
        ("Built in wardrobe", "wardrobe"),
        ("shelf next to the piano", "shelf"),
        ("Bookcase light oak", "bookcase"),
        ("Sofa Ektorp", "sofa"),
        ("MALM, bed frame", "bed frame"),
        ("Table de chevet", "nightstand"),
        ("TV unit", "TV stand"),
    ],
)
def test_a_name_gives_the_kind_of_its_head_noun(name, kind):
    assert traits_of(name).kind == kind


@pytest.mark.parametrize(
    "name",
    [
        "bed linen",
        "Bed Linen Set",
        "door handle",
        "Door-Handle",
        "table runner",
        "sofa cushion",
        "toilet paper",
        "lamp shade",
        "shower curtain",
        "window blind",
        "dog bed",
        "TV remote",
        "Chair Pad",
        "light switch",
        "wardrobe door",
        "bath mat",
    ],
)
def test_what_goes_with_a_piece_is_an_accessory_and_not_that_piece(name):
    assert traits_of(name).role == "accessory"


@pytest.mark.parametrize(
    ("name", "size"), [("bed warmer", None), ("Bed Warmer", (0.3, 0.1, 0.3)), ("gizmo under the bed", None)]
)
def test_an_unknown_thing_does_not_pass_for_a_kind_that_its_name_mentions(name, size):
    traits = traits_of(name, size)
    assert traits.kind not in default_vocabulary().kinds and "kind:bed" not in traits.tags


@pytest.mark.parametrize(
    ("names", "kind", "material"),
    [
        (["Wood - Birch"], "table", "birch"),
        (["Metal - Chrome legs", "Glass"], "table", "glass"),
        (["Wood - Oak", "Textile - Slate Blue"], "sofa", "fabric"),
        (["Wood - Oak"], "loveseat", None),
        (["Default"], "bed", None),
    ],
)
def test_a_models_materials_give_its_main_one(names, kind, material):
    assert namer(default_vocabulary()).material(names, kind) == material


def test_hex_colours_get_their_everyday_names():
    expected = {
        "FFFFFFFF": "white",
        "#000000": "black",
        "808080": "grey",
        "FF90633B": "brown",
        "#F5F5DC": "beige",
        "#ff0000": "red",
        "#000080": "navy",
        "#4169E1": "blue",
        "#228B22": "green",
        "#FFC0CB": "pink",
        "#FFA500": "orange",
        "#FFFF00": "yellow",
        "#800080": "purple",
        "#008080": "teal",
        "#800020": "burgundy",
        "oak": None,
    }
    assert {text: colour_of_hex(text) for text in expected} == expected
    assert set(expected.values()) - {None} <= set(default_vocabulary().colors)


def test_no_label_of_a_source_takes_a_name_from_another_term():
    files = {
        path.name: tomllib.loads(path.read_text("utf-8"))
        for path in Path(vocabulary_module.__file__).parent.glob("names/*.toml")
    }

    def phrases(file, tree):
        terms = file.get(tree, {}).items()
        return [
            (words_of(each), name)
            for name, term in terms
            for each in (name, *term.get("names", ()), *term.get("labels", ()))
        ]

    ours = files.pop("sources.toml")
    for tree in ("kinds", "room_types"):
        theirs = dict(pair for file in files.values() for pair in phrases(file, tree))
        assert [(words, name) for words, name in phrases(ours, tree) if theirs.get(words, name) != name] == []
