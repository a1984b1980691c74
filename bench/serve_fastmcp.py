"""FastMCP with 100 tools, stateless and with JSON answers, calling the API at the given address."""

import os
import socket
import sys
import threading

import httpx2
import uvicorn
from fastmcp import FastMCP
from fastmcp.server.dependencies import get_http_request

api = httpx2.AsyncClient(base_url=f"http://{sys.argv[1]}")
server = FastMCP("bench")


def credential() -> dict[str, str]:
    return {"authorization": get_http_request().headers["authorization"]}


async def get_item(id: str) -> str:
    """Show an item."""
    response = await api.get(f"/items/{id}", headers=credential())
    return str(response.raise_for_status().text)


async def create_item(
    name: str, owner: str, quantity: int, tags: list[str], active: bool, note: str | None = None
) -> str:
    """Create an item."""
    item = {"name": name, "owner": owner, "quantity": quantity, "tags": tags, "active": active, "note": note}
    response = await api.post("/items", json=item, headers=credential())
    return str(response.raise_for_status().text)


def exit_when_input_closes() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    server.tool(get_item, output_schema=None)
    for name in ["create_item", *(f"op{index}" for index in range(98))]:
        server.tool(create_item, name=name, output_schema=None)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    threading.Thread(target=exit_when_input_closes, daemon=True).start()
    app = server.http_app(path="/mcp", stateless_http=True, json_response=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


main()
