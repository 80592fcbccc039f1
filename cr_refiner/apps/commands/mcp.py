"""`cr-refiner mcp`."""

from cr_refiner.apps.commands import options
from cr_refiner.errors import needs_extra


def mcp(index: options.IndexOption) -> None:
    """Serve the library's tools to an MCP client, over standard input and output."""
    with needs_extra("mcp", "the MCP server"):
        from cr_refiner.apps.mcp_server import mcp_server
    from cr_refiner.library.library import RoomLibrary

    mcp_server(RoomLibrary.open(index)).run("stdio")
