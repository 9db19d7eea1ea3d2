"""Lets a test drive the official Python client, as sdk_bridge.mjs does the TypeScript ones."""
import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def answer(session, method, params):
    progress = []

    async def note(*report):
        progress.append(report)

    ask = {
        "tools/list": session.list_tools,
        "tools/call": lambda: session.call_tool(**params, progress_callback=note),
        "resources/list": session.list_resources,
        "resources/templates/list": session.list_resource_templates,
        "resources/read": lambda: session.read_resource(**params),
        "prompts/list": session.list_prompts,
        "prompts/get": lambda: session.get_prompt(**params),
    }[method]
    result = await ask()
    return {**result.model_dump(mode="json", by_alias=True, exclude_none=True),
            "progress": len(progress)}


async def main():
    server = StdioServerParameters(command="hotprof", args=["mcp-serve"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await answer(session, *json.loads(line))), flush=True)


asyncio.run(main())
