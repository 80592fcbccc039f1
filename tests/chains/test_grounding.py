import json
from contextlib import suppress

import pytest

from cr_refiner.chains.context import kinds_named
from cr_refiner.chains.edit_form import EditForm
from cr_refiner.chains.grounding import ground
from cr_refiner.edits.operations import Edit, Subject
from cr_refiner.edits.parser import parse_edit
from cr_refiner.rooms.vocabulary import default_vocabulary
from cr_refiner.rooms.words import words_of

MARBLE_TABLE = {"op": "set", "object": "coffee table", "looks": ["marble"]}
BLUE_SOFA = {"op": "set", "object": "sofa", "looks": ["blue"]}
NO_SOFA = {"op": "remove", "object": "sofa"}


def edit_of(*operations):
    return EditForm(operations=operations).to_edit(default_vocabulary())


@pytest.fixture
def merged(room):
    def merged(text, model, *, read=(), left=None, focus=None):
        builtin = Edit(operations=edit_of(*read).operations, unsupported=left or (text,))
        return ground(builtin, edit_of(*model), text, room, default_vocabulary(), focus).edit

    return merged


@pytest.mark.parametrize(
    ("text", "operation"),
    [
        ("marble is what I fancy for that coffee table", MARBLE_TABLE),
        ("blue, the settee shall be", BLUE_SOFA),
        ("the couch, gone", NO_SOFA),
        ("blue or green, that sofa", {"op": "set", "object": "sofa", "looks": ["blue", "green"]}),
        ("leather? not for this sofa", {"op": "avoid", "object": "sofa", "looks": ["leather"]}),
        ("a theremin is what I would add", {"op": "add", "kind": "theremin"}),
        ("six people the sofa must seat", {"op": "seats", "object": "sofa", "people": 6}),
        (
            "behind the sofa, put the armchair",
            {"op": "move", "object": "armchair", "place": {"relation": "behind", "anchor": "sofa"}},
        ),
    ],
)
def test_what_the_words_spell_out_becomes_a_requirement(merged, text, operation):
    assert merged(text, [operation]) == edit_of(operation)


@pytest.mark.parametrize(
    ("text", "operation"),
    [
        ("remove the cat from the sofa", NO_SOFA),
        ("a blue sofa with a dog on it", BLUE_SOFA),
        ("not a blue sofa", BLUE_SOFA),
        ("a blue sofa", {"op": "avoid", "object": "sofa", "looks": ["blue"]}),
        ("a blue velvet sofa", BLUE_SOFA),
        ("a sofa the colour of the sea", BLUE_SOFA),
        ("the sofa swallows the room", {"op": "resize", "object": "sofa", "to": "smaller"}),
        ("sofa for six people", {"op": "seats", "object": "sofa", "people": 8}),
        ("let it snow", {"op": "set", "object": "room", "looks": ["white"]}),
        ("a blue sofa and the armchair", BLUE_SOFA),
        ("the sofa, all but blue", BLUE_SOFA),
        ("the leather sofa in velvet", {"op": "set", "object": "sofa", "looks": ["leather", "velvet"]}),
    ],
)
def test_a_guess_is_only_a_preference_and_the_request_stays_unsupported(merged, text, operation):
    edit = merged(text, [operation])
    assert edit.unsupported == (text,)
    assert edit.operations == edit_of({"op": "prefer", "change": operation}).operations


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("a dog on the sofa", []),
        ("a dog on the sofa", [MARBLE_TABLE]),
        ("a dog on the sofa", [{"op": "add", "kind": "rug"}]),
        ("a dog on the sofa", [{"op": "move", "object": "sofa", "place": {"relation": "near", "anchor": "door"}}]),
        ("remove the dog", [{"op": "remove", "object": "dog"}]),
    ],
)
def test_furniture_that_the_text_or_the_room_lacks_is_dropped(merged, text, model):
    assert merged(text, model) == Edit(unsupported=(text,))


def test_the_built_in_operations_stay_whatever_the_model_says(merged):
    wrong = [NO_SOFA, {"op": "set", "object": "three seater", "looks": ["red"]}]
    edit = merged("a blue sofa, remove the red cat", wrong, read=[BLUE_SOFA], left=["remove the red cat"])
    assert edit == Edit(operations=edit_of(BLUE_SOFA).operations, unsupported=["remove the red cat"])


def test_each_phrase_is_settled_on_its_own(merged):
    left = ["marble for the coffee table", "a sea view"]
    edit = merged(" and ".join(left), [MARBLE_TABLE], left=left)
    assert edit == Edit(operations=edit_of(MARBLE_TABLE).operations, unsupported=["a sea view"])


def test_a_phrase_about_two_objects_is_never_settled_since_they_may_be_swapped(merged):
    text = "marble sofa and blue coffee table"
    assert merged(text, [MARBLE_TABLE, BLUE_SOFA]).unsupported == (text,)


def test_it_means_the_focus(merged):
    assert merged("blue it shall be", [BLUE_SOFA], focus=Subject(kind="sofa")) == edit_of(BLUE_SOFA)
    assert merged("blue it shall be", [BLUE_SOFA]).operations == ()


def test_no_misreading_of_an_impossible_request_turns_up_a_match(test_data, real_library):
    for case in map(json.loads, (test_data / "edits/magicbrush_unsupported.jsonl").read_text().splitlines()):
        text, room = case["text"], real_library[case["room"]]
        builtin = parse_edit(text, room)
        if not builtin.unsupported:
            continue
        words = sorted({*words_of(text), *kinds_named(text, default_vocabulary())})
        misreadings = [{"op": op, "object": word} for op in ("remove", "keep") for word in words if word != "room"]
        misreadings += [{"op": "add", "kind": word} for word in words]
        misreadings += [{"op": "set", "object": word, "looks": [look]} for word in words for look in words]
        for misreading in misreadings:
            with suppress(ValueError):
                edit = ground(builtin, edit_of(misreading), text, room, default_vocabulary(), None).edit
                assert edit.unsupported or not real_library.search(edit, room).matches, (text, misreading)
