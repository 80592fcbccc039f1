import math
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.vocabulary import default_vocabulary
from cr_refiner.views.layout import lay_out
from cr_refiner.views.plan import Drawing, Sheet, draw_plan

BED = RoomObject("King-size Bed", color="navy", position=(2.0, 0.5, 1.1), size=(1.8, 1.0, 2.2), yaw=0.0)
NIGHTSTAND = RoomObject("Nightstand", material="Wood", position=(3.3, 0.25, 0.2), size=(0.5, 0.5, 0.4), yaw=0.0)
ROOM = Room("flat/bedroom", "Bedroom", ((0.0, 0.0), (4.0, 0.0), (4.0, 3.5), (0.0, 3.5)), (BED, NIGHTSTAND))


def parts(svg, name):
    return [element for element in ElementTree.fromstring(svg).iter() if element.get("class") == name]


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*", text)]


def places(svg, name="piece"):
    """Centimetres from the middle of the plan, and degrees clockwise."""
    return [numbers(element.get("transform")) for element in parts(svg, name)]


def labels(svg):
    return sorted(" ".join(label.itertext()) for label in parts(svg, "label"))


def test_pieces_stand_where_they_do_seen_from_above():
    # Facing the bed's front from its foot, with the headboard at the top, larger x is on the right.
    assert places(draw_plan(ROOM)) == [[0, -65, 0], [130, -155, 0]]
    assert labels(draw_plan(ROOM)) == ["double bed", "nightstand"]


def test_a_piece_facing_along_x_is_drawn_facing_right():
    room = replace(ROOM, objects=(BED, replace(NIGHTSTAND, yaw=90.0)))
    assert places(draw_plan(room))[1][2] == 270  # A quarter turn anticlockwise takes "down" to "right".


@pytest.mark.parametrize(
    ("imperial", "name", "metres", "size"),
    [(False, "1 m", 1, "4.00 × 3.50 m"), (True, "2 ft", 0.6096, "13′1″ × 11′6″")],
)
def test_the_scale_bar_is_as_long_as_it_says(imperial, name, metres, size):
    svg = draw_plan(ROOM, imperial=imperial)
    points_per_centimetre = float(re.search(r"scale\(([\d.]+)\)", svg)[1])
    assert numbers(parts(svg, "scale")[0].get("d"))[2] == pytest.approx(100 * metres * points_per_centimetre, abs=0.1)
    assert f">{name}<" in svg and size in svg


def test_a_piece_takes_its_colour_or_else_that_of_its_material():
    bed, nightstand = (bytes.fromhex(piece[1].get("fill")[1:]) for piece in parts(draw_plan(ROOM), "piece"))
    assert bed[2] > bed[0] + 30 and max(bed) < 140
    assert nightstand[0] > nightstand[1] > nightstand[2]


@given(st.floats(0, 360), st.floats(-1e6, 1e6))
def test_a_room_scanned_at_any_angle_is_drawn_square(turn, shift):
    for (x, z, angle), (x0, z0, _) in zip(
        places(draw_plan(moved(ROOM, turn, (shift, -shift)))), places(draw_plan(ROOM)), strict=True
    ):
        assert (x, z, angle % 360) == pytest.approx((x0, z0, 0), abs=0.6)


def test_one_slanting_wall_does_not_tilt_the_others():
    room = replace(ROOM, outline=((0.0, 0.0), (4.0, 0.0), (4.0, 2.5), (0.0, 4.0)))
    assert places(draw_plan(room))[0][2] % 90 == 0


def test_a_door_opens_into_the_room_whichever_way_the_file_has_it():
    for outline in (ROOM.outline, ROOM.outline[::-1]):
        for yaw in (0.0, 180.0, None):
            door = RoomObject("door", position=(0.6, 1.0, 3.62), size=(0.9, 2.0, 0.2), yaw=yaw)
            assert places(draw_plan(replace(ROOM, outline=outline, objects=(BED, door))), "opening") == [
                [-140, 175, 180]
            ]


def test_marks_go_on_the_pieces_named():
    svg = draw_plan(ROOM, marks={0: "removed", 1: "changed"})
    assert (places(svg, "removed"), places(svg, "changed")) == ([[0, -65, 0]], [[130, -155, 0]])


def test_a_schedule_with_no_positions_or_sizes_is_drawn_in_rows_and_says_so():
    room = Room("list", objects=tuple(RoomObject(kind) for kind in ("sofa", "wardrobe", "desk", "harpsichord", "bed")))
    boxes = [piece.box for piece in lay_out(room, default_vocabulary()).pieces]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    svg = draw_plan(room)
    assert labels(svg) == ["bed", "desk", "harpsichord", "sofa", "wardrobe"]
    assert "positions not given" in svg and all(piece.get("stroke-dasharray") for piece in parts(svg, "piece"))


def test_a_room_with_no_outline_gets_no_invented_walls():
    svg = draw_plan(replace(ROOM, outline=None))
    assert not parts(svg, "floor") and "walls not given" in svg and len(parts(svg, "piece")) == 2


def test_a_piece_far_outside_the_walls_does_not_shrink_the_room():
    room = replace(ROOM, objects=(BED, replace(NIGHTSTAND, position=(900.0, 0.0, 0.0))))
    assert Sheet.holding([lay_out(room, default_vocabulary())]).scale > 60


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def share_labelled(rooms):
    named = wanted = 0
    for room in rooms:
        layout = lay_out(room, default_vocabulary())
        placed = Drawing(layout, sheet := Sheet.holding([layout]), {}, default_vocabulary()).labels()
        boxes = [label.box for _, label in placed]
        assert not any(overlap(a, b) for a, b in combinations(boxes, 2)), room.id
        assert all(left >= 0 and top >= 0 and right <= 400 and end <= sheet.height for left, top, right, end in boxes)
        standing = (each for each in layout.pieces if each.traits.role == "furniture" and not each.overhead)
        kinds = {each.traits.kind for each in standing if "kind:plant" not in each.traits.tags}
        named, wanted = named + len(kinds & {piece.traits.kind for piece, _ in placed}), wanted + len(kinds)
    return named / wanted


def test_labels_never_collide_and_name_nearly_every_kind():
    assert share_labelled(generate_rooms(300)) > 0.98


def test_labels_never_collide_in_real_rooms(real_rooms):
    assert share_labelled(real_rooms.values()) > 0.95


def test_markup_in_names_stays_text():
    name = '</title><script>alert("x")</script>&amp;\x00'
    svg = draw_plan(Room(name, name, ROOM.outline, (replace(BED, category=name, color='#fff" onload="x'),)))
    elements = list(ElementTree.fromstring(svg).iter())
    assert elements[1].text == name.replace("\x00", "\ufffd")
    assert not any("script" in element.tag or "onload" in element.attrib for element in elements)


coordinates = st.one_of(st.floats(-6, 6), st.floats(-1e8, 1e8))
lengths = st.one_of(st.floats(0, 3), st.floats(0, 1000))
things = st.builds(
    RoomObject,
    category=st.one_of(
        st.sampled_from(sorted(default_vocabulary().kinds)), st.sampled_from(["door", "window"]), st.text(min_size=1)
    ),
    color=st.none() | st.text(),
    position=st.none() | st.tuples(coordinates, coordinates, coordinates),
    size=st.none() | st.tuples(lengths, lengths, lengths),
    yaw=st.none() | coordinates,
)
outlines = st.none() | st.lists(st.tuples(coordinates, coordinates), max_size=6).map(tuple)


@given(st.text(min_size=1), outlines, st.lists(things, max_size=8), st.booleans())
def test_any_valid_room_gives_a_well_formed_drawing(name, outline, objects, imperial):
    svg = draw_plan(Room(name, None, outline, tuple(objects)), marks={0: "changed"}, imperial=imperial)
    root = ElementTree.fromstring(svg)
    assert len(parts(svg, "piece")) + len(parts(svg, "opening")) == len(objects)
    assert all(math.isfinite(each) and each > 0 for each in numbers(root.get("viewBox"))[2:])
    assert not any(re.search("nan|inf|--", value) for element in root.iter() for value in element.attrib.values())
