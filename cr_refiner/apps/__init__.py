"""The command line, the web page and the MCP server."""
