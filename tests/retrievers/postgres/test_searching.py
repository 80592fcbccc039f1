import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from benchmarks import edits
from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.postgres import PostgresLibrary
from cr_refiner.rooms.room import Room
from cr_refiner.tools.searchable import SearchableLibrary
from tests.furniture import BED, LEFT, RIGHT, WARDROBE, bedroom, random_edit, random_room, thing

MINE = "demo/bedroom-1"


def account(answer):
    return answer.total, answer.blockers, answer.notes, len(answer.matches), len(answer.near_misses)


def loaded(url, rooms, **options):
    exact = RoomLibrary.from_rooms(rooms)
    PostgresLibrary.load(exact, url).close()
    return exact, PostgresLibrary.open(url, **options)


def test_with_room_for_every_match_the_whole_answer_is_that_of_exact_search(url):
    rng = random.Random(0)
    types = ["Bedroom", "MasterBedroom", "LivingRoom", None, "Room 12"]
    rooms = [replace(random_room(rng, f"r{rng.random()}"), type=rng.choice(types)) for _ in range(120)]
    exact, library = loaded(url, [room for room in rooms if room.objects])
    with library:
        for _ in range(80):
            edit, room = random_edit(rng), rng.choice([*rooms[:20], None, bedroom()])
            assert library.search(edit, room, 4) == exact.search(edit, room, 4)


def test_the_shortest_shortlist_changes_no_verdict_count_or_note(demo_url, demo_library):
    cases = edits.cases(demo_library, [*edits.EVERYDAY, *edits.HARDEST.values()], 22)
    cases += [(text, MINE) for text in ("remove the sofa", "remove the piano", "turn it into a bathroom")]
    cases += [(text, MINE) for text in ("add a plant near the piano", "a pink bed with a view of the sea", "xyzzy")]
    cases += [("a bedroom with a desk and three pianos", None), ("a living room with a leather sofa", None)]
    with PostgresLibrary.open(demo_url, shortlist=0) as library:
        for text, room in cases:
            found, expected = library.search(text, room, 1), demo_library.search(text, room, 1)
            assert account(found) == account(expected), text
            assert all(match.meets_requirements for match in found.matches)


def test_the_one_match_is_found_though_it_is_the_least_like_the_reference(url):
    alike = [bedroom(f"r{n}", BED, LEFT, replace(RIGHT, size=(0.3 + n / 100, 0.5, 0.4)), WARDROBE) for n in range(60)]
    odd = bedroom("odd", thing("Single bed", 2, 2), thing("Wardrobe", 2, 0.8), *[thing("Desk", 4, 3)] * 6)
    _, library = loaded(url, [*alike, odd], shortlist=0)
    with library:
        answer = library.search("put the wardrobe behind the bed", bedroom(), 1)
    assert ([match.room_id for match in answer.matches], answer.total) == (["odd"], 1)


def test_copies_do_not_crowd_out_other_rooms(url):
    rooms = [*(bedroom(f"copy-{n:02}") for n in range(70)), bedroom("other", BED, WARDROBE)]
    exact, library = loaded(url, rooms, shortlist=0)
    with library:
        for text in ("a grey bed", "a pink bed"):
            answer = library.search(text, bedroom(), 2)
            assert [match.room_id for match in answer.matches or answer.near_misses] == ["copy-00", "other"]
            assert answer == exact.search(text, bedroom(), 2)


def test_it_says_what_the_library_lacks_and_not_what_a_shortlist_does(url):
    bare = [Room(f"r{n}", "Bedroom", None, (thing("bed", size=None),) * (1 + n)) for n in range(12)]
    texts = ("a pink bed", "put the bed in the corner", "a wider bed", "under 5 square metres")
    for rooms in (bare, [*bare, bedroom("rich", room_type="Kitchen")]):
        exact, library = loaded(url, rooms, shortlist=0)
        with library:
            for text in texts:
                notes = library.search(text, bedroom(), 1).notes
                assert notes == exact.search(text, bedroom(), 1).notes
                assert any("No room in this library" in note for note in notes) == (rooms is bare)


def test_it_finds_the_exact_top_ten_of_real_rooms(url, real_library):
    PostgresLibrary.load(real_library, url).close()
    found = wanted = 0
    with PostgresLibrary.open(url, shortlist=50) as library:
        for text, room in edits.cases(real_library, edits.EVERYDAY, 36):
            ours, truth = library.search(text, room, 10), real_library.search(text, room, 10)
            assert account(ours) == account(truth), text
            found += len({match.room_id for match in ours.matches} & {match.room_id for match in truth.matches})
            wanted += len(truth.matches)
    assert found >= 0.95 * wanted > 0


def test_any_text_stays_text(url):
    odd = ["'); DROP TABLE cr_refiner.rooms; --", "100% %s %(v0)s", "nul\0here", "\\x00\t{a,b}", "部屋" * 500]
    rooms = [bedroom(text, BED, thing(text, 1, 1, color=text, description=text), room_type=text) for text in odd]
    exact, library = loaded(url, rooms)
    with library:
        assert library.room_types() == exact.room_types()
        for room in rooms:
            assert library[room.id] == room
            assert library.browse(room.type, 0, 5) == [room]
            assert library.search("keep everything but add a desk", room) == exact.search(
                "keep everything but add a desk", room
            )
        assert "\ud800" not in library


def test_it_serves_the_gallery_the_tools_and_langchain(demo, demo_library):
    assert isinstance(demo, SearchableLibrary)
    assert (len(demo), demo.room_types()) == (600, demo_library.room_types())
    rows = demo_library.rows_of_type("bedroom")[3:8].tolist()
    assert demo.browse("Bedroom", 3, 5) == list(map(demo_library.room_at, rows))
    assert demo.browse(None, 598, 5) == [demo_library.room_at(598), demo_library.room_at(599)]
    assert demo.browse("cellar", 0, 5) == demo.browse(None, 10**30, 5) == []
    assert demo.compare("demo/living-room-2", "no bed", MINE) == demo_library.compare(
        "demo/living-room-2", "no bed", MINE
    )
    ours, theirs = (EditRetriever(library=each).invoke("a single bed", room=MINE) for each in (demo, demo_library))
    assert ours == theirs != []


def test_more_threads_than_connections_get_their_own_answers(demo, demo_library):
    texts = [f"a {color} bed" for color in ("white", "grey", "blue", "brown")] * 3
    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(lambda text: demo.search(text, MINE), texts))
    assert answers == [demo_library.search(text, MINE) for text in texts]


def test_bad_input_is_refused_clearly(demo):
    assert MINE in demo and "nowhere" not in demo and 7 not in demo
    with pytest.raises(UnknownRoomError, match="did you mean demo/bedroom-1"):
        demo.search("a single bed", "demo/bedrom-1")
    for k in (0, True, 10_001):
        with pytest.raises(InputError, match="k is how many"):
            demo.search("a single bed", MINE, k)
    with pytest.raises(InputError, match="offset"):
        demo.browse(None, -1, 5)


def test_a_room_that_grants_a_wish_is_not_crowded_out_by_nearer_ones(url):
    pale = [replace(each, color="white") for each in (BED, LEFT, RIGHT, WARDROBE)]
    alike = [bedroom(f"r{n}", *pale[:3], replace(pale[3], size=(2.2 + n / 100, 2.2, 0.6))) for n in range(20)]
    dark = bedroom("dark", *(replace(each, color="navy") for each in pale))
    exact, library = loaded(url, [*alike, dark], shortlist=0)
    with library:
        for each in (exact, library):
            assert each.search("make it darker", bedroom("mine", *pale), 1).matches[0].room_id == "dark"


def test_a_brief_does_not_mind_what_else_a_room_holds(url):
    sparse = [bedroom(f"r{n}", BED, LEFT, thing("Desk", 4, 1 + n / 10)) for n in range(20)]
    full = bedroom("full", BED, LEFT, RIGHT, WARDROBE, thing("Desk", 4, 3), *[thing("armchair", 3, 3)] * 20)
    exact, library = loaded(url, [*sparse, full], shortlist=0)
    with library:
        for each in (exact, library):
            assert each.search("a bedroom with a desk", None, 1).matches[0].room_id == "full"
