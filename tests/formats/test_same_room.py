"""One asymmetric room, written in each format, reads back as itself."""

import gzip
import json

import pytest
import shapely

from cr_refiner.formats.reading import read_rooms, rooms_from_bytes
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import default_vocabulary
from tests.formats import writers


def with_labels(name, write):
    def both(folder):
        house, labels = write()
        writers.write_json(folder / name, labels)
        return json.dumps(house).encode()

    return both


def as_json(value):
    return lambda folder: json.dumps(value).encode()


def old_procthor():
    house, assets = writers.procthor()
    for opening in house["doors"] + house["windows"]:
        opening["boundingBox"] = dict(zip(("min", "max"), opening.pop("holePolygon"), strict=True))
    return house, assets


FILES = {
    "native": as_json(writers.native()),
    "3D-FRONT": with_labels("model_info.json", writers.front3d),
    "ProcTHOR": with_labels("asset-database.json", writers.procthor),
    "ProcTHOR schema 0.0.1": with_labels("asset-database.json", old_procthor),
    "RoomPlan": as_json(writers.roomplan()),
    "RoomPlan from iOS 16, with no floor": as_json(writers.roomplan(-70) | {"floors": []}),
    "RoomPlan structure": as_json(writers.roomplan() | {"rooms": [writers.roomplan()]}),
    "Home.xml": lambda folder: writers.sweethome(),
    "Sweet Home 3D": lambda folder: writers.zipped({"Home": b"\xac\xed", "Home.xml": writers.sweethome()}),
    "IFC4": lambda folder: writers.ifc(),
    "IFC2x3, contained in the space": lambda folder: writers.ifc("IFC2X3", in_space=True),
    "IFC, modelled facing +y": lambda folder: writers.ifc(back="-y"),
    "IFC, with turns baked into the meshes": lambda folder: writers.ifc(baked=True),
    "zipped IFC": lambda folder: writers.zipped({"flat.ifc": writers.ifc()}),
    "gzipped Home.xml": lambda folder: gzip.compress(writers.sweethome()),
}


def of_kind(room, kind):
    kinds = default_vocabulary().kinds
    [thing] = [thing for thing in room.objects if kinds.is_a(kinds.resolve(thing.category), kind)]
    return thing


def assert_is_the_bedroom(room):
    """Turned and shifted so that the beds meet; never flipped."""
    room = moved(room, -of_kind(room, "bed").yaw)
    x, _, z = of_kind(room, "bed").position
    room = moved(room, shift=(2.0 - x, 1.05 - z))
    assert len(room.objects) == 6
    for kind, position, size, yaw in [*writers.FURNITURE, writers.WINDOW, writers.DOOR]:
        thing = of_kind(room, kind)
        assert thing.position == pytest.approx(position, abs=0.005), kind
        assert thing.size == pytest.approx(size, abs=0.005), kind
        assert (thing.yaw - yaw + 180) % 360 == pytest.approx(180, abs=0.1), kind
    assert shapely.Polygon(room.outline).symmetric_difference(shapely.Polygon(writers.OUTLINE)).area < 0.03
    assert default_vocabulary().room_type(room.type) == "bedroom"


@pytest.mark.parametrize("name", FILES)
def test_the_room_reads_back_from_a_file_whose_name_says_nothing(name, tmp_path):
    (tmp_path / "file").write_bytes(FILES[name](tmp_path))
    reading = read_rooms([tmp_path / "file"])
    [room] = reading
    assert reading.account.failures == []
    assert_is_the_bedroom(room)


def test_its_mirror_image_would_not_pass():
    room = writers.native()
    room["outline"] = [(-x, z) for x, z in room["outline"]]
    for thing in room["objects"]:
        thing |= {"position": (-thing["position"][0], *thing["position"][1:]), "yaw": -thing["yaw"]}
    with pytest.raises(AssertionError):
        assert_is_the_bedroom(Room.from_dict(room))


@pytest.mark.parametrize("name", ["native", "RoomPlan", "Sweet Home 3D"])
def test_the_room_reads_back_from_an_upload(name):
    [room] = rooms_from_bytes("upload", FILES[name](None))
    assert_is_the_bedroom(room)
