"""Real files, against counts and measures that an independent script took from them."""

import json
import math
from functools import cache

import pytest

from cr_refiner.formats.reading import read_rooms
from cr_refiner.rooms.geometry import axes, floor_area, moved


@pytest.fixture(scope="module")
def samples(test_data):
    """For a format's folder: each file's expected facts, rooms and account."""
    expected = json.loads((test_data / "expected.json").read_text())

    @cache
    def of(folder):
        found = []
        for name, facts in expected.items():
            if name.startswith(f"{folder}/") and facts["rooms"]:
                reading = read_rooms([test_data / name], unit="in")
                found.append((facts, list(reading), reading.account))
                assert reading.account.failures == []
        assert found
        return found

    return of


def furniture(rooms):
    return [thing for room in rooms for thing in room.objects if thing.category not in ("door", "window")]


def left_out(account, *words):
    return sum(names.total() for why, names in account.left_out.items() if any(word in why for word in words))


def is_there(item, rooms, centre, front=None):
    """Whether a room holds something of this size at this place, in the file's own heights and directions."""
    for room in rooms:
        extra = room.extra or {}
        for thing in moved(room, -extra.get("turned", 0)).objects:
            x, y, z = thing.position
            if math.dist((x, y + extra.get("elevation", 0), z), centre) < 0.003 and (
                math.dist(thing.size, item["size"]) < 0.003 and (not front or math.dist(axes(thing)[1], front) < 0.003)
            ):
                return True
    return False


def test_sweet_home_3d_homes_agree_in_counts_places_sizes_and_facings(samples):
    for facts, rooms, account in samples("sh3d"):
        assert len(rooms) == facts["rooms"]
        pieces = furniture(rooms)
        assert len(pieces) + left_out(account, "outside", "invisible") == facts["furniture"]
        assert left_out(account, "outside") <= facts["in_no_room"]
        for item in (item for item in facts["items"] if item["room"]):
            named = [room for room in rooms if (room.extra or {}).get("name") == item["room"][-1]]
            assert is_there(item, named, item["centre"], item["front"][::2]), item


def test_roomplan_scans_agree_in_counts_areas_places_sizes_and_facings(samples):
    for facts, rooms, _ in samples("roomplan"):
        joined = [thing for thing in furniture(rooms) if thing.category == "L-shaped sofa"]
        assert len(furniture(rooms)) + len(joined) == facts["furniture"]
        assert all(room.extra["elevation"] == pytest.approx(facts["floor_y"], abs=0.001) for room in rooms)
        total = sum(map(floor_area, rooms))
        if len(facts["sections"]) == 1:
            assert (len(rooms), total) == (1, pytest.approx(facts["floor_area_m2"], abs=0.01))
        else:
            assert len(rooms) >= 3
            assert 0.85 * facts["floor_area_m2"] < total <= facts["floor_area_m2"] + 0.01
        for item in (item for item in facts["items"] if not (joined and item["name"] == "sofa")):
            assert is_there(item, rooms, item["centre"], item["front"][::2]), item


def test_ifc_models_agree_in_counts_places_and_sizes(samples):
    for facts, rooms, _ in samples("ifc"):
        assert (len(rooms), len(furniture(rooms))) == (facts["rooms"], facts["furniture"])
        for kind in ("door", "window"):
            distinct = {thing.extra["guid"] for room in rooms for thing in room.objects if thing.category == kind}
            assert len(distinct) == facts[f"{kind}s"]
        for item in facts["items"]:
            (x, y, z), (right_x, right_y, _) = item["centre"], item["local_x_axis"]
            front = (right_y, right_x) if "Bed" in item["name"] or "Sofa" in item["name"] else None
            named = [room for room in rooms if room.extra["name"] == item["container"][2]]
            assert is_there(item, named, (x, z, -y), front), item


def test_procthor_houses_agree_in_counts_places_sizes_and_facings(samples):
    for facts, rooms, account in samples("procthor"):
        assert len(rooms) == facts["rooms"]
        assert len(furniture(rooms)) >= facts["furniture"]
        assert left_out(account, "outside") == 0
        if "objects_with_children" in facts:
            assert len(furniture(rooms)) + left_out(account, "small") == facts["objects_with_children"]
        for item in facts["items"]:
            (x, y, z), (front_x, _, front_z) = item["centre"], item["front"]
            assert is_there(item, rooms, (-x, y, z), (-front_x, front_z)), item


def test_the_schedule_agrees_in_counts_and_sizes(samples):
    [(facts, rooms, _)] = samples("schedule")
    assert (len(rooms), len(furniture(rooms))) == (facts["rooms"], facts["furniture"])
    for item in facts["items"]:
        [room] = [room for room in rooms if room.extra["name"] == item["room"]]
        [thing] = [thing for thing in room.objects if thing.extra["name"] == item["name"]]
        assert thing.size == pytest.approx(item["size"], abs=0.001)


@pytest.mark.parametrize(
    ("name", "cure"), [("sh3d/legacy_java_only_home1.sh3d", "5.3 or later"), ("schedule", "pass --unit")]
)
def test_a_sample_that_cannot_be_read_is_refused_with_its_cure(test_data, name, cure):
    reading = read_rooms([test_data / name])
    assert list(reading) == []
    [failure] = reading.account.failures
    assert cure in failure


def test_3d_front_rooms_agree_with_the_corpus_that_was_measured_from_meshes(test_data, real_rooms):
    reading = read_rooms([test_data / "3dfront"])
    shared = [(room, real_rooms[room.id]) for room in reading if room.id in real_rooms]
    assert (len(shared), reading.account.failures) == (5, [])
    for ours, theirs in shared:
        # The corpus recentres each room, so its first object gives the shift.
        anchor = theirs.objects[0]
        same = next(thing for thing in ours.objects if thing.category == anchor.category)
        ours = moved(ours, shift=(anchor.position[0] - same.position[0], anchor.position[2] - same.position[2]))
        for their in theirs.objects:
            our = min(ours.objects, key=lambda thing: math.dist(thing.position, their.position))
            assert our.position == pytest.approx(their.position, abs=0.015)
            assert our.size == pytest.approx(their.size, abs=0.015 if their.style else 0.07)
            assert (our.yaw - their.yaw + 180) % 360 == pytest.approx(180, abs=0.1)
            assert their.style is None or (our.style, our.material) == (their.style, their.material)
        assert floor_area(ours) == pytest.approx(floor_area(theirs), rel=0.05)
