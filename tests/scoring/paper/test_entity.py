import pytest

from cr_refiner.edits.parser import parse_edit
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.scoring.paper.entity import entity_of, left_out

ROOM = Room("a", "Bedroom", objects=tuple(map(RoomObject, ("King-size Bed", "Nightstand", "Wardrobe", "window"))))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("make the bed vintage", ("double bed", "vintage", None, None, "STY")),
        ("change the nightstand from wood to marble", ("nightstand", None, "marble", None, "MAT")),
        ("put the nightstand on the right of the bed", ("nightstand", None, None, "right", "SPA")),
        ("replace the king-size bed with a single bed", ("single bed", None, None, None, "GEO")),
        ("make the wardrobe smaller", ("wardrobe", None, None, None, "GEO")),
        ("make the wardrobe Japanese and move it next to the window", ("wardrobe", "Japanese", None, "near", "CMP")),
        ("make the whole room Nordic", (None, "Nordic", None, None, "STY")),
    ],
)
def test_an_edit_of_the_papers_axes_fits_the_five_fields(text, fields):
    edit = parse_edit(text, ROOM)
    assert tuple(entity_of(edit, ROOM).model_dump().values()) == fields
    assert left_out(edit) == []


def test_a_second_object_does_not_lend_the_first_its_looks():
    edit = parse_edit("make the nightstand marble and make the wardrobe Nordic", ROOM)
    entity = entity_of(edit, ROOM)
    assert (entity.category, entity.style, entity.material) == ("nightstand", None, "marble")
    assert left_out(edit) == [edit.operations[1]]


@pytest.mark.parametrize("text", ["remove the wardrobe", "anything but a leather bed"])
def test_what_is_unwanted_never_becomes_what_is_sought(text):
    edit = parse_edit(text, ROOM)
    assert not entity_of(edit, ROOM)
    assert left_out(edit) == list(edit.operations) != []
