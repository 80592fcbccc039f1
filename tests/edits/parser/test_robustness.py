"""Typos, odd text and long text."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cr_refiner.edits.operations import MAX_EDIT_LENGTH, MAX_OPERATIONS, Edit, Subject
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.parser.lexicon import expand, lexicon_of, table
from cr_refiner.errors import InputError
from cr_refiner.rooms.vocabulary import default_vocabulary
from tests.edits.parser.notation import ROOMS, SENTENCES, cases, written

LEXICON = lexicon_of(default_vocabulary())
WORDS = sorted({word for path in SENTENCES.glob("*.txt") for _, text, _ in cases(path) for word in text.split()})
ODDITIES = ["0", "0m", "1e9", "9" * 400, "0%", "900%", "-3", "'s", "'", "->", "+", "x", "\x00", "\ud800", "ß", "İ", "٣"]
rooms = st.sampled_from(list(ROOMS.values()))
focuses = st.sampled_from([None, Subject(), Subject(kind="bed"), Subject(kind="gong", count=1, pick="left")])


def assert_is_an_answer(text, room, focus):
    edit = parse_edit(text, room, focus=focus)
    assert edit.operations or edit.unsupported
    assert all(edit.unsupported)
    assert Edit.model_validate(edit.model_dump()) == edit


@settings(max_examples=150)
@given(st.text(min_size=1, max_size=MAX_EDIT_LENGTH).filter(str.strip), rooms, focuses)
def test_any_text_gets_an_answer(text, room, focus):
    assert_is_an_answer(text, room, focus)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS + ODDITIES * 20), min_size=1, max_size=25), rooms, focuses)
def test_any_jumble_of_real_words_gets_an_answer(words, room, focus):
    assert_is_an_answer(" ".join(words)[:MAX_EDIT_LENGTH], room, focus)


@pytest.mark.parametrize("text", ["", " \n", "a" * (MAX_EDIT_LENGTH + 1), None])
def test_what_is_no_edit_is_refused(text):
    with pytest.raises(InputError):
        parse_edit(text)


def calls_made(text):
    made = 0

    def count(frame, event, argument):
        nonlocal made
        made += 1

    parse_edit(text, ROOMS["living"])
    sys.setprofile(count)
    try:
        parse_edit(text, ROOMS["living"])
    finally:
        sys.setprofile(None)
    return made


@pytest.mark.parametrize(
    "piece",
    [
        "make the sofa blue, ", "sofa ", "blue ", "the ", "2 m ", "wider ", "3 ", "near the sofa ", "it ", "not ",
        "no sofa, ", "add a desk and ", "the sofa and ", "a cat on ", "left ", "zxq ", "too big. ", "ideally, ",
    ],
)  # fmt: skip
def test_the_work_grows_in_step_with_the_length(piece):
    repeats = MAX_EDIT_LENGTH // len(piece) // 4
    assert calls_made(piece * 4 * repeats) < 5 * calls_made(piece * repeats)


def test_changes_past_the_limit_are_reported():
    edit = parse_edit(". ".join(f"add a z{first}{second}q" for first in "bcdfghjk" for second in "bcdfghjk"))
    assert len(edit.operations) == MAX_OPERATIONS
    assert edit.unsupported


@pytest.mark.parametrize("typo", ["wardobe", "wradrobe", "wardrobbe", "wardrove", "wordrobe", "wardrooooobe"])
def test_a_slip_of_one_letter_is_repaired(typo):
    assert written(parse_edit(f"remove the {typo}", ROOMS["bedroom"])) == "remove wardrobe"


@pytest.mark.parametrize("word", ["bead", "soda", "cable", "chain", "plank", "disk", "lamb", "stoop", "weather"])
def test_an_english_word_is_never_repaired(word):
    assert LEXICON.speller.read(word) == ((word, word),)


def test_an_entry_stands_for_each_of_its_forms():
    forms = ["swap", "swapped", "swapping", "trade"]
    assert set(expand("swap*/trade out?")) == {*forms, *(f"{form} out" for form in forms)}


def test_the_word_lists_name_only_kinds_of_the_vocabulary():
    kin, kinds = table("kin"), default_vocabulary().kinds
    named = {kind for tiers in kin["kin"].values() for tier in tiers for kind in tier}
    named |= {*kin["kin"], *kin["owners"].values(), *(kind for group in kin["alike"] for kind in group)}
    named |= {value for tag, value in LEXICON.phrases.values() if tag in ("kind", "need", "hint", "single")}
    assert named - set(kinds) == set()
