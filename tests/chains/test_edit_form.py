import json
from contextlib import suppress
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.chains.edit_form import EditForm
from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.replies import schema_of
from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Looks, Placement, Subject

SOFA = Subject(kind="sofa")
BY_WINDOW = {"relation": "near", "anchor": "windows", "negated": True}
AWAY = Placement(relation="near", anchor="window", negated=True)
FORMS = [
    (
        {"op": "set", "object": "couch", "looks": ["Scandi", "timber", "gray", "circular", "Drawers"]},
        ops.SetLooks(
            subject=SOFA,
            looks=Looks(styles=["Nordic"], materials=["wood"], colors=["grey"], features=["round", "drawer"]),
        ),
    ),
    ({"op": "avoid", "object": "room", "looks": ["black"]}, ops.Avoid(looks=Looks(colors=["black"]))),
    (
        {"op": "match", "object": "sofa", "source": "Armchairs", "aspects": ["color"]},
        ops.MatchLooks(subject=SOFA, source="armchair", aspects=["color"]),
    ),
    ({"op": "resize", "object": "the whole room", "to": "larger"}, ops.Resize(to="larger")),
    (
        {"op": "resize_by", "object": "sofa", "to": "wider", "metres": 0.2, "factor": 1.5, "steps": 2},
        ops.Resize(subject=SOFA, to="wider", by=0.2, factor=1.5, steps=2),
    ),
    (
        {"op": "limit", "object": "sofa", "dimension": "width", "at_least": 1, "at_most": 2},
        ops.Limit(subject=SOFA, dimension="width", at_least=1, at_most=2),
    ),
    ({"op": "seats", "object": "sofa", "people": 4}, ops.Seats(subject=SOFA, people=4)),
    (
        {"op": "replace", "object": "sofa", "kind": "beanbag", "looks": ["red"], "count": 2},
        ops.Replace(subject=SOFA, kind="bean bag", looks=Looks(colors=["red"]), count=2),
    ),
    ({"op": "add", "kind": "Theremins", "count": 2, "place": BY_WINDOW}, ops.Add(kind="theremin", count=2, place=AWAY)),
    (
        {"op": "remove", "object": {"kind": "chair", "looks": ["red"], "place": BY_WINDOW, "pick": "left", "count": 1}},
        ops.Remove(subject=Subject(kind="chair", looks=Looks(colors=["red"]), place=AWAY, pick="left", count=1)),
    ),
    ({"op": "count", "object": "sofa", "at_least": 2, "at_most": 3}, ops.Count(subject=SOFA, at_least=2, at_most=3)),
    (
        {"op": "move", "object": "sofa", "place": {"relation": "corner", "anchor": "room"}},
        ops.Move(subject=SOFA, place=Placement(relation="corner")),
    ),
    ({"op": "keep_exact", "object": "sofa"}, ops.Keep(subject=SOFA, exact=True)),
    ({"op": "prefer", "change": {"op": "keep", "object": "sofa"}}, ops.Keep(subject=SOFA, soft=True)),
    ({"op": "mood", "object": "room", "mood": "cosy"}, ops.SetMood(mood="warmer")),
    ({"op": "room_type", "room_type": "Bedroom"}, ops.SetRoomType(room_type="bedroom")),
    ({"op": "area", "at_least": 9, "at_most": 12}, ops.LimitArea(at_least=9, at_most=12)),
]


def read(*operations):
    return EditReader().question("the edit").read(json.dumps({"operations": operations}))


@pytest.mark.parametrize(("written", "meant"), FORMS)
def test_a_written_operation_becomes_ours_with_canonical_names(written, meant):
    assert read(written).operations == (meant,)


def test_a_model_can_write_every_field_of_every_operation():
    for kind in get_args(get_args(ops.Operation)[0]):
        written = {field for _, meant in FORMS if type(meant) is kind for field in meant.model_fields_set}
        assert set(kind.model_fields) - written <= {"op", "soft", "subject", "looks"} and written, kind


def test_unused_words_and_questions_are_kept_and_an_empty_reading_uses_nothing():
    edit = read({"op": "unsupported", "words": "a cat"}, {"op": "ask", "words": "Which chair?"})
    assert (edit.unsupported, edit.questions) == (("a cat",), ("Which chair?",))
    assert read().unsupported == ("the edit",)


@pytest.mark.parametrize(
    "written",
    [
        {"op": "set", "object": "sofa", "looks": [" "]},
        {"op": "remove", "object": "room"},
        {"op": "move", "object": "sofa", "place": {"relation": "left"}},
        {"op": "limit", "object": "sofa", "dimension": "width"},
        {"op": "count", "object": "sofa", "at_least": 3, "at_most": 2},
        {"op": "seats", "object": "sofa", "people": -1},
        {"op": "mood", "object": "room", "mood": "haunted"},
        {"op": "explode", "object": "sofa"},
    ],
)
def test_a_senseless_operation_is_an_invalid_reply(written):
    with pytest.raises(ValueError, match=r"\w"):
        read(written)


def fitting(node):
    """Any JSON that a server could give while it enforces our schema."""
    if "$ref" in node:
        return fitting(schema_of(EditForm)["$defs"][node["$ref"].rpartition("/")[2]])
    if "anyOf" in node:
        return st.one_of(*map(fitting, node["anyOf"]))
    if "enum" in node or "const" in node:
        return st.sampled_from(node.get("enum") or [node["const"]])
    if node["type"] == "object":
        return st.fixed_dictionaries({name: fitting(each) for name, each in node["properties"].items()})
    if node["type"] == "array":
        return st.lists(fitting(node["items"]), min_size=1, max_size=2)
    words = st.sampled_from(["bed", "wardrobe", "nightstand", "room", "oak", "warmer", "window"]) | st.text(max_size=4)
    numbers = {"number": st.floats(-1, 9) | st.just(1e300), "integer": st.integers(-1, 9)}
    return (numbers | {"string": words, "boolean": st.booleans(), "null": st.none()})[node["type"]]


@given(fitting(schema_of(EditForm)))
def test_whatever_fits_the_schema_is_refused_or_can_be_searched(demo_library, reply):
    edit = None
    with suppress(ValueError):
        edit = read(*reply["operations"])
    if edit:
        assert demo_library.search(edit, "demo/bedroom-1").edit.unsupported[: len(edit.unsupported)] == edit.unsupported
