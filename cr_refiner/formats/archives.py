"""Zip files: Sweet Home 3D homes, workbooks and zipped IFC. Nothing is unpacked before its size is checked."""

import zipfile
from io import BytesIO

from cr_refiner.errors import InputError
from cr_refiner.formats.limits import check_inflation, check_size


def open_archive(data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(BytesIO(data))
    except NotImplementedError as error:
        raise InputError(f"this kind of zip cannot be read ({error}); save the file again") from None


def unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int, what: str) -> bytes:
    check_size(entry.file_size, limit, what)
    check_inflation(entry.compress_size, entry.file_size)
    if entry.flag_bits & 0x61 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is encrypted, or packed in an unusual way; save it again with no password")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # With no bound, an entry that lies about its size is inflated whole.
