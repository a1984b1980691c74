"""A low-level server on the official Python SDK 2.x, for the client's tests.

Its tool `pay` acts, and then builds an invalid result. Its tool `count` says
how often it acted. It prints its URL.
"""

import socket

import uvicorn
from mcp.server.lowlevel import Server
from mcp.types import CallToolRequestParams, CallToolResult

payments: list[str] = []


async def call_tool(_context: object, params: CallToolRequestParams) -> CallToolResult:
    text: str | None = str(len(payments))
    if params.name == "pay":
        payments.append(params.name)
        text = None
    return CallToolResult.model_validate({"content": [{"type": "text", "text": text}]})


app = Server("python", on_call_tool=call_tool).streamable_http_app()
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="critical")).run(sockets=[listener])
