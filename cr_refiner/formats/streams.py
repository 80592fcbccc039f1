"""A file's bytes, unpacked as they are read."""

import codecs
import gzip
import json
from collections.abc import Callable
from io import BufferedReader, RawIOBase
from typing import Any

from cr_refiner.formats.limits import check_inflation

BUFFER = 2**16


class Feed(RawIOBase):
    """A stream over any `read`, which counts what it has given. Pipes cannot tell their position themselves."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self.given += len(data)
        return len(data)


def gunzipped(stream: BufferedReader) -> BufferedReader:
    packed = Feed(stream.read)
    archive = gzip.GzipFile(fileobj=packed, mode="rb")

    def read(size: int) -> bytes:
        check_inflation(packed.given, unpacked.given)
        return archive.read(size)

    unpacked = Feed(read)
    return BufferedReader(unpacked, BUFFER)


def as_utf8(stream: BufferedReader) -> BufferedReader:
    """JSON text with no byte-order mark. PowerShell redirects output as UTF-16."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    if encoding == "utf-8":
        return stream
    text = codecs.getreader(encoding)(stream)
    return BufferedReader(Feed(lambda size: text.read(BUFFER, max(1, size // 4)).encode()), BUFFER)
