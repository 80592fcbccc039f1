import pytest

from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.documents import to_document
from tests.retrievers.bedrooms import REFERENCE, ROOMS


@pytest.fixture(scope="session")
def bedrooms():
    return RoomLibrary.from_rooms([REFERENCE, *ROOMS])


@pytest.fixture
def documents():
    return [to_document(room) for room in ROOMS]
