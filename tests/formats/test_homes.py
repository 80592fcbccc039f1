"""What each format of whole homes does in its own way."""

import json
import math

import pytest

from cr_refiner.formats.reading import read_rooms
from cr_refiner.rooms.geometry import floor_area
from tests.formats import writers
from tests.formats.writers import drawn_room, home, piece, scanned, scanned_wall


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def contents(rooms):
    return {room.id.partition("/")[2]: [thing.category for thing in room.objects] for room in rooms}


def test_sweet_home_pieces_go_to_the_named_room_on_their_storey(read):
    levels = "<level id='a' name='Ground' elevation='0'/><level id='b' name='Upstairs' elevation='262'/>"
    layer = "<level id='c' name='Furniture' elevation='262'/><level id='d' elevation='262' viewable='false'/>"
    bed = piece("Bed", size=(2, 1, 2))
    nested = f"<furnitureGroup level='b'><furnitureGroup>{bed}</furnitureGroup></furnitureGroup>"
    rooms, account = read(
        home(
            levels, layer, nested, piece("Sofa", level="a"), piece("Shelf", tag="shelfUnit", level="c"),
            piece("Piano", level="d"), piece("Desk", level="b", visible="false"),
            piece("Bench", (9, 0.5, 9), level="a"),
            drawn_room("", box(1, 1, 3, 3), "a"), drawn_room("Lounge", level="a"), drawn_room("Bedrom #3", level="b"),
        )
    )  # fmt: skip
    assert contents(rooms) == {"room": [], "Lounge": ["sofa"], "Bedrom 3": ["bed", "shelf"]}
    assert (rooms[2].type, rooms[2].extra["level"], rooms[2].objects[0].position[1]) == ("bedroom", "Upstairs", 0.5)
    assert account.left_out == {"hidden in the plan": {"Piano": 1, "Desk": 1}, "outside every room": {"Bench": 1}}


def test_a_door_belongs_to_the_rooms_on_both_sides_and_faces_into_each(read):
    door = piece("Door", (3.05, 1, 0.5), (0.8, 2, 0.1), 90, tag="doorOrWindow")
    around = {"A": box(0, 0, 3, 3), "B": box(3.1, 0, 6, 3), "C": box(0, -3, 6, -0.05)}
    rooms, _ = read(home(door, *(drawn_room(*each) for each in around.items())))
    assert [[thing.yaw for thing in room.objects] for room in rooms] == [[270], [90], []]


def test_a_home_with_no_rooms_drawn_gets_them_from_its_walls(read):
    ends = [*zip(box(0, 0, 800, 400), [*box(0, 0, 800, 400)[1:], (0, 0)], strict=True), ((500, 0), (500, 400))]
    walls = [f"<wall xStart='{a[0]}' yStart='{a[1]}' xEnd='{b[0]}' yEnd='{b[1]}'/>" for a, b in ends]
    rooms, _ = read(home(piece("Sofa"), piece("Bed", (6, 0.5, 2)), *walls))
    assert [(room.type, floor_area(room)) for room in rooms] == [("living room", 20), ("bedroom", 12)]


@pytest.mark.parametrize(
    ("name", "listed", "size", "category"),
    [
        ("Bureau", "eTeks#desk", (1.4, 0.77, 0.7), "desk"),
        ("Chaise", "eTeks#chair", (0.4, 0.9, 0.4), "chair"),
        ("Bar Stool 2", "eTeks#kitchenCabinet", (0.4, 0.9, 0.4), "bar stool"),
        ("Chest", "eTeks#chest", (1, 0.8, 0.55), "chest of drawers"),
        ("Carpet", "eTeks#texturableBox", (2, 0.01, 2), "rug"),
        ("Box", "eTeks#texturableBox", (2, 2, 2), "building part"),
        ("Letto ciliegio", "Someone#lettoCiliegio", (1.8, 0.65, 2), "bed"),
    ],
)
def test_a_sweet_home_piece_is_known_by_its_catalogue_id_unless_renamed(read, name, listed, size, category):
    [room], _ = read(home(piece(name, size=size, catalogId=listed, color="FF264A78")))
    [thing] = room.objects
    assert (thing.category, thing.extra["name"], thing.color) == (category, name, "navy")


def test_a_tilted_piece_has_its_size_in_the_plan(read):
    [room], _ = read(home(piece("Mirror", size=(1, 2, 0.1), pitch=0.3, depthInPlan=70, heightInPlan=190)))
    assert room.objects[0].size == (1, 1.9, 0.7)


def test_a_scan_is_split_at_its_walls_and_between_the_sections_of_an_open_plan(read):
    corners = box(0, 0, 12, 4)
    walls = [*zip(corners, corners[1:] + corners[:1], strict=True), ((4, 0.1), (4, 3.9))]
    labels = {"bedroom": 2, "livingRoom": 6, "kitchen": 10}
    things = {"bed": 3, "sofa": 5, "refrigerator": 11}
    scan = {
        "walls": [scanned_wall(a, b) for a, b in walls],
        "objects": [scanned(kind, (x, 0.5, 2), (1, 1, 1), 0) for kind, x in things.items()],
        "sections": [{"label": label, "center": [x, 0, 2]} for label, x in labels.items()],
    }
    rooms, _ = read(json.dumps(scan))
    assert contents(rooms) == {"bedroom": ["bed"], "livingRoom": ["sofa"], "kitchen": ["refrigerator"]}
    assert list(map(floor_area, rooms)) == pytest.approx([16, 16, 16], abs=0.1)


def test_a_scan_is_turned_square_and_its_l_shaped_sofa_is_one_piece(read):
    main = scanned("sofa", (2, 0.4, 0.5), (2.4, 0.8, 1), 0, 31, SofaType="lShaped")
    wing = scanned("sofa", (2.7, 0.4, 1.4), (0.8, 0.8, 1), 270, 31, SofaType="lShapedExtension")
    [room], _ = read(json.dumps(writers.roomplan(31) | {"objects": [wing, main], "doors": [], "windows": []}))
    [sofa] = room.objects
    assert (sofa.category, sofa.yaw) == ("L-shaped sofa", 0)
    assert (*sofa.size, *sofa.position) == pytest.approx((2.4, 0.8, 1.8, 2, 0.4, 0.9), abs=0.001)


@pytest.mark.parametrize(
    ("label", "title", "category"),
    [
        ("Drawer Chest / Corner cabinet", "bed/king-size bed", "double bed"),
        ("Bed Frame", "bed/king-size bed", "Bed Frame"),
        ("Two-seat Sofa", "", "Two-seat Sofa"),
        (None, "sofa/double seat sofa", "loveseat"),
        (None, "cabinet/floor-based cabinet", "cabinet"),
        (None, "electronics/TV - wall-attached", "television"),
        (None, "", "unnamed object"),
    ],
)
def test_a_3d_front_piece_takes_its_label_unless_its_title_and_size_agree_against_it(tmp_path, label, title, category):
    house, models = writers.front3d()
    house["furniture"][0]["title"], models[0]["category"] = title, label
    path, labels = (
        writers.write_json(tmp_path / "h.json", house),
        writers.write_json(tmp_path / "x/labels.json", models),
    )
    [room] = read_rooms([path], model_info=labels)
    assert (room.id, room.objects[0].category) == ("0123abcd/Bedroom-7", category)


def test_a_wild_3d_front_scale_costs_the_piece_only_its_size(read, tmp_path):
    house, models = writers.front3d()
    house["scene"]["room"][0]["children"][0]["scale"] = [100, 100, 100]
    writers.write_json(tmp_path / "model_info.json", models)
    [room], account = read(json.dumps(house))
    assert (room.objects[0].category, room.objects[0].size) == ("King-size Bed", None)
    assert "wildly wrong" in account.lines()[1]


def test_a_slanted_3d_front_window_keeps_its_width_and_facing(read, tmp_path):
    house, models = writers.front3d()
    floor = {"uid": "floor", "type": "Floor", "xyz": [0, 0, 0, 6, 0, 0, 0, 0, 6], "faces": [0, 1, 2]}
    house["mesh"] = [floor, {"uid": "w", "type": "Window", "xyz": [2, 1, 4, 4, 1, 2, 4.1, 2, 2.1, 2.1, 2, 4.1]}]
    writers.write_json(tmp_path / "model_info.json", models)
    [room], _ = read(json.dumps(house))
    assert (room.objects[-1].size[0], room.objects[-1].yaw) == pytest.approx((math.sqrt(8), 225), abs=0.001)


def test_procthor_keeps_the_television_on_a_stand_but_not_the_egg(read, tmp_path):
    house, assets = writers.procthor()
    for name in ("Television", "Egg"):
        assets[name] = [{"assetId": f"{name}_1", "objectType": name, "boundingBox": {"x": 1, "y": 1, "z": 1}}]
    house["objects"][1]["children"] = [house["objects"][1] | {"assetId": name} for name in ("Television_1", "Egg_1")]
    lines = f"{json.dumps(house)}\n" * 2
    [failure] = read(lines)[1].failures
    assert "--asset-database" in failure
    rooms, account = read(lines, "train.jsonl", asset_database=writers.write_json(tmp_path / "assets.json", assets))
    assert [room.id for room in rooms] == ["train/Bedroom-2", "train-1/Bedroom-2"]
    assert rooms[0].objects[2].category == "television"
    assert account.left_out == {"small clutter on or in furniture": {"Egg": 2}}


def test_an_ifc_model_with_no_spaces_gives_a_room_for_each_furnished_storey(read):
    rooms, _ = read(writers.ifc().replace(b"IFCSPACE(", b"IFCBUILDING("))
    assert contents(rooms) == {"First floor": ["bed", "nightstand", "wardrobe", "armchair"]}


def test_nan_in_a_3d_front_house_costs_only_what_it_touches(read, tmp_path):
    house, models = writers.front3d()
    house["mesh"][0]["uv"] = house["mesh"][3]["xyz"] = house["scene"]["room"][0]["children"][1]["pos"] = [math.nan] * 3
    writers.write_json(tmp_path / "model_info.json", models)
    rooms, account = read(json.dumps(house))
    assert contents(rooms) == {"Bedroom-7": ["King-size Bed", "Wardrobe", "armchair", "window"]}
    assert (floor_area(rooms[0]), len(account.left_out), account.failures) == (18.5, 2, [])
