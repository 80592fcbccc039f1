import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.errors import InputError
from cr_refiner.rooms.geometry import floor_area, moved
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.units import to_imperial
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from tests.furniture import bedroom, thing


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "a", "objects": [{"category": "bed", "size": [1, -2, 1]}]}', r"objects\[0\].size\[1\].*in metres"),
        ('{"id": "a", "objects": [{"category": "bed", "yaw": NaN}]}', "NaN or Infinity"),
        ('{"id": "a", "objects": [{"category": "bed", "yaw": "nan"}]}', "yaw"),
        ('{"id": "a", "objects": [{"size": [1, 2, 1]}]}', "missing required field category"),
        ('{"id": "a", "objects": [{"category": "bed", "size": [160, 90, 200]}]}', "in metres"),
        ('{"objects": []}', "missing required field id"),
        ('{"id": "a", ', "not valid JSON"),
        ("[1]", "a room is an object"),
        ('{"id": "a", "x": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_room_gets_its_place_and_cause(line, message):
    with pytest.raises(InputError, match=message):
        Room.from_json(line)


def test_keys_may_be_in_any_case_and_numbers_quoted():
    room = Room.from_json('{"ID": 7, "Objects": [{"Category": "bed", "Colour": "red", "yaw": "90"}]}')
    assert room.to_dict() == {"id": "7", "objects": [{"category": "bed", "color": "red", "yaw": 90}]}


KEYS = st.sampled_from(["id", "objects", "category", "size", "outline", "extra", "<extra>", "price"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_json_is_a_room_that_reads_back_or_a_clear_error(data):
    with contextlib.suppress(InputError):
        room = Room.from_json(json.dumps({"id": "a"} | data))
        assert Room.from_json(room.to_json()).to_dict() == room.to_dict()


def test_every_label_of_3d_future_is_in_the_vocabulary(test_data):
    models, vocabulary = json.loads((test_data / "3dfront/model_info.json").read_bytes()), default_vocabulary()
    for key, tree in (("category", vocabulary.kinds), ("style", vocabulary.styles), ("material", vocabulary.materials)):
        assert {model[key] for model in models if model[key] and not tree.find(model[key])} <= {"Others", "Composition"}


@pytest.mark.parametrize(
    ("category", "description", "kind"),
    [
        ("TV_Stands", None, "TV stand"),
        ("Settee", None, "sofa"),
        ("Oak dining table 180", None, "dining table"),
        ("Desk with lamp", None, "desk"),
        ("lamp", "A slim floor lamp.", "floor lamp"),
        ("chair", "A chair for a dining chair lover.", "chair"),
        ("Kayak Paddles", None, "kayak paddle"),
    ],
)
def test_a_category_is_read_as_people_write_it(category, description, kind):
    assert trait_reader(default_vocabulary())(thing(category, description=description)).kind == kind


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[kinds]\n"perch" = { parent = "seatt" }', 'parent "seatt" is not one of the kinds'),
        ('[kinds]\n"sofa" = { parent = "loveseat" }', "its own ancestor"),
        ('[kinds]\n"sofa" = { nmes = [] }', "nmes"),
        ("[kinds", "names.toml"),
    ],
)
def test_a_bad_vocabulary_is_refused(tmp_path, text, message):
    (tmp_path / "names.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        Vocabulary.load(tmp_path / "names.toml")


def test_a_quarter_turn_takes_the_front_from_z_to_x():
    (turned,) = moved(Room("a", objects=(thing("bed", 0, 2),)), 90).objects
    assert (turned.position[0], turned.position[2], turned.yaw) == pytest.approx((2, 0, 90))
    assert floor_area(moved(bedroom(), 33, (1e6, 5))) == pytest.approx(20)


def test_sentences_turn_imperial():
    assert to_imperial("1.74 m wide, was 0.30 m; 12.0 m²") == "5′9″ wide, was 1′0″; 129 sq ft"
