import pytest

from cr_refiner.rooms.room import Room
from tests.scripted_server import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def room():
    def thing(category, material, x, z, **more):
        return {"category": category, "material": material, "position": [x, 0.4, z], "size": [1, 0.8, 1], **more}

    objects = [
        thing("Three-Seat / Multi-seat Sofa", "Leather", 2, 0.5, style="Modern", price="PRICE-4410"),
        thing("Coffee Table", "Glass", 2, 2, description="A low table."),
        thing("armchair", "Cloth", 0.5, 0.6),
    ]
    return Room.from_dict({"id": "ID-harbour-7", "type": "LivingRoom", "client": "CLIENT-NAME", "objects": objects})
