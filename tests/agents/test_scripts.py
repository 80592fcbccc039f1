import pytest

from tests.agents.scripts import SCRIPTS, edits_of


@pytest.mark.parametrize("name", SCRIPTS)
def test_after_each_turn_the_expected_edits_are_in_force(begin, name):
    room, turns = SCRIPTS[name]
    conversation = begin(room)
    for said, *expected in turns:
        turn = conversation.say(said)
        assert edits_of(turn) == sorted(expected), said
        assert bool(turn.answer.edit.unsupported) == ("giraffe" in said), said
        assert conversation.current().answer == turn.answer
