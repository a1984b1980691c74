"""Sends a message with the official SDK of the given major version, and prints what the SDK showed."""

import asyncio
import contextlib
import json
import os
import sys

MAILROOM = json.loads(os.environ["MAILROOM"])
HEADERS = {"Authorization": f"Bearer {MAILROOM['workspace_key']}"}


@contextlib.asynccontextmanager
async def connect(major):
    from mcp.client.streamable_http import streamable_http_client

    if major == "1":
        import httpx
        from mcp import ClientSession

        async with (
            httpx.AsyncClient(headers=HEADERS) as http,
            streamable_http_client(MAILROOM["url"], http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            yield session, (await session.initialize()).protocolVersion
    else:
        import httpx2
        from mcp import Client

        async with (
            httpx2.AsyncClient(headers=HEADERS) as http,
            Client(streamable_http_client(MAILROOM["url"], http_client=http)) as client,
        ):
            yield client, client.protocol_version


async def main():
    async with connect(sys.argv[1]) as (client, revision):

        async def call(name, arguments):
            return (await client.call_tool(name, arguments)).model_dump(by_alias=True, exclude_none=True)

        async def body(name, arguments):
            return json.loads((await call(name, arguments))["content"][0]["text"])

        async def error_code(name, arguments):
            try:
                await call(name, arguments)
            except Exception as error:  # noqa: BLE001 (the two versions name the class differently)
                return error.error.code

        tools = [tool.name for tool in (await client.list_tools()).tools]
        ids = {"inbox_id": MAILROOM["inbox_id"]}
        attachment = {"filename": "dot.png", "content_type": "image/png", "content": MAILROOM["png"]}
        mail = {"to": [MAILROOM["inbox_address"]], "subject": "Grüße", "text": 'Line one\n"two" 🙂'}
        await body("send_message", {**ids, **mail, "attachments": [attachment], "operation_key": "python"})
        listed = (await body("list_messages", ids))["messages"][0]
        ids["message_id"] = listed["id"]
        message = await body("get_message", ids)
        image = await call("get_attachment", {**ids, "attachment_id": message["attachments"][0]["id"]})
        missing = await call("get_inbox", {"inbox_id": "missing"})
        seen = {
            "revision": revision,
            "tools": tools,
            "subject": listed["subject"],
            "text": message["text"],
            "image": image["content"][0],
            "tool_error": {
                "isError": missing["isError"],
                "code": json.loads(missing["content"][0]["text"])["code"],
                "outcome": missing["_meta"]["toolroute/result"]["outcome"],
            },
            "invalid_arguments": await error_code("get_inbox", {"inbox": 1}),
            "unknown_tool": await error_code("create_api_key", {}),
        }
    print(json.dumps(seen))


asyncio.run(main())
