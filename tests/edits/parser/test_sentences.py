"""Whole sentences, read against small rooms and against real ones."""

import json
from pathlib import Path

import pytest

from cr_refiner.edits.parser import parse_edit
from tests.edits.parser.gold import labelled_claims, parsed_claims
from tests.edits.parser.notation import ROOMS, SENTENCES, cases, written

ROUNDS = sorted((Path(__file__).parents[2] / "data/rounds").glob("*.jsonl"))
EDITS = [
    "make the sofa blue", "remove the plant", "add a bookcase", "the sideboard is too wide",
    "swap the TV stand for a piano", "six dining chairs", "put the footstool behind the sofa", "make everything Nordic",
]  # fmt: skip


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def misread(path, rooms):
    lines = ((line, rooms[line["room"]]) for line in read_lines(path))
    return [
        line["text"]
        for line, room in lines
        if parsed_claims(parse_edit(line["text"], room), room) != labelled_claims(line["ops"], room)
    ]


@pytest.mark.parametrize("path", sorted(SENTENCES.glob("*.txt")), ids=lambda path: path.stem)
def test_each_sentence_means_what_is_written_beside_it(path):
    meant = {(room, text): meaning for room, text, meaning in cases(path)}
    assert meant
    assert {(room, text): written(parse_edit(text, ROOMS[room])) for room, text in meant} == meant


@pytest.mark.parametrize("edit", EDITS)
def test_chatter_before_or_after_an_edit_changes_nothing(edit):
    room = ROOMS["living"]
    meaning = written(parse_edit(edit, room))
    texts = []
    for chatter in Path(__file__).with_name("chatter.txt").read_text(encoding="utf-8").splitlines()[1:]:
        texts += [f"{edit}. {chatter}", f"{chatter} {edit}"] if chatter[0].isupper() else [f"{edit}, {chatter}"]
    assert [text for text in texts if written(parse_edit(text, room)) != meaning] == []


@pytest.mark.parametrize("path", ROUNDS, ids=lambda path: path.stem)
def test_model_written_sentences_are_read_as_labelled(path, real_rooms):
    known_misses = Path(__file__).with_name("known_misses.txt").read_text(encoding="utf-8").splitlines()
    assert set(misread(path, real_rooms)) <= set(known_misses)


@pytest.mark.parametrize("name", ["dev", "magicbrush"])
def test_the_sample_edits_are_read_as_labelled(name, test_data, real_rooms):
    assert misread(test_data / f"edits/{name}.jsonl", real_rooms) == []


def test_people_animals_and_views_are_declined_by_name(test_data, real_rooms):
    lines = read_lines(test_data / "edits/magicbrush_unsupported.jsonl")
    unused = {line["text"]: parse_edit(line["text"], real_rooms[line["room"]]).unsupported for line in lines}
    assert [text for text, words in unused.items() if not words or words[0] not in text] == []
