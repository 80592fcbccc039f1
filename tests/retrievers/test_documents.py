import json

import pytest
from langchain_core.documents import Document

from cr_refiner.errors import InputError
from cr_refiner.retrievers.documents import room_in, to_document
from cr_refiner.rooms.room import Room
from tests.retrievers.bedrooms import REFERENCE


@pytest.mark.parametrize("room", [REFERENCE, Room("empty")])
def test_a_document_gives_its_room_back_from_flat_text_metadata(room):
    document = to_document(room)
    assert document.id == document.metadata["room_id"] == room.id
    assert {type(value) for value in document.metadata.values()} == {str}
    assert room_in(Document("", metadata=json.loads(json.dumps(document.metadata)))) == room


@pytest.mark.parametrize("content", ["caption", "json"])
def test_a_documents_text_holds_no_unknown_keys(content):
    document = to_document(REFERENCE, content=content)
    assert "nightstand" in document.page_content.lower()
    for private in ("Pemberton", "4711"):
        assert private in document.metadata["room_json"]
        assert private not in document.page_content


def test_a_room_is_found_by_any_of_the_usual_ids_or_in_the_text(bedrooms):
    for document in (
        Document("", id="same"),
        Document("", id="a-uuid-of-the-store", metadata={"room_id": "same"}),
        Document("", metadata={"id": "same"}),
        Document(bedrooms["same"].to_json()),
    ):
        assert room_in(document, bedrooms) == bedrooms["same"]


@pytest.mark.parametrize("text", ["Care of marble", "", '{"id": "invoice-7"}', '{"objects": 3}', "{" * 5_000])
def test_other_text_holds_no_room(text, bedrooms):
    assert room_in(Document(text, id="unknown", metadata={"id": ["a list"]}), bedrooms) is None


@pytest.mark.parametrize("stated", [REFERENCE.to_json()[:50], '{"id": "a", "objects": [{}]}', 7])
def test_a_damaged_room_is_an_error_that_names_its_document(stated):
    with pytest.raises(InputError, match='document "cut", metadata room_json'):
        room_in(Document("", id="cut", metadata={"room_json": stated}))
