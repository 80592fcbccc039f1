"""Tells a file's format from its content, and hands it to that format's reader. Readers load only when needed."""

import json
import re
from dataclasses import replace
from pathlib import PurePath

from cr_refiner.errors import InputError
from cr_refiner.formats.archives import open_archive, unpack
from cr_refiner.formats.json_files import read_json
from cr_refiner.formats.limits import MAX_ARCHIVE, MAX_IFC, MAX_SCHEDULE, MAX_XML, check_size, read_at_most
from cr_refiner.formats.source import Found, Source
from cr_refiner.formats.streams import BUFFER, gunzipped
from cr_refiner.rooms.room import Room

FORMATS = "native JSON, 3D-FRONT, ProcTHOR, RoomPlan, Sweet Home 3D, IFC, and schedules in CSV or XLSX"
_JSON = re.compile(r'\{|\[\s*[\[\]{"\d]|\[?\s*\Z')
_JSON_FURTHER_DOWN = re.compile(r'\n\{\s*"')
_RESAVE_HOME = "open it in Sweet Home 3D 5.3 or later and save it again"
_REFUSED = {
    b"\xac\xed\x00\x05": f"this is a Java-serialised file, as old versions of Sweet Home 3D wrote; {_RESAVE_HOME}",
    b"\xd0\xcf\x11\xe0": "this is an old or password-protected Office file; save it as XLSX or CSV, with no password",
    b"version https://git-lfs": "this is a Git LFS pointer, not the data; fetch the data with git lfs pull",
}


def read_source(source: Source) -> Found:
    if source.stream.peek(2).startswith(b"\x1f\x8b"):
        source = replace(source, stream=gunzipped(source.stream))
    head = source.stream.peek(BUFFER)[:4096]
    if not head:
        raise InputError("the file is empty")
    for magic, cause in _REFUSED.items():
        if head.startswith(magic):
            raise InputError(cause)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        rooms = _read_archive(_whole(source, MAX_ARCHIVE, "a zip file"), source)
    elif _JSON.match(text := head.decode(json.detect_encoding(head), errors="replace").lstrip()):
        return read_json(source)
    elif text.startswith("<"):
        rooms = _read_home(_whole(source, MAX_XML, "an XML file"), source)
    elif text.startswith("ISO-10303-21"):
        rooms = _read_ifc(_whole(source, MAX_IFC, "an IFC file"), source)
    elif not source.expected:
        raise InputError("plain text")  # A folder's notes may well hold a table, or an example of JSON.
    elif _JSON_FURTHER_DOWN.search(text):
        return read_json(source)
    elif "\0" in text:
        raise InputError(f"it holds binary data (a zero byte), and is no file of rooms; the formats are {FORMATS}")
    else:
        from cr_refiner.formats.schedule import read_csv

        rooms = read_csv(_whole(source, MAX_SCHEDULE, "a schedule"), source)
    if not rooms:
        source.account.leave_out(PurePath(source.name).name, "no rooms in the file")
    return ((room, 0) for room in rooms)


def _whole(source: Source, limit: int, what: str) -> bytes:
    if source.path:
        check_size(source.path.stat().st_size, limit, what)
    return read_at_most(source.stream, limit, what)


def _read_archive(data: bytes, source: Source) -> list[Room]:
    archive = open_archive(data)
    entries = {entry.filename: entry for entry in archive.infolist()}
    if "Home.xml" in entries:
        return _read_home(unpack(archive, entries["Home.xml"], MAX_XML, "Home.xml"), source)
    if "Home" in entries:
        raise InputError(f"this home has only the old Java-serialised form, and no Home.xml; {_RESAVE_HOME}")
    if "xl/workbook.xml" in entries:
        from cr_refiner.formats.schedule import read_workbook

        return read_workbook(data, source)
    if len(models := [entry for name, entry in entries.items() if name.lower().endswith(".ifc")]) == 1:
        return _read_ifc(unpack(archive, models[0], MAX_IFC, "an IFC file"), source)
    raise InputError("this zip is not a Sweet Home 3D home, an XLSX workbook or one IFC model; unpack it first")


def _read_home(xml: bytes, source: Source) -> list[Room]:
    from cr_refiner.formats.sweethome import read_home

    return read_home(xml, source)


def _read_ifc(data: bytes, source: Source) -> list[Room]:
    from cr_refiner.formats.ifc_process import read_ifc_apart

    return read_ifc_apart(data, source)
