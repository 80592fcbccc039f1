import math
from collections import Counter
from itertools import combinations

import pytest
from shapely import Point, Polygon, affinity, box

from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import default_vocabulary


@pytest.fixture(scope="module")
def rooms():
    return list(generate_rooms(600))


def tags(thing):
    return trait_reader(default_vocabulary())(thing).tags


def having(room, *wanted):
    return [thing for thing in room.objects if tags(thing).issuperset(wanted)]


def footprint(thing):
    (x, _, z), (width, _, depth) = thing.position, thing.size
    return affinity.rotate(box(x - width / 2, z - depth / 2, x + width / 2, z + depth / 2), -thing.yaw)


def ahead(thing, metres):
    yaw = math.radians(thing.yaw)
    return Point(thing.position[0] + metres * math.sin(yaw), thing.position[2] + metres * math.cos(yaw))


def test_a_seed_fixes_the_rooms_and_a_smaller_count_gives_the_first_of_them(rooms):
    assert list(generate_rooms(40)) == rooms[:40]
    assert list(generate_rooms(40, seed=1)) != rooms[:40]
    assert list(generate_rooms(0)) == []


def test_rooms_are_valid_and_have_ids_of_their_own(rooms):
    assert [Room.from_json(room.to_json()) for room in rooms] == rooms
    assert len({room.id for room in rooms}) == len(rooms)


def test_the_two_example_rooms_have_their_furniture_whatever_the_seed():
    for seed in range(300):
        bedroom, living_room = generate_rooms(2, seed)
        assert (bedroom.id, living_room.id) == ("demo/bedroom-1", "demo/living-room-2")
        kinds = ("double bed", "nightstand", "wardrobe", "door", "window")
        assert [len(having(bedroom, f"kind:{kind}")) for kind in kinds] == [1, 2, 1, 1, 1]
        kinds = ("sofa", "coffee table", "armchair", "TV stand", "door", "window")
        assert [len(having(living_room, f"kind:{kind}")) for kind in kinds] == [1] * 6


def test_furniture_is_inside_the_walls_and_does_not_overlap(rooms):
    for room in rooms:
        inside = Polygon(room.outline).buffer(1e-6)
        pieces = [thing for thing in room.objects if "role:opening" not in tags(thing)]
        assert all(inside.contains(footprint(thing)) for thing in pieces), room.id
        standing = [footprint(thing) for thing in pieces if 0.1 < thing.size[1] > 2 * thing.position[1] - 0.01]
        assert len(standing) >= 2
        assert all(a.intersection(b).area < 1e-9 for a, b in combinations(standing, 2)), room.id


def test_beds_and_wardrobes_have_their_backs_to_a_wall(rooms):
    backs = [
        Polygon(room.outline).exterior.distance(ahead(thing, -thing.size[2] / 2))
        for room in rooms
        for thing in having(room, "kind:bed") + having(room, "kind:wardrobe")
    ]
    assert len(backs) > 300 and max(backs) < 1e-6


def test_every_room_has_a_door_and_a_window_in_its_walls(rooms):
    for room in rooms:
        walls = Polygon(room.outline).exterior.buffer(0.051, join_style="mitre")
        assert having(room, "kind:door") and having(room, "kind:window"), room.id
        assert all(walls.contains(footprint(thing)) for thing in having(room, "role:opening")), room.id


def test_chairs_face_their_table(rooms):
    for room in rooms:
        for chair in having(room, "kind:dining chair"):
            assert footprint(having(room, "kind:dining table")[0]).contains(ahead(chair, 0.5)), room.id


def test_every_label_is_in_the_vocabulary(rooms):
    vocabulary = default_vocabulary()
    for thing in {thing for room in rooms for thing in room.objects}:
        assert vocabulary.kinds.find(thing.category)
        labels = (thing.style, thing.material, thing.color)
        trees = (vocabulary.styles, vocabulary.materials, vocabulary.colors)
        assert all(tree.find(label) for label, tree in zip(labels, trees, strict=True) if label)


def test_most_of_a_room_shares_one_style(rooms):
    styles = [[thing.style for thing in room.objects if thing.style] for room in rooms]
    shares = [Counter(each).most_common(1)[0][1] / len(each) for each in styles]
    assert 0.8 < sum(shares) / len(shares) < 0.95


def test_everyday_edits_have_several_matches(rooms):
    marble = [room for room in rooms if having(room, "kind:nightstand", "material:marble")]
    assert sum(not having(room, "kind:wardrobe") for room in marble) >= 5
    for wanted in (
        ("kind:single bed",),
        ("kind:sofa", "material:leather"),
        ("kind:sofa", "material:velvet", "color:green"),
        ("kind:coffee table", "word:round", "material:glass"),
        ("kind:dining table", "material:oak"),
        ("kind:bed", "word:tufted"),
    ):
        assert sum(bool(having(room, *wanted)) for room in rooms) >= 3, wanted
