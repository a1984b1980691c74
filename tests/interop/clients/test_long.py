"""Starts a job and does as each note says, with the SDK's default timeouts. Then it makes a slow call."""

import asyncio
import json
import sys

from sdk import connect


async def main(url, major, tool, first):
    progress = []

    async def note_progress(done, total, message):
        progress.append(done)

    async with connect(major, url, "ann") as (client, _):
        call = {"tool": tool, "arguments": json.loads(first)}
        while call:
            content = (await client.call_tool(call["tool"], call["arguments"])).content
            call = content[1:] and json.loads(content[1].text)["_note"].get("nextCall")
        await client.call_tool("rescan", {"tenths": 40}, progress_callback=note_progress)
    print(json.dumps({"job": content[0].text, "progress": progress}))


asyncio.run(main(*sys.argv[1:]))
