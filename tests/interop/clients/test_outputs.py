"""Calls two writes that have an output schema, many times, and then asks for each other kind of result.

The SDK raises if a result does not fit.
"""

import asyncio
import json
import sys

from sdk import connect


async def main(url, major, calls):
    async with connect(major, url, "any") as (client, revision):
        tools = [tool.model_dump(by_alias=True) for tool in (await client.list_tools()).tools]
        results = [
            (await client.call_tool("create_issue" if call % 4 else "add_labels", {})).model_dump(by_alias=True)
            for call in range(int(calls))
        ]
        results.append((await client.call_tool("list_issues", {})).model_dump(by_alias=True))
        kinds = [(await client.call_tool("export", {})).model_dump(mode="json")["content"] for _ in range(10)]
    seen = {
        "kinds": kinds,
        "revision": revision,
        "with_schema": sum(tool["outputSchema"] is not None for tool in tools),
        "completed": sum(not result["isError"] for result in results),
        "structured": sum(result["structuredContent"] is not None for result in results),
    }
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
