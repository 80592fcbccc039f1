"""Splits a JSON file into records, whether it is one a line, an array or pretty-printed, and picks their reader."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from io import BufferedReader
from itertools import chain
from pathlib import PurePath

import msgspec

from cr_refiner.errors import InputError
from cr_refiner.formats.limits import MAX_BAD_START, MAX_JSON, MAX_LINE, MEGABYTE, check_size, read_at_most
from cr_refiner.formats.native import read_native
from cr_refiner.formats.source import FAULTS, Found, MissingLabelsError, PlacedError, Source
from cr_refiner.formats.streams import as_utf8
from cr_refiner.rooms.room import Room

Records = Iterator[tuple[int, bytes]]
"""JSON texts, each with the line that it starts on."""
RecordReader = Callable[[bytes, Source, str], list[Room]]
"""Takes a record, its file and the prefix for its ids."""

_decode_parts = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_BETWEEN_OBJECTS = re.compile(rb"(?<=\n\})(?=\s*\{)")
_NOT_FINITE = re.compile(rb"NaN|-?Infinity")
_FIRST_KEY = re.compile(rb'\s*\{\s*"')
_LINES_TO_JUDGE_BY = 5


def read_json(source: Source) -> Found:
    records = _records(as_utf8(source.stream), source)
    for tried, (line, text) in enumerate(records):
        if tried == MAX_BAD_START:
            raise InputError(f"its first {MAX_BAD_START:,} lines are not rooms, so the rest were not read")
        with source.part(f"line {line}"):
            format_name, text = _recognised(text)
            break
    else:
        return
    if format_name == "native":
        yield from read_native(chain([(line, text)], records), source)
    elif format_name == "companion":
        source.account.leave_out(PurePath(source.name).name, "labels for models, not rooms")
    else:
        reader = import_module(f"cr_refiner.formats.{format_name}").read_record
        yield from _read_houses(chain([(line, text)], records), reader, source)


def _recognised(text: bytes) -> tuple[str, bytes]:
    if format_name := _format_of(text):
        return format_name, text
    # Python wrote 3D-FRONT, and allows NaN. One in a texture's numbers should not cost the house.
    if b'"furniture"' in text and _format_of(mended := _NOT_FINITE.sub(b"null", text)) == "front3d":
        return "front3d", mended
    Room.from_json(text)  # It puts the fault into words.
    return "native", text


def _format_of(text: bytes) -> str | None:
    """The module that reads a record with these keys, or None if it is not a JSON object."""
    try:
        parts = _decode_parts(text)
    except (msgspec.MsgspecError, UnicodeError):
        return None
    keys = {key.strip().lower() for key in parts}

    def mentions(key: str, word: bytes) -> bool:
        return key in parts and word in bytes(parts[key])

    if {"scene", "furniture"} <= keys and mentions("scene", b'"room"'):
        return "front3d"
    if mentions("rooms", b'"floorPolygon"'):
        return "procthor"
    if any(mentions(key, b'"transform"') for key in ("walls", "rooms")) or (
        mentions("objects", b'"transform"') and mentions("objects", b'"dimensions"') and "id" not in keys
    ):
        return "roomplan"
    if keys & {"id", "objects"}:
        return "native"
    if "model_id" in keys or any(mentions(key, b'"boundingBox"') and mentions(key, b'"assetId"') for key in parts):
        return "companion"
    raise InputError(
        'this JSON is not a room ({"id": ..., "objects": [...]}), a 3D-FRONT or ProcTHOR house, or a RoomPlan scan'
    )


def _read_houses(records: Records, read: RecordReader, source: Source) -> Found:
    for number, (line, text) in enumerate(records):
        try:
            # A first house keeps its ids when more are appended to its file.
            rooms = read(text, source, f"{source.prefix}-{number}" if number else source.prefix)
        except MissingLabelsError:
            raise
        except FAULTS as error:
            source.fail(error, f"line {line}")
        else:
            yield from ((room, line) for room in rooms)


def _records(stream: BufferedReader, source: Source) -> Records:
    start: list[tuple[int, bytes]] = []
    number = 0
    while len(start) < _LINES_TO_JUDGE_BY and (text := stream.readline(MAX_JSON + 1)):
        check_size(len(text), MAX_JSON, "a JSON document")
        for line in text.splitlines(keepends=True) if b"\r" in text else [text]:  # Old Macs end lines with CR alone.
            number += 1
            if not line.isspace():
                start.append((number, line))
    if not start:
        raise InputError("the file is empty")
    if _is_one_a_line([text for _, text in start[:_LINES_TO_JUDGE_BY]]):
        yield from start
        yield from _lines(stream, number, source)
        return
    pieces, last = [], 1
    for number, text in start:
        pieces.append(b"\n" * (number - last) + text)
        last = number + 1
    yield from _split(b"".join([*pieces, read_at_most(stream, MAX_JSON, "a JSON document")]))


def _is_one_a_line(start: list[bytes]) -> bool:
    """Judged by several lines, since the first may be the broken one."""
    opens_array = start[0].lstrip()[:1] == b"["
    if len(start) == 1:
        return not opens_array
    if opens_array and not _is_whole(start[0]):
        return False
    return (
        _is_whole(start[0])
        or any(text[:1] == b"{" and _is_whole(text) for text in start[1:])
        or all(_FIRST_KEY.match(text) for text in start)
    )


def _is_whole(text: bytes) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.MsgspecError, RecursionError):
        return False
    return True


def _lines(stream: BufferedReader, number: int, source: Source) -> Records:
    readline = stream.readline
    while text := readline(MAX_LINE):
        number += 1
        if len(text) == MAX_LINE and text[-1] != ord("\n"):
            source.fail(InputError(f"a line may be at most {MAX_LINE // MEGABYTE} MB"), f"line {number}")
            while text and text[-1] != ord("\n"):
                text = readline(MAX_LINE)
        elif not text.isspace():
            yield number, text


def _split(document: bytes) -> Records:
    """The items of an array, or objects that are pretty-printed one after another."""
    is_array = document.lstrip()[:1] == b"["
    try:
        texts = map(bytes, _decode_items(document)) if is_array else iter(_objects(document))
    except msgspec.DecodeError as error:
        raise _placed(error, document) from None
    line, counted, end = 1, 0, 0
    for text in texts:
        start = document.index(text, end)
        line += document.count(b"\n", counted, start)
        counted, end = start, start + len(text)
        yield line, text


def _objects(document: bytes) -> list[bytes]:
    try:
        msgspec.json.decode(document, type=msgspec.Raw)
    except msgspec.DecodeError:
        if len(texts := _BETWEEN_OBJECTS.split(document)) == 1:
            raise
        return [text.strip() for text in texts]
    return [document.strip()]


def _placed(error: msgspec.DecodeError, document: bytes) -> PlacedError:
    cause, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
    at = int(byte.rstrip(")")) if byte else len(document.rstrip())
    if document[at : at + 10].lstrip(b"-").startswith((b"NaN", b"Infinity")):
        cause = "NaN or Infinity; write a finite number, or leave the field out"
    line = document.count(b"\n", 0, at) + 1
    return PlacedError(f"line {line}", f"not valid JSON: {cause}")
