"""The official Python client, driven by clients.mjs: a call on each line of standard input, its result on standard output.

The line `null` lists the tools.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, types


async def accept(context, params):
    print(json.dumps({"asked": params.message}), flush=True)
    return types.ElicitResult(action="accept", content={})


async def main(target, elicits):
    server = target.get("url") or StdioServerParameters(**target)
    async with Client(server, elicitation_callback=accept if elicits else None) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            call = json.loads(line)
            if call is None:
                print(json.dumps([tool.name for tool in (await client.list_tools()).tools]), flush=True)
                continue
            result = await client.call_tool(call["name"], call["arguments"])
            print(result.model_dump_json(by_alias=True), flush=True)


asyncio.run(main(*json.loads(sys.argv[1])))
