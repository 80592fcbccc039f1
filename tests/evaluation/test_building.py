import json
import math
import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cr_refiner.edits.operations import Edit
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.building import builder
from cr_refiner.evaluation.building.builder import build_benchmark
from cr_refiner.evaluation.building.truth import GroundTruth
from cr_refiner.evaluation.building.validation import Checks, check_leaks, check_reading, check_rooms, leaks
from cr_refiner.evaluation.queries import AXES, REGISTERS, Change, Operator, Query
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.embeddings import WordEmbeddings
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.vocabulary import default_vocabulary

WORDS = WordEmbeddings()


def bedroom(name, x=1.6, style="Modern", more=()):
    """A bed that faces +z, with a wardrobe at `x`."""
    bed = RoomObject("King-size Bed", position=(0, 0.5, 0), size=(1.8, 1, 2), yaw=0)
    wardrobe = RoomObject("Wardrobe", style, position=(x, 1, 0), size=(0.8, 2, 0.6), yaw=0)
    return Room(name, "Bedroom", objects=(bed, wardrobe, *map(RoomObject, more)))


def truth_of(*rooms):
    return GroundTruth(RoomLibrary.from_rooms(rooms), rooms)


def test_every_axis_frame_register_and_kind_of_geometric_edit_is_mined(stored):
    answerable = [query for query in stored.queries if query.positives]
    assert {query.axis for query in answerable} == set(AXES)
    assert {query.operator.frame for query in answerable} == {None, "anchor", "world"}
    assert {query.operator.variant for query in answerable if query.axis == "GEO"} == {"swap", "resize"}
    assert {query.register for query in answerable} == set(REGISTERS)
    assert all(len(set(query.sentences.values())) == 3 for query in stored.queries)
    assert 0.15 < 1 - len(answerable) / len(stored.queries) < 0.3


def test_each_split_has_its_share_of_each_axis(stored):
    everything = Counter((query.axis, bool(query.positives)) for query in stored.queries)
    for split, share in (("train", 0.578), ("validation", 0.095), ("test", 0.327)):
        found = Counter((query.axis, bool(query.positives)) for query in stored.select(split))
        assert all(abs(found[stratum] - share * count) < 2 for stratum, count in everything.items())


def test_the_positives_of_a_restyle_have_that_style_by_their_own_labels(stored):
    vocabulary, checked = stored.library.vocabulary, 0
    for query in (query for query in stored.queries if query.axis == "STY"):
        (change,) = query.operator.changes
        for room in map(stored.library.__getitem__, query.positives):
            things = [
                t for t in room.objects if vocabulary.kinds.is_a(vocabulary.kinds.resolve(t.category), change.kind)
            ]
            styles = [vocabulary.styles.resolve(thing.style) for thing in things if thing.style]
            assert all(vocabulary.styles.is_a(style, change.new) for style in styles)
            checked += len(styles)
    assert checked > 50


def test_distractors_are_the_twenty_nearest_captions_that_are_no_positive(stored):
    library, types = stored.library, stored.library.vocabulary.room_types
    vectors = dict(zip(library, np.array(WORDS.embed_documents(list(map(caption, library.rooms())))), strict=True))
    family = {room.id: types.root(types.resolve(room.type)) for room in library.rooms()}
    for query in stored.queries[::10]:
        others = [r for r in family if family[r] == family[query.room] and r not in (query.room, *query.positives)]
        nearness = {room: vectors[room] @ vectors[query.room] for room in others}
        distractors = set(query.hard_subset) - set(query.positives)
        assert sorted(map(nearness.get, distractors)) == pytest.approx(sorted(nearness.values())[-20:], abs=1e-5)
        assert len(query.hard_subset) == 20 + min(20, len(query.positives))


def test_the_order_of_a_hard_subset_gives_nothing_away(stored):
    places = [
        place / (len(query.hard_subset) - 1)
        for query in stored.queries
        for place, room in enumerate(query.hard_subset)
        if room in query.positives
    ]
    assert np.mean(places) == pytest.approx(0.5, abs=0.04)


def test_a_room_turned_about_changes_sides_in_the_world_frame_only():
    truth = truth_of(bedroom("source"), bedroom("left", -1.6), moved(bedroom("right, turned"), 180))
    to_the_left = (Change("direction", "wardrobe", "left", anchor="double bed"),)
    assert truth.meeting(Operator("source", to_the_left, "anchor")).tolist() == [1]
    assert truth.meeting(Operator("source", to_the_left, "world")).tolist() == [1, 2]


def test_overlap_is_the_share_of_furniture_that_pairs_up_by_kind():
    rooms = bedroom("a", more=["Nightstand"] * 2), bedroom("b", more=["Nightstand", "Desk", "Desk", "window", "rug"])
    assert truth_of(*rooms).overlap(rooms[0], np.arange(2)) == pytest.approx([1, 2 * 3 / (4 + 5)])


def test_an_edit_that_is_already_true_in_whole_or_part_fails_validation():
    room, checks = bedroom("source"), Checks()
    restyle, no_move = Change("style", "wardrobe", "Nordic"), Change("direction", "wardrobe", "right", anchor="bed")
    for changes, passes in (((restyle,), True), ((no_move,), False), ((restyle, no_move), False)):
        target = apply_edit(Operator("source", changes).edit(), room)
        assert check_rooms(room, target, default_vocabulary(), checks) == passes
    unedited = replace(target, pieces=apply_edit(Operator("source", (no_move,)).edit(), room).pieces)
    check_rooms(room, unedited, default_vocabulary(), checks)
    assert [(each.name[:2], each.passed, each.checked) for each in checks.layers()] == [("L3", 1, 4), ("L4", 3, 4)]


@pytest.mark.parametrize(
    ("axes", "last", "failing"),
    [("STY STY STY", "", []), ("GEO GEO GEO", "", ["L1"]), ("STY STY MAT", "", ["L2"]), ("STY STY STY", "x=2", ["L5"])],
)
def test_each_check_on_the_sentences_can_fail_alone(axes, last, failing):
    sentences, checks = dict(zip(REGISTERS, ("", "", last), strict=True)), Checks()
    query = Query("q", Operator("a/b", (Change("style", "bed", "Nordic"),)), None, (), sentences)
    read = dict(zip(REGISTERS, axes.split(), strict=True))
    assert (check_reading(query, read, checks) & check_leaks(query, checks)) == (not failing)
    assert [each.name[:2] for each in checks.layers() if not each.passed] == failing


def test_a_template_that_our_parser_misreads_is_counted_and_kept(demo_library, monkeypatch):
    whole = build_benchmark(demo_library, queries=40, embeddings=WORDS)
    monkeypatch.setattr("cr_refiner.evaluation.asking.parse_edit", lambda *_: Edit())
    misread = build_benchmark(demo_library, queries=40, embeddings=WORDS)
    assert misread.queries == whole.queries
    assert misread.manifest.layers[0].passed == 0


def test_ids_and_coordinates_leak_and_measurements_do_not():
    leaky = ("use 3f2a9c1e-77b0-4c1d-9a55-0d1e2f3a4b5c", "at (1.2, -0.4)", "as in flat-7/bedroom")
    assert all(leaks(sentence, "flat-7/bedroom") for sentence in leaky)
    assert not leaks("a 1.8 m bed for the bedroom, deadbeef red", "bedroom")


def test_the_seed_alone_decides_the_queries(demo_library):
    first, again, other = (build_benchmark(demo_library, queries=40, seed=s, embeddings=WORDS) for s in (1, 1, 2))
    assert first.queries == again.queries != other.queries


def test_an_interrupted_build_resumes_without_mining_again(demo_library, tmp_path, monkeypatch):
    def interrupt(step, done, total):
        if step == "Reading the sentences":
            raise KeyboardInterrupt

    whole = build_benchmark(demo_library, queries=40, embeddings=WORDS)
    with pytest.raises(KeyboardInterrupt):
        build_benchmark(demo_library, tmp_path / "b", queries=40, embeddings=WORDS, on_progress=interrupt)
    with pytest.raises(InputError, match="no finished benchmark"):
        Benchmark.open(tmp_path / "b")
    monkeypatch.delattr(builder, "sample_queries")
    assert build_benchmark(demo_library, tmp_path / "b", queries=40, embeddings=WORDS).queries == whole.queries
    assert sorted(file.name for file in (tmp_path / "b").iterdir()) == ["benchmark.json", "qrels", "queries.jsonl"]


def test_edits_that_only_unlike_rooms_meet_are_dropped_unless_asked_for(demo_library):
    def met_by_some_room(keep):
        built = build_benchmark(demo_library, queries=60, comparable=0.9, unlike_is_zero_target=keep, embeddings=WORDS)
        zero = (query for query in built.select(frame="anchor") if not query.positives)
        return any(len(demo_library.matching(query.operator.edit(), query.room)) for query in zero)

    assert (met_by_some_room(False), met_by_some_room(True)) == (False, True)


def test_a_build_replaces_neither_another_benchmark_nor_other_files(stored, stored_folder, tmp_path):
    (tmp_path / "queries.jsonl").write_text("mine")
    for folder, message in ((stored_folder, "other rooms or settings"), (tmp_path, "in use")):
        with pytest.raises(InputError, match=message):
            build_benchmark(stored.library, folder, queries=40, embeddings=WORDS)
    assert (tmp_path / "queries.jsonl").read_text() == "mine"
    assert Benchmark.open(stored_folder).queries == stored.queries


@pytest.mark.parametrize("options", [{"queries": 3}, {"queries": 10**9}, {"comparable": 2}, {"comparable": math.nan}])
def test_a_setting_out_of_range_is_named(demo_library, options):
    with pytest.raises(InputError, match=f"^{next(iter(options))}: "):
        build_benchmark(demo_library, embeddings=WORDS, **options)


@pytest.mark.parametrize("count", [1, 12])
def test_too_small_a_library_is_told_what_it_needs(demo_library, count):
    small = RoomLibrary.from_rooms(map(demo_library.room_at, range(count)))
    with pytest.raises(InputError, match="well over 20 rooms of one type"):
        build_benchmark(small, queries=40, embeddings=WORDS)


def test_rooms_with_only_categories_still_give_swaps(demo_library):
    bare = (Room(room.id, objects=tuple(RoomObject(t.category) for t in room.objects)) for room in demo_library.rooms())
    built = build_benchmark(RoomLibrary.from_rooms(bare), queries=100, embeddings=WORDS)
    assert {query.operator.variant for query in built.queries} == {"swap"}


@pytest.fixture
def copied(stored, stored_folder, tmp_path):
    return shutil.copytree(stored_folder, tmp_path / "copy")


def test_a_newer_format_is_refused(stored, copied):
    (copied / "benchmark.json").write_text(json.dumps({"version": 2, "shape": "unknown"}))
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        Benchmark.open(copied, stored.library)


def test_a_library_that_has_changed_is_refused(stored, stored_folder):
    rooms = list(stored.library.rooms())
    assert Benchmark.open(stored_folder, RoomLibrary.from_rooms(reversed(rooms))).queries == stored.queries
    with pytest.raises(InputError, match="other rooms"):
        Benchmark.open(stored_folder, RoomLibrary.from_rooms([moved(rooms[0], 90), *rooms[1:]]))


def test_a_damaged_query_is_refused_in_words(stored, copied):
    line = (copied / "queries.jsonl").read_bytes().splitlines()[0]

    @given(st.integers(0, len(line)), st.integers(0, 30), st.binary(max_size=3))
    def opens_or_explains(at, cut, junk):
        (copied / "queries.jsonl").write_bytes(line[:at] + junk + line[at + cut :])
        try:
            (query,) = Benchmark.open(copied, stored.library).queries
        except InputError as error:
            assert "queries.jsonl" in str(error)
        else:
            assert query.text
            assert all(room in stored.library for room in (query.room, *query.hard_subset))

    opens_or_explains()
