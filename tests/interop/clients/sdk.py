"""Connects with the official SDK of the given major version."""

import contextlib


@contextlib.asynccontextmanager
async def connect(major, url, token):
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {token}"}
    if major == "1":
        import httpx
        from mcp import ClientSession

        async with (
            httpx.AsyncClient(headers=headers) as http,
            streamable_http_client(url, http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            yield session, (await session.initialize()).protocolVersion
    else:
        import httpx2
        from mcp import Client

        async with (
            httpx2.AsyncClient(headers=headers) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            yield client, client.protocol_version
