import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from cr_refiner.apps.mcp_server import mcp_server
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room

BEDROOM = "demo/bedroom-1"


def calls(room_id, other_id):
    return {
        "find_rooms": {"description": "a bedroom with a wardrobe"},
        "describe_room": {"room_id": room_id},
        "search_by_edit": {"room_id": room_id, "edit": "add a wardrobe", "k": 2},
        "compare_rooms": {"room_id": room_id, "other_id": other_id},
        "draw_room": {"room_id": room_id},
    }


async def test_a_real_client_lists_and_calls_every_tool_of_the_command(demo_library):
    command = str(Path(sys.executable).with_name("cr-refiner"))
    server = StdioServerParameters(
        command=command, args=["mcp", "--index", str(demo_library.path)], env=dict(os.environ)
    )
    examples = calls(BEDROOM, "demo/living-room-2")
    async with Client(server) as client:
        listed = (await client.list_tools()).tools
        results = {name: await client.call_tool(name, arguments) for name, arguments in examples.items()}
    assert [tool.name for tool in listed] == list(examples)
    assert all(tool.description and tool.annotations.read_only_hint for tool in listed)
    assert not any(result.is_error for result in results.values())
    found = results["search_by_edit"].structured_content
    expected = demo_library.search("add a wardrobe", BEDROOM, 2)
    assert [each["room_id"] for each in found["matches"] + found["near_misses"]] == [
        match.room_id for match in expected.matches + expected.near_misses
    ]
    assert "<svg" in results["draw_room"].content[1].resource.text


async def test_unknown_keys_stay_out_of_every_result():
    def room(name, *kinds):
        things = [{"category": kind, "price": "secret"} for kind in kinds]
        return Room.from_dict({"id": name, "type": "Bedroom", "client": "secret", "objects": things})

    library = RoomLibrary.from_rooms([room("a", "bed"), room("b", "bed", "wardrobe")])
    async with Client(mcp_server(library)) as client:
        for name, arguments in calls("a", "b").items():
            result = await client.call_tool(name, arguments)
            assert not result.is_error and "secret" not in result.model_dump_json()


async def test_bad_arguments_are_errors_with_a_cure_and_no_path_is_read(demo_library):
    async with Client(mcp_server(demo_library)) as client:
        misspelt = await client.call_tool("describe_room", {"room_id": "demo/bedrom-1"})
        too_many = await client.call_tool("find_rooms", {"description": "a bedroom", "k": 1000})
        path = await client.call_tool("describe_room", {"room_id": str(next(demo_library.path.rglob("*.jsonl")))})
    assert misspelt.is_error and BEDROOM in misspelt.content[0].text
    assert too_many.is_error and path.is_error
