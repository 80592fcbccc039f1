"""One asymmetric bedroom, written in each format by that format's own conventions.

Seen from above with z down the page: an L-shaped room with the bed against the top wall, a nightstand on one side of
it only, a wardrobe against the right wall, an armchair at a slant, a window on the left and a door at the bottom.
"""

import json
import math
import zipfile
from io import BytesIO

OUTLINE = [(0, 0), (5, 0), (5, 3), (3.5, 3), (3.5, 4), (0, 4)]
# Kind, centre, size (width, height, depth) and yaw.
FURNITURE = [
    ("bed", (2.0, 0.5, 1.05), (1.6, 1.0, 2.1), 0),
    ("nightstand", (0.9, 0.25, 0.2), (0.5, 0.5, 0.4), 0),
    ("wardrobe", (4.7, 1.1, 1.5), (1.8, 2.2, 0.6), 270),
    ("armchair", (0.8, 0.45, 3.2), (0.8, 0.9, 0.7), 150),
]
WINDOW = ("window", (0.0, 1.5, 2.0), (1.2, 1.2, 0.1), 90)
DOOR = ("door", (2.6, 1.0, 4.0), (0.9, 2.0, 0.1), 180)
WALLS = list(zip(OUTLINE, OUTLINE[1:] + OUTLINE[:1], strict=True))


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    data = BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def native(room_id="bedroom"):
    things = [*FURNITURE, WINDOW, DOOR]
    objects = [{"category": kind, "position": at, "size": size, "yaw": yaw} for kind, at, size, yaw in things]
    return {"id": room_id, "type": "bedroom", "outline": OUTLINE, "objects": objects}


def front3d(uid="0123abcd-0000-0000-0000-000000000000"):
    """The house and its model_info. Each of the ways to state a size is used once."""
    labels = ["King-size Bed", "Nightstand", "Wardrobe", "armchair"]
    furniture, children = [], []
    for i, (_, (x, y, z), (w, h, d), yaw) in enumerate(FURNITURE):
        sizes = [
            {"size": [w / 2, d, h], "bbox": [w / 2, d, h]}, {"bbox": [w / 2, h, d]},
            {"size": [w, d, h], "bbox": [[w / 2, h, d]]}, {"size": [w / 2, d, h]},
        ]  # fmt: skip
        furniture.append({"uid": f"{i}/model", "jid": f"model-{i}", **sizes[i]})
        turn = [0, math.sin(math.radians(yaw) / 2), 0, math.cos(math.radians(yaw) / 2)]
        children.append({"ref": f"{i}/model", "pos": [x, y - h / 2, z], "rot": turn, "scale": [-2, 1, 1]})
    floor = [number for x, z in OUTLINE for number in (x, 0, z)]
    meshes = [
        {"uid": "floor", "type": "Floor", "xyz": floor, "faces": [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5]},
        {"uid": "window", "type": "Window", "xyz": [-0.05, 0.9, 1.4, 0.05, 2.1, 2.6, 0.05, 0.9, 1.4], "faces": []},
        {"uid": "glass", "type": "Window", "xyz": [0, 0.95, 1.45, 0, 2.05, 2.55, 0, 0.95, 2.55], "faces": []},
        {"uid": "door", "type": "Door", "xyz": [2.15, 0, 3.95, 3.05, 2, 4.05, 3.05, 0, 3.95], "faces": []},
    ]
    children += [{"ref": mesh["uid"], "pos": [0, 0, 0], "rot": [0, 0, 0, 1], "scale": [1, 1, 1]} for mesh in meshes]
    scene = {"room": [{"type": "Bedroom", "instanceid": "Bedroom-7", "children": children}]}
    models = [{"model_id": f"model-{i}", "category": label, "style": "Nordic"} for i, label in enumerate(labels)]
    return {"uid": uid, "furniture": furniture, "mesh": meshes, "scene": scene}, models


def procthor():
    """The house and its asset database. Unity's z runs up the page, and its angles clockwise."""

    def point(x, y, z):
        return {"x": x, "y": y, "z": -z}

    types = ["Bed", "SideTable", "Wardrobe", "ArmChair"]
    objects, assets = [], {}
    for name, (_, at, size, yaw) in zip(types, FURNITURE, strict=True):
        rotation = {"x": 0, "y": 180 - yaw, "z": 0}
        objects.append({"id": "2|0", "assetId": f"asset_{len(objects)}", "position": point(*at), "rotation": rotation})
        box = dict(zip("xyz", size, strict=True))
        assets[name] = [{"assetId": objects[-1]["assetId"], "objectType": name, "boundingBox": box, "materials": []}]
    walls = [
        {"id": f"wall|{i}", "polygon": [point(a[0], 0, a[1]), point(b[0], 0, b[1]), point(a[0], 2.5, a[1])]}
        for i, (a, b) in enumerate(WALLS)
    ]
    return {
        "rooms": [{"id": "room|2", "roomType": "Bedroom", "floorPolygon": [point(x, 0, z) for x, z in OUTLINE]}],
        "objects": objects,
        "walls": walls,
        "doors": [{"wall0": "wall|4", "holePolygon": [{"x": 0.45, "y": 0}, {"x": 1.35, "y": 2}]}],
        "windows": [{"wall0": "wall|5", "holePolygon": [{"x": 1.4, "y": 0.9}, {"x": 2.6, "y": 2.1}]}],
    }, assets


def scanned(category, at, size, yaw, turn=0.0, **attributes):
    """A RoomPlan box, from a phone that started 1.4 m up and turned by `turn` degrees."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    c, s = math.cos(math.radians(yaw + turn)), math.sin(math.radians(yaw + turn))
    centre = [at[0] * cos + at[2] * sin, at[1] - 1.4, at[2] * cos - at[0] * sin]
    transform = [c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, *centre, 1]
    return {"category": {category: {}}, "dimensions": size, "transform": transform, "attributes": attributes}


def scanned_wall(a, b, turn=0.0):
    yaw = math.degrees(math.atan2(a[1] - b[1], b[0] - a[0]))
    return scanned("wall", ((a[0] + b[0]) / 2, 1.25, (a[1] + b[1]) / 2), (math.dist(a, b), 2.5, 0), yaw, turn)


def roomplan(turn=31.0):
    kinds = [("bed", {}), ("storage", {}), ("storage", {}), ("sofa", {"SofaType": "singleSeat"})]
    c, s = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    floor = {
        "dimensions": [5, 4, 0],
        "transform": [c, 0, -s, 0, -s, 0, -c, 0, 0, 1, 0, 0, 0, -1.4, 0, 1],
        "polygonCorners": [[x, -z, 0] for x, z in OUTLINE],
    }
    pairs = zip(kinds, FURNITURE, strict=True)
    return {
        "walls": [scanned_wall(a, b, turn) for a, b in WALLS],
        "floors": [floor],
        "objects": [scanned(kind, *thing[1:], turn, **attributes) for (kind, attributes), thing in pairs],
        "doors": [scanned(*DOOR, turn)],
        "windows": [scanned(*WINDOW, turn)],
    }


def piece(name, at=(2, 0.5, 2), size=(1, 1, 1), yaw=0, tag="pieceOfFurniture", **attributes):
    """A Sweet Home 3D piece: centimetres, and radians clockwise."""
    numbers = {"x": at[0], "y": at[2], "elevation": at[1] - size[1] / 2}
    numbers |= dict(zip(("width", "height", "depth"), size, strict=True))
    attributes = {key: round(value * 100, 3) for key, value in numbers.items()} | attributes
    stated = " ".join(f"{key}='{value}'" for key, value in attributes.items())
    return f"<{tag} name='{name}' angle='{math.radians(-yaw % 360)}' {stated}/>"


def drawn_room(name="Chambre", outline=OUTLINE, level=""):
    points = "".join(f"<point x='{x * 100}' y='{z * 100}'/>" for x, z in outline)
    return f"<room name='{name}' {level and f'level={level!r}'}>{points}</room>"


def home(*elements):
    return ("<?xml version='1.0'?>\n<home version='7000'>\n" + "\n".join(elements) + "\n</home>\n").encode()


def sweethome():
    names = [("Lit", "bed140x190"), ("Chevet", "bedsideTable"), ("Armoire", "wardrobe"), ("Fauteuil", "armchair")]
    pairs = zip(names, FURNITURE, strict=True)
    pieces = [piece(name, *thing[1:], catalogId=f"eTeks#{listed}") for (name, listed), thing in pairs]
    openings = [piece(name, *thing[1:], tag="doorOrWindow") for name, thing in (("Fenêtre", WINDOW), ("Porte", DOOR))]
    return home(*pieces, *openings, drawn_room())


def ifc(schema="IFC4", back="+y", in_space=False, baked=False):
    """In millimetres, on a storey 3 m up. IFC's y runs up the page. Each origin is a corner, not the centre."""
    import ifcopenshell.api
    import ifcopenshell.guid
    import numpy as np

    model = ifcopenshell.file(schema=schema)

    def run(command, **arguments):
        return ifcopenshell.api.run(command, model, **arguments)

    def made(ifc_class, name):
        return model.create_entity(ifc_class, GlobalId=ifcopenshell.guid.new(), Name=name)

    made("IfcProject", "Flat")
    run("unit.assign_unit")
    context = run("context.add_context", context_type="Model")
    body = run("context.add_context", context_type="Model", context_identifier="Body", parent=context)

    def shape(product, prisms, matrix):
        solids = []
        for corners, height in prisms:
            points = [model.createIfcCartesianPoint((x * 1000.0, y * 1000.0)) for x, y in corners]
            profile = model.createIfcArbitraryClosedProfileDef(
                "AREA", None, model.createIfcPolyline(points + points[:1])
            )
            origin = model.createIfcAxis2Placement3D(model.createIfcCartesianPoint((0.0, 0.0, 0.0)))
            up = model.createIfcDirection((0.0, 0.0, 1.0))
            solids.append(model.createIfcExtrudedAreaSolid(profile, origin, up, height * 1000.0))
        solid = model.createIfcShapeRepresentation(body, "Body", "SweptSolid", solids)
        product.Representation = model.createIfcProductDefinitionShape(None, None, [solid])
        at = model.createIfcCartesianPoint((matrix[:3, 3] * 1000).tolist())
        axes = (model.createIfcDirection(matrix[:3, column].tolist()) for column in (2, 0))
        product.ObjectPlacement = model.createIfcLocalPlacement(None, model.createIfcAxis2Placement3D(at, *axes))

    storey, space = made("IfcBuildingStorey", "First floor"), made("IfcSpace", "A101")
    space.LongName = "Bedroom"
    model.createIfcRelAggregates(ifcopenshell.guid.new(), None, None, None, storey, [space])
    shape(space, [([(x, -z) for x, z in OUTLINE], 2.5)], np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3]]))
    names = ["M_Bed-Standard:1525 x 2007mm", "Table-Bedside:500", "Wardrobe-Double Door", "Chair, arm", "W1", "D1"]
    products = []
    for name, (kind, (x, y, z), (w, h, d), yaw) in zip(names, [*FURNITURE, WINDOW, DOOR], strict=True):
        products.append(made({"window": "IfcWindow", "door": "IfcDoor"}.get(kind, "IfcFurnishingElement"), name))
        angle = math.radians(yaw + (180 if back == "-y" else 0))
        matrix = np.array(
            [[math.cos(angle), -math.sin(angle), 0, 0], [math.sin(angle), math.cos(angle), 0, 0], [0, 0, 1, 0]]
        )
        matrix[:, 3] = (x, -z, 3 + y) - matrix[:, :3] @ (w / 2, d / 2, h / 2)
        near, far = (d * 0.9, d) if back == "+y" else (0, d * 0.1)
        prisms = [([(0, 0), (w, 0), (w, d), (0, d)], h / 2), ([(0, near), (w, near), (w, far), (0, far)], h)]
        if baked:  # The turn is in the mesh, and the placement only shifts it.
            prisms = [((corners @ matrix[:2, :2].T).tolist(), height) for corners, height in prisms]
            matrix[:, :3] = np.eye(3)
        shape(products[-1], prisms, matrix)
    container = space if in_space else storey
    model.createIfcRelContainedInSpatialStructure(ifcopenshell.guid.new(), None, None, None, products, container)
    return model.to_string().encode()


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path
