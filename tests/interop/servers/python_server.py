"""A server on the official Python SDK, 1.x or 2.x, for the client's tests.

Usage: python_server.py stateful|stateless json|sse. It prints its URL.
"""

import socket
import sys
from importlib.metadata import version

import uvicorn
from mcp.types import ToolAnnotations

options = {
    "stateless_http": sys.argv[1] == "stateless",
    "json_response": sys.argv[2] == "json",
}

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP, Image

    server = FastMCP("python", log_level="CRITICAL", **options)
    options = {}
else:
    from mcp.server.mcpserver import Image, MCPServer

    server = MCPServer("python", log_level="CRITICAL")


@server.tool(annotations=ToolAnnotations.model_validate({"readOnlyHint": True}))
def add(a: int, b: int) -> dict[str, int]:
    """Add two integers."""
    return {"sum": a + b}


@server.tool()
def picture() -> Image:
    """Draw a picture."""
    return Image(data=b"\x89PNG", format="png")


@server.tool()
def refuse() -> str:
    """Always fail."""
    raise ValueError("out of stamps")


listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
config = uvicorn.Config(server.streamable_http_app(**options), log_level="critical")
uvicorn.Server(config).run(sockets=[listener])
