import random

from msgspec.structs import replace

from cr_refiner.rooms.captions import MOST_PHRASES, caption
from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.room import Room, RoomObject


def test_a_caption_counts_like_objects_and_puts_the_bulkiest_first():
    nightstand = RoomObject("Nightstand", style="Nordic", material="Marble")
    objects = (RoomObject("window"), nightstand, RoomObject("King-size Bed", "Industrial", "Cloth", "gray"), nightstand)
    assert caption(Room("a", "MasterBedroom", objects=objects)) == (
        "A master bedroom with an industrial grey fabric double bed, two Nordic marble nightstands and a window."
    )


def test_an_empty_room_of_no_type_has_a_caption():
    assert caption(Room("a")) == "A room with no furniture."


def test_a_caption_holds_neither_the_id_nor_unknown_keys():
    room = Room.from_dict({"id": "smith-house", "client": "Smith", "objects": [{"category": "desk", "price": 4711}]})
    assert caption(room) == "A room with a desk."


def test_the_order_of_the_objects_changes_no_caption():
    for room in generate_rooms(30, seed=3):
        shuffled = tuple(random.Random(0).sample(room.objects, len(room.objects)))
        assert caption(replace(room, objects=shuffled)) == caption(room)


def test_a_crowded_room_with_long_labels_has_a_short_caption():
    objects = tuple(RoomObject(f"gizmo {n} " + "x" * 900) for n in range(1_000))
    text = caption(Room("a", objects=objects))
    assert len(text) < 700
    assert text.endswith(f" and {1_000 - MOST_PHRASES} more.")
