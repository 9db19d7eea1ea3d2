#!/usr/bin/env python3
"""Asks a LangChain agent for the five hottest functions of a program, with hotprof as its tools.

    export OPENAI_BASE_URL=... OPENAI_API_KEY=... OPENAI_MODEL=...   # any compatible endpoint
    hotspots_agent.py --executable ./app --args input.txt --fast
    hotspots_agent.py --classic --executable ./app                   # without a model

It needs the packages mcp, langchain and langchain-openai; --classic needs only mcp.
hotprof is taken from $HOTPROF_BIN, or else from PATH.
"""
import argparse
import asyncio
import csv
import itertools
import json
import os
import sys
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

PROFILE_TOOL = "profile_for_hotspots"


def text_of(result: Any) -> str:
    return "\n".join(part.text for part in result.content if part.type == "text")


async def ask_directly(session: Any, request: dict[str, Any]) -> tuple[str, bool]:
    result = await session.call_tool(PROFILE_TOOL, request)
    lines = iter(text_of(result).splitlines())
    if result.isError or not any("HOTTEST FUNCTIONS" in line for line in lines):
        return text_of(result), False
    _titles, *rows = csv.reader(itertools.takewhile(bool, lines))
    return "\n".join(f"{rank}. {name}: {seconds} s, in {module}"
                     for rank, (name, seconds, _, module) in enumerate(rows[:5], 1)), True


async def ask_agent(session: Any, request: dict[str, Any]) -> tuple[str, bool]:
    from langchain.agents import create_agent
    from langchain_core.tools import StructuredTool
    from langchain_openai import ChatOpenAI

    def wrap(tool: Any) -> Any:
        async def call(**arguments: Any) -> str:
            return text_of(await session.call_tool(tool.name, arguments))
        return StructuredTool(name=tool.name, description=tool.description,
                              args_schema=tool.inputSchema, coroutine=call)

    # The model may profile and read, but not run the tools that delete or write elsewhere.
    tools = [wrap(tool) for tool in (await session.list_tools()).tools
             if tool.name == PROFILE_TOOL or tool.annotations.readOnlyHint]
    agent = create_agent(ChatOpenAI(model=os.environ["OPENAI_MODEL"]), tools)
    question = (f"Profile this program: {json.dumps(request)}. "
                "Which are its five hottest functions, and how much time does each take?")
    state = await agent.ainvoke({"messages": [{"role": "user", "content": question}]})
    return str(state["messages"][-1].content), True


async def answer(options: argparse.Namespace) -> tuple[str, bool]:
    # The profiled program inherits the server's environment, and has no use for the model's key.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
    server = StdioServerParameters(command=os.environ.get("HOTPROF_BIN", "hotprof"),
                                   args=["mcp-serve"], env=environment)
    request = {"executable": options.executable, "executable_arguments": options.args}
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        return await (ask_directly if options.classic else ask_agent)(session, request)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--executable", required=True, help="the program to profile")
    parser.add_argument("--classic", action="store_true", help="call the tool, without a model")
    parser.add_argument("--args", nargs=argparse.REMAINDER, default=[],
                        help="the program's arguments: all that follows, but a final --classic")
    options = parser.parse_args()
    if options.args[-1:] == ["--classic"]:
        options.classic, options.args = True, options.args[:-1]
    if not options.classic and not {"OPENAI_MODEL", "OPENAI_API_KEY"} <= set(os.environ):
        parser.error("set OPENAI_MODEL and OPENAI_API_KEY (and OPENAI_BASE_URL), or use --classic")
    text, succeeded = asyncio.run(answer(options))
    print(text, file=sys.stdout if succeeded else sys.stderr)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
