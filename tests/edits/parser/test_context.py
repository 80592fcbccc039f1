"""What the parser takes from the focus, the reference and the vocabulary, and what it says about its doubts."""

import pytest
from msgspec.structs import replace

from cr_refiner.edits.operations import Subject
from cr_refiner.edits.parser import parse_edit
from cr_refiner.rooms.room import RoomObject
from cr_refiner.rooms.vocabulary import vocabulary_with
from tests.edits.parser.notation import ROOMS, written

BEDROOM, LIVING = ROOMS["bedroom"], ROOMS["living"]


@pytest.mark.parametrize(
    ("focus", "text", "meaning"),
    [
        (Subject(kind="bed"), "actually blue", "set bed blue"),
        (Subject(kind="bed"), "make it velvet", "set bed velvet"),
        (Subject(kind="bed"), "smaller still", "resize bed smaller"),
        (Subject(kind="bed"), "a little wider", "resize bed wider"),
        (Subject(kind="bed"), "too big", "resize bed smaller"),
        (Subject(kind="bed"), "not grey", "avoid bed grey"),
        (Subject(kind="bed"), "no, fabric", "set bed fabric"),
        (Subject(kind="bed"), "nothing black", "avoid room black"),
        (Subject(kind="wardrobe"), "narrower than the bed", "limit wardrobe width <=2"),
        (Subject(kind="bed"), "Nordic with a lamp", "keep pendant lamp; set bed Nordic"),
        (Subject(kind="bed"), "Nordic with a desk", "add desk; set bed Nordic"),
        (Subject(kind="bed"), "darker", "mood bed darker"),
        (Subject(kind="bed"), "ideally in oak", "~set bed oak"),
        (Subject(kind="bed"), "and a white wardrobe", "set wardrobe white"),
        (Subject(kind="wardrobe"), "at least 2.5 m wide", "limit wardrobe width >=2.5"),
        (Subject(kind="wardrobe"), "get rid of it", "remove wardrobe"),
        (Subject(kind="wardrobe"), "a bookcase instead", "replace wardrobe > bookcase"),
        (Subject(kind="wardrobe"), "turn it into a desk", "replace wardrobe > desk"),
        (Subject(kind="wardrobe"), "put it by the window", "move wardrobe near window"),
        (Subject(kind="wardrobe"), "add another", "add wardrobe"),
        (Subject(kind="wardrobe"), "a different one", "replace wardrobe > wardrobe"),
        (Subject(kind="wardrobe"), "compare the first two", "?"),
        (Subject(kind="nightstand", pick="left"), "and the other one white", "set nightstand(right) white"),
        (Subject(kind="nightstand", count=1), "make both oak", "set nightstand oak"),
        (Subject(kind="nightstand", count=2), "just one", "count nightstand 1"),
    ],
)
def test_a_pronoun_or_a_fragment_is_about_the_focus(focus, text, meaning):
    assert written(parse_edit(text, BEDROOM, focus=focus)) == meaning


def test_the_chair_is_the_kind_that_the_room_has():
    assert written(parse_edit("remove the chair", BEDROOM)) == "remove lounge chair"
    assert written(parse_edit("remove the chairs", LIVING)) == "remove dining chair"


def test_the_same_words_remove_what_is_there_and_ask_for_what_is_not():
    assert written(parse_edit("I wish I could live without a plant", LIVING)) == "remove plant"
    assert written(parse_edit("It feels so empty without a plant", BEDROOM)) == "add plant"


def test_an_ambiguous_noun_gets_a_question_naming_both_readings():
    (question,) = parse_edit("make the table black", LIVING).questions
    assert "dining table" in question
    assert "coffee table" in question
    assert parse_edit("make the marble table black", LIVING).questions == ()


def test_a_guess_is_put_as_a_question():
    edit = parse_edit("not that sofa", LIVING)
    assert written(edit) == "replace sofa > sofa"
    assert edit.questions[0].startswith("Did you mean")


def test_an_epithet_that_is_not_required_is_asked_about():
    edit = parse_edit("add a sentient bookcase", LIVING)
    assert written(edit) == "add bookcase"
    assert "sentient" in edit.questions[0]


def test_a_look_with_no_piece_asks_which():
    edit = parse_edit("in leather", LIVING)
    assert (edit.operations, edit.unsupported) == ((), ("in leather",))
    assert edit.questions[0].startswith("Which piece")


def test_unsupported_words_are_quoted_as_typed():
    assert parse_edit("Blue sofa and put a CAT on it", LIVING).unsupported == ("put a CAT on it",)
    assert parse_edit("  What a day, eh!  ", LIVING).unsupported == ("What a day, eh!",)


def test_a_category_outside_the_vocabulary_can_be_edited():
    room = replace(BEDROOM, objects=(*BEDROOM.objects, RoomObject("Tatami_Platforms"), RoomObject("kotatsu")))
    assert written(parse_edit("make the kotatsu red", room)) == "set kotatsu red"
    assert written(parse_edit("lose the tatami platform", room)) == "remove tatami platform"


def test_names_from_the_users_vocabulary_are_read_and_spell_checked():
    vocabulary = vocabulary_with(('[kinds]\n"wardrobe" = { names = ["kleiderkasten"] }\n[colors]\n"puce" = {}',))
    assert written(parse_edit("kleidrkasten in puce", BEDROOM, vocabulary)) == "set wardrobe puce"


def test_both_tables_are_two_even_where_one_is_the_likelier():
    kinds = ("Coffee Table", "Corner/Side Table")
    room = replace(LIVING, objects=tuple(map(RoomObject, kinds)))
    assert written(parse_edit("remove both tables", room)) == "remove table"


def test_an_order_not_to_replace_it_keeps_the_focus():
    assert written(parse_edit("don't replace it", BEDROOM, focus=Subject(kind="bed"))) == "keep bed"
