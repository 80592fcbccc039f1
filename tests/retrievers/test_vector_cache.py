import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from cr_refiner.errors import InputError, LibraryError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.embeddings import WordEmbeddings, embed_texts, name_of
from cr_refiner.retrievers.structural import StructuralRetriever
from cr_refiner.retrievers.structure import structural_vectors
from cr_refiner.retrievers.text import CaptionRetriever, Pic2WordRetriever
from cr_refiner.rooms.captions import caption
from tests.retrievers.bedrooms import EDIT, REFERENCE, ROOMS, bedroom

TEXTS = ["a long oak dining table", "a bed", "a marble desk", "a bed"]


class Counting(WordEmbeddings):
    def __init__(self, prefix="", limit=math.inf):
        self.seen, self.prefix, self.limit = [], prefix, limit

    def embed_documents(self, texts):
        if len(self.seen) >= self.limit:
            raise ConnectionError
        self.seen += texts
        return super().embed_documents(texts)

    def embed_query(self, text):
        return super().embed_query(self.prefix + text)


@pytest.fixture
def stored(tmp_path):
    return RoomLibrary.build([REFERENCE, *ROOMS], tmp_path / "index")


def embedded(library, kind=CaptionRetriever):
    counting = Counting()
    vectors = kind(library=library, embeddings=counting).room_vectors()
    assert vectors == pytest.approx(
        np.array(WordEmbeddings().embed_documents(list(map(caption, library.rooms())))), abs=1e-6
    )
    return counting.seen


def test_only_new_and_changed_rooms_are_embedded_again(stored):
    assert len(embedded(stored)) == len(stored)
    assert embedded(RoomLibrary.open(stored.path), Pic2WordRetriever) == []
    changed = [bedroom("same", "Glass"), bedroom("new", "Leather")]
    assert sorted(embedded(stored.remove(["bare"]).add(changed))) == sorted(map(caption, changed))
    (file,) = (stored.path / "vectors").iterdir()
    assert len(np.load(file, allow_pickle=False)["keys"]) == len(stored)


def test_structural_vectors_follow_the_library_too(stored):
    StructuralRetriever(library=stored).room_vectors()
    library, progress = stored.add([bedroom("same", "Glass")]), []
    vectors = StructuralRetriever(library=library, on_progress=lambda *told: progress.append(told)).room_vectors()
    assert progress == [(1, 1)]
    assert np.array_equal(vectors, structural_vectors(library.rooms()))


def test_a_library_that_cannot_be_written_to_keeps_its_vectors_elsewhere(stored):
    (stored.path / "vectors").touch()  # Permissions would not stop root.
    assert len(embedded(stored)) == len(stored)
    assert embedded(stored) == []


@pytest.mark.parametrize("keep", [False, True])
def test_queries_are_kept_only_when_asked(stored, keep):
    told = []
    retriever = Pic2WordRetriever(
        library=stored, embeddings="words", keep_queries=keep, on_progress=lambda *n: told.append(n)
    )
    first, second = (retriever.query_vectors([(EDIT, "reference")]) for _ in range(2))
    assert np.array_equal(first, second)
    assert told == [(2, 2)] * keep
    assert len(list(stored.path.rglob("*.npz"))) == keep


def test_threads_share_one_embedding_of_the_library(bedrooms):
    retriever = CaptionRetriever(library=bedrooms, embeddings=(counting := Counting()))
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda name: retriever.for_room(name).invoke(EDIT), ["reference", "same", "bare"] * 2))
    assert len(counting.seen) == len(bedrooms)


def test_two_embedders_of_one_name_never_share_vectors(tmp_path):
    embed_texts(Counting(), TEXTS, tmp_path)
    other = Counting("in another tongue ")
    assert embed_texts(other, TEXTS, tmp_path) == pytest.approx(
        np.array([other.embed_query(t) for t in TEXTS]), abs=1e-6
    )
    assert name_of(DeterministicFakeEmbedding(size=8)) != name_of(DeterministicFakeEmbedding(size=9))


def test_an_interrupted_run_resumes(tmp_path):
    texts = [f"bed {n}" for n in range(300)]
    with pytest.raises(ConnectionError):
        embed_texts(first := Counting(limit=1), texts, tmp_path)
    embed_texts(second := Counting(), texts, tmp_path)
    assert first.seen
    assert first.seen + second.seen == texts


def test_a_damaged_file_is_never_believed(tmp_path):
    expected, rng = embed_texts(WordEmbeddings(), TEXTS, tmp_path), random.Random(0)
    (file,) = tmp_path.glob("*.npz")
    whole = file.read_bytes()
    for trial in range(150):
        at = rng.choice((rng.randrange(len(whole)), rng.randrange(400), len(whole) - 1 - rng.randrange(400)))
        file.write_bytes(whole[:at] + (rng.randbytes(1) + whole[at + 1 :] if trial % 4 else b""))
        assert np.array_equal(embed_texts(WordEmbeddings(), TEXTS, tmp_path), expected)


def test_a_newer_file_is_refused_and_left_alone(tmp_path):
    embed_texts(WordEmbeddings(), TEXTS, tmp_path)
    (file,) = tmp_path.glob("*.npz")
    np.savez(file, version=99)
    with pytest.raises(LibraryError, match="format 99"):
        embed_texts(WordEmbeddings(), TEXTS, tmp_path)
    assert np.load(file)["version"] == 99


@pytest.mark.parametrize("reply", [[[math.nan] * 768] * 3, [[1.0] * 768], [[1.0], [1.0, 2.0], [1.0]], [[1.0]] * 3])
def test_an_embedder_that_misbehaves_is_named_and_nothing_is_kept(tmp_path, reply):
    broken = Counting()
    broken.embed_documents = lambda texts: reply
    with pytest.raises(InputError, match="Counting"):
        embed_texts(broken, TEXTS, tmp_path)
    assert list(tmp_path.glob("*.npz")) == []
