import csv
from io import BytesIO, StringIO

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.errors import InputError
from cr_refiner.formats.lengths import metres
from cr_refiner.formats.reading import rooms_from_bytes
from cr_refiner.formats.schedule_export import schedule_csv
from cr_refiner.rooms.room import Room, RoomObject

CLEAN = """Room,Item,Qty,Width (m),Depth (m),Height (m),Material
Bedroom,King bed,1,1.9,2.2,1.05,Bouclé
Bedroom,Bedside table,2,0.45,0.4,0.55,Oak
Lounge,Sofa,1,2.25,0.95,0.85,Velvet
"""
NIGHTSTAND = ("nightstand", (0.45, 0.55, 0.4), "oak")
EXPECTED = [
    ("bedroom", [("double bed", (1.9, 1.05, 2.2), "bouclé"), NIGHTSTAND, NIGHTSTAND]),
    ("living room", [("sofa", (2.25, 0.85, 0.95), "velvet")]),
]


def rows_of(text):
    return list(csv.reader(StringIO(text)))


def workbook(**sheets):
    book, data = openpyxl.Workbook(), BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([float(cell) if cell[:1].isdigit() else cell for cell in row])
    book.save(data)
    return data.getvalue()


HEADER, BED, BEDSIDE, SOFA = rows_of(CLEAN)
SAVED_AS = {
    "clean": CLEAN,
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "capitals": CLEAN.upper(),
    "a title, empty rows and a total": "Flat 7, furniture\n\n" + CLEAN.replace("\n", "\n,,,,,,\n") + "Total,,4\n",
    "another order": "\n".join(",".join(reversed(row)) for row in rows_of(CLEAN)),
    "merged room cells": CLEAN.replace("Bedroom,Bedside", ",Bedside"),
    "a repeated header": CLEAN.replace("Lounge", ",".join(HEADER) + "\nLounge"),
    "the unit in the title": "All dimensions in metres\n" + CLEAN.replace(" (m)", ""),
    "units in a second row": CLEAN.replace(" (m)", "").replace("Material\n", "Material\n,,,m,m,m,\n"),
    "sides in a second row": CLEAN.replace("Width (m),Depth (m),Height (m),Material", "Size (m),,,Material\n,,,W,D,H,"),
    "rooms as headings, and one size column": """Item,Dimensions (H x W x D),Finish
Bedroom
King bed,105 x 190 x 220 cm,Bouclé
2 x Bedside table,W450mm D400mm H550mm,Solid oak with brass legs
Lounge
Sofa,0.85×2.25×0.95m,Navy velvet
""",
    "codes, and length with width": """Location,Item,Description,Quantity,Length,Width,Height,Units,Fabric
Bedroom,BD-01,King bed,one,"2,200","1,900",1 050,mm,Bouclé
Bedroom,2,Bedside table,pair,45,40,55,cm,Oak
Lounge,SF-01,Sofa,1 pc,2.25,0.95,0.85,m,Velvet
""",
    "a workbook": workbook(Notes=[["Issued in May"]], Schedule=[["Flat 7"], [], *rows_of(CLEAN)]),
    "a sheet for each room": workbook(Bedroom=[HEADER[1:], BED[1:], BEDSIDE[1:]], Lounge=[HEADER[1:], SOFA[1:]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_schedule_reads_alike_however_it_was_saved(read, form):
    rooms, account = read(SAVED_AS[form])
    assert account.failures == []
    assert [(room.type, [(o.category, o.size, o.material) for o in room.objects]) for room in rooms] == EXPECTED


@pytest.mark.parametrize(
    ("cell", "unit", "length"),
    [
        ("160 cm", 1, 1.6), ("1,6 m", None, 1.6), ("1.600", 0.001, 1.6), ("1.600", 1, 1.6), ("1,600.0 mm", None, 1.6),
        ("457.200", 0.001, 0.4572), ("5'3\"", None, 1.6002), ("5′ 3″", None, 1.6002), ("5'-3 1/2\"", None, 1.6129),
        ("5 ft 3", None, 1.6002), ("29½", 0.0254, 0.7493), ("1m60", None, 1.6), ("approx. 2 m", None, 2),
        ("?", None, 0), ("N/A", None, 0), ("1'600", 0.001, 1.6),
    ],
)  # fmt: skip
def test_lengths_read_as_people_type_them(cell, unit, length):
    assert metres(cell, unit) == pytest.approx(length)


@pytest.mark.parametrize("cell", ["wide", "-160", "160-180", "1,200", "1/0", "1.2.3", "160 kg", "9000", "2024-01-05"])
def test_what_is_no_length_or_could_be_two_is_refused(cell):
    with pytest.raises(InputError, match=cell):
        metres(cell, 0.01)


@given(st.text("0123456789 .,/-'\"xcmeft", max_size=12))
def test_any_cell_gives_a_possible_length_or_a_message(cell):
    try:
        assert 0 <= metres(cell, 0.01) <= 30
    except InputError as error:
        assert '"' in str(error)


def test_lengths_with_no_unit_anywhere_ask_for_one(read):
    rooms, account = read("Item,W\nBed,160\nSofa,200\n")
    [failure] = account.failures
    assert rooms == [] and "row 2" in failure and "Width (cm)" in failure and "--unit" in failure
    assert read("Item,W\nBed,160\n", unit="cm")[0][0].objects[0].size == (1.6, 0, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Lounge,Desk,1,wide,1,1,", 'Width (m) "wide" is not a length'),
        ("Lounge,Desk,1,120,60,75,", "check its unit"),
        ("Lounge,Desk,1,1,2,0,6,0,75,Oak", "more cells than the header"),
        ("Lounge,Desk,1.5,1,1,1,", "not a count"),
        ("Lounge,Desk,999999,1,1,1,", "at most 1,000 objects"),
        ("Lounge,,1,1,1,1,", "no item"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_read(read, row, cause):
    rooms, account = read(f"{CLEAN}{row}\n")
    [failure] = account.failures
    assert "row 5: " in failure and cause in failure
    assert [len(room.objects) for room in rooms] == [3, 1]


@pytest.mark.parametrize("cell", ["#REF!", "=1+1"])
def test_a_workbooks_error_or_uncalculated_formula_is_not_taken_for_an_empty_cell(read, cell):
    _, account = read(workbook(Flat=[HEADER, BED, [*SOFA[:2], cell, *SOFA[3:]]]))
    assert 'sheet "Flat", row 3: ' in account.failures[0] and "not a count" in account.failures[0]


def test_rooms_of_one_name_are_told_apart_by_flat_and_number(read):
    rows = [
        "Unit,Room #,Room,Item #,Item,Qty required",
        "4A,1,Bedroom,1,Bed,1",
        ",2,Bedroom,2,Bed,2",
        "4B,1,Bedroom,3,Bed,3",
    ]
    rooms, _ = read("\n".join(rows))
    assert {room.id: len(room.objects) for room in rooms} == {
        "file/4A/1/Bedroom": 1,
        "file/4A/2/Bedroom": 2,
        "file/4B/1/Bedroom": 3,
    }


def test_headings_and_notes_are_not_items(read):
    rooms, _ = read("Item,Units\nBox room\nLighting\nFloor lamp,2\nKitchen\nStool\nAll prices include delivery\n")
    assert {room.id: [thing.category for thing in room.objects] for room in rooms} == {
        "file/Box room": ["floor lamp", "floor lamp"],
        "file/Kitchen": ["stool"],
    }


def test_other_columns_are_kept(read):
    [room], _ = read("Item,Price,Colour\nSofa,£900,#000080\n")
    assert (room.objects[0].extra, room.objects[0].color) == ({"Price": "£900", "name": "Sofa"}, "navy")


CHAIR = RoomObject(
    "Dining Chair", "Nordic", "Rough Cloth", "grey", size=(0.5, 0.85, 0.55), extra={"name": "A", "Area": "2"}
)
ROOMS = [Room("flat #7/dining", "DiningRoom", objects=(CHAIR, CHAIR, RoomObject("Total"))), Room("empty")]


def test_an_exported_schedule_reads_back():
    assert rooms_from_bytes("any.csv", schedule_csv(ROOMS).encode()) == ROOMS


def test_an_exported_schedule_counts_like_items_and_leaves_out_doors():
    room = Room("a", objects=(CHAIR, RoomObject("door"), CHAIR))
    text = schedule_csv([room], imperial=True)
    assert [row[2:7] for row in rows_of(text)[1:]] == [["Dining Chair", "2", "1′8″", "1′10″", "2′9″"]]
    assert rooms_from_bytes("a.csv", text.encode())[0].objects[0].size == pytest.approx(CHAIR.size, abs=0.013)


@given(st.text("=+-@1a;,'\"\n\t ", min_size=1).map(str.strip).filter(bool) | st.just("=1+1"))
def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged(text):
    room = Room(text, text, objects=(RoomObject(text, text, text, text, description=text, extra={text: text}),))
    exported = schedule_csv([room])
    for separator in ",;\t":
        cells = [cell for row in csv.reader(StringIO(exported), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert rooms_from_bytes("a.csv", exported.encode()) == [room]
