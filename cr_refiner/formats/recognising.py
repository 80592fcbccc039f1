"""Tells a file's format from its content, and hands it to that format's reader. Readers load only when needed."""

import json
from dataclasses import replace

from cr_refiner.errors import InputError
from cr_refiner.formats.json_files import read_json
from cr_refiner.formats.source import Found, NotRoomsError, Source
from cr_refiner.formats.streams import BUFFER, gunzipped

FORMATS = "native JSON, 3D-FRONT, ProcTHOR, RoomPlan, Sweet Home 3D, IFC, or a schedule in CSV or XLSX"


def read_source(source: Source) -> Found:
    if source.stream.peek(2).startswith(b"\x1f\x8b"):
        source = replace(source, stream=gunzipped(source.stream))
    head = source.stream.peek(BUFFER)[:BUFFER]
    if not head:
        raise InputError("the file is empty")
    text = head[:4096].decode(json.detect_encoding(head), errors="replace").lstrip()
    if text[:1] in ("{", "[", "") or '\n{"' in text:
        return read_json(source)
    raise NotRoomsError(f"not a file of rooms; the formats are {FORMATS}")
