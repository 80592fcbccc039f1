import json
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from cr_refiner.errors import CRRefinerError, InputError, LibraryError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers import structure
from cr_refiner.retrievers.postgres import PostgresLibrary
from cr_refiner.rooms.vocabulary import vocabulary_with
from tests.furniture import BED, LEFT, bedroom, thing


def library_of(name, count):
    return RoomLibrary.from_rooms(bedroom(f"{name}{n}", BED, *[LEFT] * n) for n in range(count))


def execute(url, statement):
    with psycopg.connect(url) as connection:
        return connection.execute(statement).rowcount


def test_a_reader_sees_one_library_or_the_other_while_loads_take_turns(url):
    sources, done, seen = [library_of("a", 3), library_of("b", 5)], threading.Event(), set()

    def read():
        while not done.is_set():
            answer = library.search("a grey bed", bedroom(), 9)
            seen.add(("".join(match.room_id[0] for match in answer.matches), answer.total))

    with PostgresLibrary.load(sources[0], url) as library, ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(read) for _ in range(2)]
        try:
            list(threads.map(lambda source: PostgresLibrary.load(source, url).close(), sources * 3))
            PostgresLibrary.load(sources[1], url).close()
        finally:
            done.set()
        assert [reader.result() for reader in readers] == [None, None]
        assert len(library) == 5
    assert seen and seen <= {("aaa", 3), ("bbbbb", 5)}


def test_a_load_that_is_interrupted_changes_nothing(url):
    def interrupt(done, total):
        assert len(library) == 3
        raise KeyboardInterrupt

    with PostgresLibrary.load(library_of("a", 3), url) as library:
        with pytest.raises(KeyboardInterrupt):
            PostgresLibrary.load(library_of("b", 5), url, on_progress=interrupt)
        assert [room.id for room in library.browse(None, 0, 9)] == ["a0", "a1", "a2"]
    assert execute(url, "SELECT FROM pg_namespace WHERE nspname = 'cr_refiner_loading'") == 0


def test_a_load_drops_nothing_of_anyone_elses(url):
    execute(url, "CREATE SCHEMA cr_refiner; CREATE TABLE cr_refiner.rooms AS SELECT 1 AS theirs")
    with pytest.raises(LibraryError, match=r"already exists.*nothing was changed"):
        PostgresLibrary.load(library_of("a", 3), url)
    execute(url, "ALTER TABLE cr_refiner.rooms RENAME TO bookings")
    for _ in range(2):
        PostgresLibrary.load(library_of("a", 3), url).close()
    execute(url, "CREATE VIEW report AS SELECT area FROM cr_refiner.rooms")
    with pytest.raises(LibraryError, match="depend on it"):
        PostgresLibrary.load(library_of("b", 5), url)
    assert (execute(url, "SELECT theirs FROM cr_refiner.bookings"), execute(url, "SELECT FROM report")) == (1, 3)


def test_the_vocabulary_goes_with_the_rooms(url):
    vocabulary = vocabulary_with(('[kinds.zabuton]\nnames = ["sitting pad"]',))
    rooms = [bedroom("plain"), bedroom("padded", BED, thing("zabuton", 1, 3))]
    PostgresLibrary.load(RoomLibrary.from_rooms(rooms, vocabulary), url).close()
    with PostgresLibrary.open(url) as library:
        assert [match.room_id for match in library.search("add a sitting pad", "plain").matches] == ["padded"]


@pytest.mark.parametrize("rooms", [[], [bedroom("only")]])
def test_a_library_with_nothing_else_to_find_says_so(url, rooms):
    exact = RoomLibrary.from_rooms(rooms)
    with PostgresLibrary.load(exact, url) as library:
        assert library.search("a pink bed", bedroom("only")) == exact.search("a pink bed", bedroom("only"))


def test_a_missing_stale_damaged_or_newer_library_is_refused(url, monkeypatch):
    with pytest.raises(LibraryError, match="no library in it; load one"):
        PostgresLibrary.open(url)
    with PostgresLibrary.load(library_of("a", 3), url) as library:
        monkeypatch.setattr(structure, "VERSION", structure.VERSION + 1)
        with pytest.raises(LibraryError, match="another release; load it again"):
            library.search("a grey bed")
        execute(url, "UPDATE cr_refiner.library SET manifest = 'x'")
        with pytest.raises(LibraryError, match="damaged"):
            len(library)
    execute(url, "UPDATE cr_refiner.library SET version = 99")
    for use in (PostgresLibrary.open, lambda url: PostgresLibrary.load(library_of("b", 5), url)):
        with pytest.raises(LibraryError, match=r"version 99.*upgrade"):
            use(url)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://postgres:hunter2@{}/postgres",
        "postgresql://{}/postgres?user=postgres&password=hunter2",
        "postgresql://postgres:hunter2@{}/postgres?colour=blue",
        "postgresql://postgres:a@hunter2@{}/postgres",
        "postgresql://postgres:hunter2/a@{}/postgres",
        "postgresql://postgres:1/hunter2@{}/postgres",
        "postgresql://postgres:hunter2%zz@{}/postgres",
        "postgresql://postgres:hunter2%ff@{}/postgres",
        "mysql://postgres:hunter2@{}/postgres",
    ],
)
def test_no_error_shows_the_password(demo_url, form):
    with pytest.raises(CRRefinerError, match=r"password authentication failed|write the database as") as caught:
        PostgresLibrary.open(form.format(urlsplit(demo_url).netloc.partition("@")[2]))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_an_empty_url_names_no_database():
    with pytest.raises(InputError, match="postgresql://"):
        PostgresLibrary.open("")


def test_the_commands_load_and_search(url, demo_library, monkeypatch):
    def run(*arguments):
        command = [sys.executable, "-m", "cr_refiner", "postgres", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert run("load", "--index", demo_library.path, "--database", url) == "Loaded 600 rooms.\n"
    monkeypatch.setenv("CR_REFINER_DATABASE_URL", url)
    printed = json.loads(run("search", "a single bed instead", "--room", "demo/bedroom-1", "--json"))
    expected = demo_library.search("a single bed instead", "demo/bedroom-1")
    assert [match["room_id"] for match in printed["matches"]] == [match.room_id for match in expected.matches] != []
