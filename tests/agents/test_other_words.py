"""The conversation's commands in a designer's other words, and remarks that must never become edits."""

import pytest

from tests.agents.scripts import BEDROOM, edits_of

DESK, BLUE, WHITE = "add a desk", "make the bed blue", "make the wardrobe white"


def after(conversation, said):
    return list(map(conversation.say, said.split("|")))[-1]


def ids(turn):
    return [match.room_id for match in turn.results]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("a blue bed|narrower|add a desk|keep the bed as it is", [DESK, "keep the bed"]),
        ("a blue bed|don't touch the bed", ["keep the bed"]),
        ("a blue bed|keep the bed", ["keep the bed", BLUE]),
        ("a blue bed|keep the bed but change the wardrobe to white", ["keep the bed", BLUE, WHITE]),
        ("a blue bed|keep the bed, and don't touch the wardrobe", ["keep the bed", "keep the wardrobe", BLUE]),
        ("no wardrobe|make it Nordic", ["make the whole room Nordic", "remove the wardrobe"]),
        ("a blue bed|add a desk|start again but keep the bed edit", [BLUE]),
        ("a blue bed|add a desk|undo everything except the desk", [DESK]),
        ("swap the bed for a single|add another|make them blue", ["swap the bed for 2 blue single beds"]),
        ("a leather bed|no, fabric", ["make the bed fabric"]),
        ("a blue bed|keep the bed and the wardrobe as they are", ["keep the bed", "keep the wardrobe"]),
        ("add a desk|leave the desk as it is", [DESK, "keep the desk"]),
        ("a white wardrobe|the wardrobe doesn't have to be white", []),
        ("add an oak desk|it needn't be oak", [DESK]),
        ("a blue leather bed|any colour", ["make the bed leather"]),
        ("a blue bed|or green", ["make the bed blue or green"]),
        ("add a stool|no, a bench", ["add a bench"]),
        ("swap the wardrobe for a desk|keep the wardrobe too", [DESK]),
        ("no wardrobe|actually keep it", []),
        ("no wardrobe|and the nightstands|put them both back", []),
        ("a wider blue bed|the wardrobe too|forget the bed", ["make the wardrobe blue", "make the wardrobe wider"]),
        ("a blue bed|add a desk|I changed my mind about the desk", [BLUE]),
        ("a blue bed|add a desk|undo the bed change", [DESK]),
        ("a blue bed|remove the wardrobe request", [BLUE]),
        ("a blue bed|add a desk|a white wardrobe|drop edits 1 and 2", [WHITE]),
        ("a blue bed|add a desk|get rid of the first edit", [DESK]),
        ("a blue bed|add a desk|only keep the bed edit", [BLUE]),
        ("a blue bed|add a desk|oops, undo that last bit", [BLUE]),
        ("a blue bed|add a desk|it looked better before|redo that change", [DESK, BLUE]),
        ("add a desk|what's the matter with number 3", [DESK]),
        ("add a desk|how come the third is lower?", [DESK]),
        ("add a desk|drop the second", [DESK]),
        ("add a desk|let's start from the top", []),
    ],
)
def test_the_edits_in_force_are_those_meant(begin, said, expected):
    turn = after(begin(), said)
    assert (edits_of(turn), turn.answer.edit.unsupported, turn.reference.id) == (expected, (), BEDROOM)


@pytest.mark.parametrize(
    ("before", "said", "asked"),
    [
        ("no wardrobe", "bigger", "no wardrobe"),
        ("add a rug|take the rug out", "make it leather", "no rug"),
        ("add a desk", "I like the bed in the third", "Could not use"),
    ],
)
def test_words_about_nothing_in_the_room_change_nothing_and_say_so(begin, before, said, asked):
    conversation = begin()
    earlier, turn = after(conversation, before), conversation.say(said)
    assert (turn.chips, turn.answer.edit.unsupported) == (earlier.chips, (said,)) and asked in turn.reply


def test_a_piece_that_a_brief_asks_about_can_be_called_it(begin):
    assert "make the bed leather" in edits_of(after(begin(None), "a bedroom|make the bed blue|make it leather"))


def test_a_piece_of_the_old_room_is_not_taken_for_the_new_rooms(begin):
    turn = after(begin(), "add a desk|use the second one but keep my wardrobe")
    assert turn.chips == () and "cannot be carried" in turn.reply


@pytest.mark.parametrize(
    "said",
    [
        "I'll have number two",
        "the client loves the second",
        "why not the second?|use it",
        "save the second|go with that one",
        "more|more|previous page|back a page|number 2",
        "got any others?|back to the first results|option two",
        "make the bed pink and use the second one",
    ],
)
def test_the_room_chosen_is_the_one_that_was_on_show(begin, said):
    conversation = begin()
    second = ids(conversation.say(DESK))[1]
    assert after(conversation, said).reference.id == second


@pytest.mark.parametrize(
    ("said", "places"),
    [
        ("keep the second one", [2]),
        ("add the first and third to the shortlist", [1, 3]),
        ("save them all|unsave the second", [1, 3, 4, 5]),
        ("tell me about the fourth|save it: calm", [4]),
    ],
)
def test_the_shortlist_takes_other_words(begin, said, places):
    conversation = begin()
    shown = ids(conversation.say(DESK))
    assert [each.room.id for each in after(conversation, said).shortlist] == [shown[place - 1] for place in places]
