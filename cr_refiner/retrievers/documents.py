"""Rooms as LangChain documents. All metadata is flat and never None, so any vector store keeps it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal

from langchain_core.documents import Document
from msgspec.structs import replace

from cr_refiner.errors import InputError
from cr_refiner.retrievers.results import REASONS, RELEVANCE
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

ROOM_ID, ROOM_JSON, REFERENCE_JSON = "room_id", "room_json", "reference_json"


def to_document(
    room: Room | Mapping[str, Any],
    vocabulary: Vocabulary | None = None,
    *,
    content: Literal["caption", "json"] = "caption",
) -> Document:
    """A document that holds the whole room in its metadata.

    Its text is the caption, or with `content="json"` the room's JSON, which `StructuralEmbeddings` reads. Chains put
    that text in prompts, so it never holds keys that we don't know.
    """
    if content not in ("caption", "json"):
        raise InputError(f'a document\'s content is "caption" or "json", not {content!r}')
    room, vocabulary = as_room(room), vocabulary or default_vocabulary()
    room_type = vocabulary.room_type(room.type) or ""
    metadata = {
        ROOM_ID: room.id,
        "room_type": room_type,
        "room_family": vocabulary.room_types.root(room_type),
        ROOM_JSON: room.to_json(),
    }
    text = caption(room, vocabulary) if content == "caption" else known_json(room)
    return Document(text, id=room.id, metadata=metadata)


def as_room(room: Room | Mapping[str, Any]) -> Room:
    return room if isinstance(room, Room) else Room.from_dict(room)


def known_json(room: Room) -> str:
    """The native form, without the keys that we don't know."""
    objects = tuple(replace(thing, extra=None) if thing.extra else thing for thing in room.objects)
    return replace(room, objects=objects, extra=None).to_json()


def room_in(document: Document, library: Mapping[str, Room] | None = None) -> Room | None:
    """The room in its metadata; else the library's room of its id; else its text, if that is a native room."""
    if (stated := document.metadata.get(ROOM_JSON)) is not None:
        return _decoded(stated, ROOM_JSON, document)
    if library is not None:
        for room_id in (document.metadata.get(ROOM_ID), document.id, document.metadata.get("id")):
            if isinstance(room_id, str | int) and str(room_id) in library:
                return library[str(room_id)]
    return room_in_text(document.page_content)


def room_in_text(text: str) -> Room | None:
    if text.lstrip().startswith("{") and '"objects"' in text:
        with suppress(InputError):  # Other people's JSON is no fault.
            return Room.from_json(text)
    return None


def reference_stamp(reference: Room | None) -> dict[str, str]:
    """LangChain hands a compressor nothing but documents and the query, so the reference travels in each document."""
    return {REFERENCE_JSON: known_json(reference)} if reference else {}


def stamped_reference(documents: Iterable[Document]) -> Room | None:
    stamped = {str(stamp): each for each in documents if (stamp := each.metadata.get(REFERENCE_JSON))}
    rooms = [_decoded(each.metadata[REFERENCE_JSON], REFERENCE_JSON, each) for each in stamped.values()]
    if len(rooms) > 1:
        raise InputError(
            f'the documents were retrieved for different rooms, "{rooms[0].id}" and "{rooms[1].id}"; '
            "say which is meant with for_room(room)"
        )
    return rooms[0] if rooms else None


def annotated(document: Document, metadata: Mapping[str, Any]) -> Document:
    """A copy with further metadata. A new score takes the place of an earlier ranking's reasons."""
    stale = REASONS if RELEVANCE in metadata else ()
    kept = {key: value for key, value in document.metadata.items() if key not in stale}
    return document.model_copy(update={"metadata": {**kept, **metadata}})


def _decoded(stated: Any, key: str, document: Document) -> Room:
    try:
        return Room.from_json(stated) if isinstance(stated, str | bytes) else as_room(stated)
    except InputError as error:
        name = document.id or document.metadata.get(ROOM_ID) or document.page_content[:40]
        raise InputError(f'document "{name}", metadata {key}: {error}; make it again with to_document') from None
