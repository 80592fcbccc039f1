"""The cells of a CSV file or a workbook, as text."""

import csv
import re
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import islice
from zipfile import ZipFile

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cr_refiner.errors import InputError
from cr_refiner.formats.archives import open_archive, unpack
from cr_refiner.formats.limits import MAX_CELLS, MAX_ROWS, MAX_XML, check_size
from cr_refiner.formats.schedule_columns import roles_in
from cr_refiner.formats.source import PlacedError

Row = tuple[int, list[str]]
"""Its number, as a spreadsheet shows it, and its cells."""
HEADER_WITHIN = 50

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
# Formatting often runs to a sheet's last row, in cells that close at once and take no room.
_CELL_NAME = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'](?![^<>]{0,200}/>)""")
_UNCALCULATED = re.compile(rb'(<c r="\w+"(?: s="\d+")?)><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def csv_rows(data: bytes) -> list[Row]:
    """Split by whichever separator makes the best header."""
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, language_threshold=1.0).best()
    if decoded is None:
        raise InputError("not text that we can read; save a schedule as CSV UTF-8")
    text = str(decoded).translate(_INVISIBLE)
    separator = max(",;\t|", key=lambda each: _best_header(text[:100_000], each))
    reader = csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        for row in enumerate(reader, 1):
            rows.append((row[0], [cell.strip() for cell in row[1]]))
            _check_rows(len(rows))
    except csv.Error as error:
        if not _best_header(text[:100_000], separator):
            return []
        cure = 'close each quoted cell, and double any " inside one'
        raise PlacedError(f"row {len(rows) + 1}", f"not valid CSV ({error}); {cure}") from None
    return rows


def sheets(data: bytes) -> Iterator[tuple[str, list[Row]]]:
    """The visible sheets, by name."""
    try:
        workbook = CalamineWorkbook.from_filelike(_vetted(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                _check_rows(len(cells))
                yield sheet.name, [(number, list(map(_text, row))) for number, row in enumerate(cells, 1)]
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and has no class that can be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"this workbook is damaged ({error}); save it again") from None


def _best_header(text: str, separator: str) -> int:
    lines = islice(StringIO(text, newline=None), HEADER_WITHIN)
    return max(map(roles_in, csv.reader(lines, delimiter=separator, skipinitialspace=True)), default=0)


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"a schedule may have at most {MAX_ROWS:,} rows; split it")


def _vetted(data: bytes) -> BytesIO:
    """The workbook without its pictures, within our limits, and with its faulty cells turned into text.

    Calamine reads an error, or a formula that was never worked out, as an empty cell, which would hide it.
    """
    archive, vetted = open_archive(data), BytesIO()
    entries = {entry.filename: entry for entry in archive.infolist() if not entry.filename.startswith("xl/media/")}
    check_size(
        sum(entry.file_size for entry in entries.values()), MAX_XML, "a workbook, unpacked and without pictures,"
    )
    with ZipFile(vetted, "w") as repacked:
        for name, entry in entries.items():
            xml = unpack(archive, entry, MAX_XML, "a sheet")
            _check_sheet(xml)
            xml = _UNCALCULATED.sub(rb'\1 t="str"><v>=FORMULA with no saved result</v></c>', xml)
            repacked.writestr(name, xml.replace(b' t="e"', b' t="str"'))
    vetted.seek(0)
    return vetted


def _check_sheet(xml: bytes) -> None:
    """A sheet is laid out in memory as a full grid, so one far-off cell in a tiny file could ask for gigabytes."""
    if b"<!ENTITY" in xml:
        raise InputError("it declares XML entities, which are refused; spreadsheets write none")
    start, end = xml.find(b"sheetData"), xml.rfind(b"sheetData")
    cells = _CELL_NAME.findall(xml, start, end) if start >= 0 else []
    letters = max((name.upper() for name, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    if max(columns, 1) * max((int(row) for _, row in cells), default=0) > MAX_CELLS:
        raise InputError(f"a sheet may span at most {MAX_CELLS:,} cells; delete the far-off rows and columns")


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.12g}"
    return str(cell).translate(_INVISIBLE).strip()
