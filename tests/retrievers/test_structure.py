import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_tests.integration_tests import EmbeddingsIntegrationTests
from msgspec.structs import replace

from cr_refiner.edits.operations import Edit
from cr_refiner.retrievers.documents import to_document
from cr_refiner.retrievers.embeddings import WordEmbeddings
from cr_refiner.retrievers.refiner import CRRefiner
from cr_refiner.retrievers.structural import StoreRetriever, StructuralEmbeddings, StructuralRetriever
from cr_refiner.retrievers.structure import DIMENSIONS, structural_vectors
from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room, RoomObject
from tests.retrievers.bedrooms import BEST_FIRST, EDIT, REFERENCE, ROOMS, ids

on_a_grid = st.sampled_from([-1.3, 0.0, 0.65, 1.3, 2.0])
objects = st.builds(
    RoomObject,
    category=st.sampled_from(["Single bed", "Dining Chair", "Nightstand", "window", "gizmo"]),
    style=st.sampled_from([None, "Modern"]),
    position=st.none() | st.tuples(on_a_grid, st.just(0.5), on_a_grid),
    size=st.sampled_from([None, (0.0, 1.0, 0.0), (1.0, 1.0, 2.0), (2.0, 0.5, 1.0)]),
    yaw=st.sampled_from([None, 0.0, 90.0, 33.0]),
)


class TestStructuralEmbeddings(EmbeddingsIntegrationTests):
    embeddings_class = StructuralEmbeddings


class TestWordEmbeddings(EmbeddingsIntegrationTests):
    embeddings_class = WordEmbeddings


@given(st.lists(objects, min_size=1, max_size=12), st.floats(0, 360), st.randoms())
def test_turning_shifting_and_reordering_leave_the_unit_vector_alone(things, turn, rng):
    other = moved(Room("b", objects=tuple(rng.sample(things, len(things)))), turn, (812.5, -40.1))
    first, second = structural_vectors([Room("a", objects=tuple(things)), other])
    assert first == pytest.approx(second, abs=1e-6)
    assert np.linalg.norm(first) == pytest.approx(1, abs=1e-5)


def test_a_vector_does_not_depend_on_the_other_rooms():
    crowd = Room("crowd", objects=tuple(RoomObject("chair", position=(n, 0, 0)) for n in range(1_000)))
    rooms = [*generate_rooms(10, seed=4), Room("empty"), crowd]
    vectors = structural_vectors(rooms)
    assert vectors.shape == (12, DIMENSIONS)
    assert np.array_equal(vectors, np.concatenate([structural_vectors([room]) for room in rooms]))
    assert not vectors[10].any()
    assert structural_vectors([]).shape == (0, DIMENSIONS)


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ({"position": (1.4, 0.3, -0.8)}, {"position": (-1.3, 0.3, -0.8)}),
        ({"size": (0.52, 0.6, 0.4)}, {"size": (1.0, 0.6, 0.8)}),
        ({"yaw": 10.0}, {"yaw": 180.0}),
        ({"material": "Solid Wood"}, {"material": "Metal"}),
        ({"material": "Metal"}, {"category": "Desk"}),
    ],
)
def test_a_larger_change_moves_the_vector_further(small, large):
    nightstand, *others = REFERENCE.objects
    rooms = [replace(REFERENCE, objects=(replace(nightstand, **change), *others)) for change in ({}, small, large)]
    itself, near, far = structural_vectors(rooms) @ structural_vectors([REFERENCE])[0]
    assert itself > near > far


def test_the_nearest_hundred_hold_the_ten_rooms_that_resemble_most(real_library):
    vectors, held = structural_vectors(real_library.rooms()), []
    for row in random.Random(0).sample(range(len(real_library)), 40):
        nearest = set(map(real_library.id_at, np.argsort(-vectors @ vectors[row])[:100]))
        held += [match.room_id in nearest for match in real_library.search(Edit(), real_library.id_at(row), 10).matches]
    assert np.mean(held) >= 0.93


@pytest.mark.parametrize("edit", ["make the nightstands marble", "remove the wardrobe", "a single bed instead"])
def test_insistence_fills_the_pool_with_rooms_that_meet_the_edit(edit, demo_library):
    meeting = set(map(demo_library.id_at, demo_library.matching(edit, "demo/bedroom-1")))
    insistent = StructuralRetriever(library=demo_library, room="demo/bedroom-1", k=20)
    plain = insistent.model_copy(update={"insistence": 0})
    assert len(meeting & set(ids(insistent.invoke(edit)))) > len(meeting & set(ids(plain.invoke(edit))))


@pytest.mark.parametrize("content", ["json", "caption"])
async def test_any_vector_store_serves_with_the_reranker_on_top(content):
    documents = [to_document(room, content=content) for room in (REFERENCE, *ROOMS, Room("empty"))]
    base = StoreRetriever(store=InMemoryVectorStore.from_documents(documents, StructuralEmbeddings()), k=7)
    nearest = ids(base.invoke(EDIT, room=REFERENCE))
    assert set(nearest[:2]) == {"same", "study"}
    assert "reference" not in nearest
    assert ids(base.model_copy(update={"library": {"mine": REFERENCE}}).invoke(EDIT, room="mine")) == nearest
    chain = ContextualCompressionRetriever(base_retriever=base, base_compressor=CRRefiner())
    assert ids(await chain.ainvoke(EDIT, room=REFERENCE)) == BEST_FIRST
