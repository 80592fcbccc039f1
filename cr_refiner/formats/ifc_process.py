"""Reads an IFC model in a process of its own, since a damaged one can crash or hang ifcopenshell's C++."""

import os
import subprocess
import sys
from collections import Counter
from io import BufferedReader, BytesIO

import msgspec
from msgspec import Struct

from cr_refiner.errors import InputError
from cr_refiner.formats.account import Account
from cr_refiner.formats.limits import MAX_IFC_SECONDS
from cr_refiner.formats.source import FAULTS, Options, Source
from cr_refiner.rooms.room import Room


class _Job(Struct):
    name: str
    prefix: str
    extensions: tuple[str, ...]


class _Result(Struct):
    rooms: list[Room]
    failures: list[str]
    failed: int
    left_out: dict[str, dict[str, int]]


def read_ifc_apart(data: bytes, source: Source) -> list[Room]:
    if b"END-ISO-10303-21" not in data[-4096:]:
        raise InputError("this IFC file is cut short; copy or export it again")
    job = _Job(source.name.encode(errors="replace").decode(), source.prefix, source.options.extensions)
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=msgspec.json.encode(job) + b"\n" + data,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            timeout=MAX_IFC_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"an IFC model may take at most {MAX_IFC_SECONDS} s to read; export fewer storeys") from None
    if done.returncode:
        raise InputError("ifcopenshell crashed on this model, which is probably damaged; export it again")
    result = msgspec.json.decode(done.stdout.splitlines()[-1], type=_Result)
    left_out = {reason: Counter(names) for reason, names in result.left_out.items()}
    source.account.absorb(Account(failures=result.failures, failed=result.failed, left_out=left_out))
    return result.rooms


def _serve() -> None:
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=_Job)
    account, rooms = Account(), []
    source = Source(job.name, job.prefix, None, BufferedReader(BytesIO()), Options(job.extensions), account)
    try:
        from cr_refiner.formats.ifc import read_ifc

        rooms = read_ifc(sys.stdin.buffer.read(), source)
    except FAULTS as error:
        source.fail(error)
    left_out = {reason: dict(names) for reason, names in account.left_out.items()}
    result = msgspec.json.encode(_Result(rooms, account.failures, account.failed, left_out))
    sys.stdout.buffer.write(b"\n" + result)  # On a line of its own, after anything that ifcopenshell has printed.


if __name__ == "__main__":
    _serve()
