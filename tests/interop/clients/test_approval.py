"""Sends a message that needs approval with the official SDK, while Chromium grants it."""

import asyncio
import json
import os
import pathlib

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

MAILROOM = json.loads(os.environ["MAILROOM"])
HEADERS = {"Authorization": f"Bearer {MAILROOM['agent_key']}"}
APPROVE = pathlib.Path(__file__).with_name("approve.js")


async def main():
    asked, browsers = [], []

    async def open_page(_context, params):
        asked.append(params.mode)
        browsers.append(await asyncio.create_subprocess_exec(os.environ["TOOLROUTE_NODE"], APPROVE, params.url))
        return ElicitResult(action="accept")

    async with (
        httpx2.AsyncClient(headers=HEADERS) as http,
        Client(streamable_http_client(MAILROOM["url"], http_client=http), elicitation_callback=open_page) as client,
    ):
        result = await client.call_tool("send_message", MAILROOM["letter"])
    for browser in browsers:
        assert await browser.wait() == 0
    print(json.dumps({"asked": asked, "outcome": result.meta["toolroute/result"]["outcome"]}))


asyncio.run(main())
