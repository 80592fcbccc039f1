"""The library's tools over the Model Context Protocol."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from inspect import signature
from typing import Any
from urllib.parse import quote

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, EmbeddedResource, TextContent, TextResourceContents, ToolAnnotations

from cr_refiner.errors import CRRefinerError
from cr_refiner.tools.room_tools import Result, RoomTools
from cr_refiner.tools.searchable import SearchableLibrary

_INSTRUCTIONS = (
    "A library of furnished rooms. Get a room's id with find_rooms, then use search_by_edit for rooms like it with a "
    "change made. A near miss is not a match: tell the user what it misses, and any words that could not be used."
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def mcp_server(library: SearchableLibrary) -> MCPServer[Any]:
    server = MCPServer("cr-refiner", instructions=_INSTRUCTIONS, version=version("cr-refiner"), log_level="WARNING")
    # A client may show the model all of a result, so even the data must be free of the rooms' own keys.
    for action in RoomTools(library, own_keys=False).all():
        server.add_tool(_as_tool(action), annotations=_READ_ONLY)
    return server


def _as_tool(action: Callable[..., Result]) -> Callable[..., CallToolResult]:
    @wraps(action)
    def run(**arguments: Any) -> CallToolResult:
        try:
            text, data = action(**arguments)
        except CRRefinerError as error:
            raise ToolError(str(error)) from error
        content: list[ContentBlock] = [TextContent(type="text", text=text)]
        if svg := data.pop("svg", None):
            uri = f"plan:///{quote(data['room_id'])}.svg"
            plan = TextResourceContents(uri=uri, mime_type="image/svg+xml", text=svg)
            content.append(EmbeddedResource(type="resource", resource=plan))
        return CallToolResult(content=content, structured_content=data)

    run.__signature__ = signature(action).replace(return_annotation=CallToolResult)  # type: ignore[attr-defined]
    return run
