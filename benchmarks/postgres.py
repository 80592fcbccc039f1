"""Search through Postgres, held against exact search of the same rooms: what it misses, and what a room costs.

It needs CR_REFINER_TEST_DATABASE_URL (`eval "$(.ci/postgres)"`), and keeps a database of its own on that server.
"""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from benchmarks import corpora, edits
from benchmarks.harness import Row, seconds
from cr_refiner.errors import LibraryError
from cr_refiner.library.answer import Answer
from cr_refiner.library.library import RoomLibrary

SIZES = (100_000,)
K = 10
RARE_SHARE = 0.005
"""A requirement is rare if no more of the library meets it."""
RARE = [
    ("bed", "make the bed Japanese and add a marble desk"),
    ("sofa", "make the sofa green leather"),
    ("dining chair", "eleven dining chairs"),
    ("bed", "add a sofa behind the bed"),
    ("wardrobe", "the wardrobe must be at least 3.6 m wide"),
    ("coffee table", "a round glass coffee table in industrial style"),
    ("bed", "swap the bed for a bunk bed and add a desk"),
    ("armchair,sofa", "put the armchair behind the sofa"),
    ("bed", "add four nightstands"),
    ("sofa", "make the whole room Japanese"),
]
SPATIAL = [
    ("armchair,sofa", "put the armchair near the sofa"),
    ("wardrobe,bed", "move the wardrobe to the left of the bed"),
    ("wardrobe,bed", "move the wardrobe away from the bed"),
    ("TV stand,sofa", "the tv stand should face the sofa"),
    ("nightstand,bed", "a nightstand on either side of the bed"),
]
WISHES = [
    ("bed", "make it darker"),
    ("sofa", "make it brighter"),
    ("bed", "ideally a pink leather bed"),
    ("sofa", "a green sofa if possible"),
    ("bed", "make the room warmer"),
]
BRIEFS = [
    "a bedroom with a single bed and a desk",
    "a living room with a leather sofa and two armchairs",
    "a Japanese bedroom",
    "a dining room with six chairs and a round table",
    "a cosy living room",
    "a marble coffee table",
    "a bedroom with a white wardrobe over 2 m wide",
    "a dark study with a bookcase",
    "a kids room with a desk",
    "a bright bedroom with an armchair",
]


def run(size: int) -> Iterator[Row]:
    if not (server := os.environ.get("CR_REFINER_TEST_DATABASE_URL")):
        print('postgres: left out; run eval "$(.ci/postgres)" first', file=sys.stderr)
        return
    import psycopg

    exact, name = corpora.library(size), f"cr_refiner_{corpora.SOURCES[0]}_{size}"
    with psycopg.connect(server, autocommit=True) as connection, suppress(psycopg.errors.DuplicateDatabase):
        connection.execute(f"CREATE DATABASE {name}")
    url = urlsplit(server)._replace(path=name).geturl()
    with _loaded(exact, url) as library, psycopg.connect(url, autocommit=True) as connection:
        yield from _faithfulness(library, exact)
        yield from _costs(library, exact, connection)


def _loaded(exact: RoomLibrary, url: str):
    from cr_refiner.retrievers.postgres import PostgresLibrary

    try:
        return PostgresLibrary.open(url)
    except LibraryError:
        return PostgresLibrary.load(exact, url)


def _faithfulness(library, exact: RoomLibrary) -> Iterator[Row]:
    rare = [
        case for case in edits.cases(exact, RARE, 80) if 0 < exact.search(*case, 1).total <= RARE_SHARE * len(exact)
    ]
    groups = {
        "everyday edits": edits.cases(exact, edits.EVERYDAY, 108),
        "rare requirements": rare,
        "spatial edits": edits.cases(exact, SPATIAL, 30),
        "wishes": edits.cases(exact, WISHES, 30),
        "briefs": [(text, None) for text in BRIEFS],
        "of the hardest edits": edits.cases(exact, list(edits.HARDEST.values()), 24),
    }
    faults = dict.fromkeys(("wrong matches", 'false "no match"', "wrong totals, blockers or notes"), 0)
    for group, cases in groups.items():
        missed = wanted = 0
        for text, room in cases:
            found, truth = library.search(text, room, K), exact.search(text, room, K)
            missed, wanted = missed + _missed(found, truth), wanted + len(truth.matches or truth.near_misses)
            meeting = exact.matching(text, room)
            faults["wrong matches"] += any(exact.row_of(match.room_id) not in meeting for match in found.matches)
            faults['false "no match"'] += bool(truth.matches and not found.matches)
            faults["wrong totals, blockers or notes"] += _account(found) != _account(truth)
        yield Row(f"Postgres, top {K} missed, {len(cases)} {group}", missed / wanted, "exact search", 1, 0.05, "share")
    searches = sum(map(len, groups.values()))
    for fault, count in faults.items():
        yield Row(f"Postgres, searches with {fault}", count, "all searches", searches, 0, "searches")


def _costs(library, exact: RoomLibrary, connection) -> Iterator[Row]:
    cases = edits.cases(exact, edits.EVERYDAY, 72, seed=1)
    baseline = seconds(partial(exact.search, text, room, K) for text, room in cases)
    server, worker = _server_cpu(connection), time.process_time()
    taken = seconds(partial(library.search, text, room, K) for text, room in cases)
    server, worker = _server_cpu(connection) - server, time.process_time() - worker
    yield Row("Postgres, search, median", float(np.median(taken)), "the index on disk", float(np.median(baseline)))
    yield Row("Postgres, the worker's CPU a search", worker / len(cases), "the index on disk", float(baseline.mean()))
    if server:
        vocabulary = exact.vocabulary
        families = (vocabulary.room_types.root(vocabulary.room_type(exact[room].type)) for _, room in cases)
        searched = np.mean([len(exact.rows_of_type(family)) for family in families])
        what = f"Postgres, the server's CPU a search, over {searched:,.0f} rooms of the reference's family"
        yield Row(what, server / len(cases), "the index on disk", float(baseline.mean()))
    ((stored,),) = connection.execute(
        "SELECT sum(pg_total_relation_size(relid))::float FROM pg_stat_user_tables WHERE schemaname = 'cr_refiner'"
    )
    on_disk = sum(file.stat().st_size for file in exact.path.glob("generation-*/*"))
    yield Row("Postgres, storage a room", stored / len(exact), "the index on disk", on_disk / len(exact), unit="bytes")


def _server_cpu(connection) -> float:
    """Of this database's backends, which only a Linux machine that runs them can see."""
    query = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'cr-refiner'"
    files = [Path(f"/proc/{pid}/schedstat") for (pid,) in connection.execute(query)]
    return sum(int(file.read_text().split()[0]) for file in files if file.exists()) / 1e9


def _missed(found: Answer, truth: Answer) -> int:
    """By id. Thousands of rooms may fit a brief perfectly, so there a room of the same score will do."""
    key = attrgetter("room_id" if truth.reference else "score")
    ours, wanted = (Counter(map(key, answer.matches or answer.near_misses)) for answer in (found, truth))
    return (wanted - ours).total()


def _account(answer: Answer) -> tuple:
    return answer.total, answer.blockers, answer.notes
