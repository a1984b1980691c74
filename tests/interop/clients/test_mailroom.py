"""Sends a message with the official SDK of the given major version, and prints what the SDK showed."""

import asyncio
import json
import os
import sys

from sdk import connect

MAILROOM = json.loads(os.environ["MAILROOM"])


async def main():
    async with connect(sys.argv[1], MAILROOM["url"], MAILROOM["workspace_key"]) as (client, revision):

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
