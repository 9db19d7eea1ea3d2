"""Writes docs/mcp-tools.md from what build/hotprof lists. A test keeps the page equal to it."""
import json
from pathlib import Path

from client import Stdio

ROOT = Path(__file__).resolve().parents[2]
PATH = ROOT / "docs/mcp-tools.md"
OPENING = """\
# MCP tools, resources and prompts

`python3 tests/mcp/reference.py` writes this page from the operation table. [mcp.md](mcp.md) says
how to connect, and what all results have in common.
"""
COMMON_PARAMETERS = {"max_bytes"}


def table(titles, rows):
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines) if len(lines) > 2 else ""


def parameter_row(name, schema, required, meaning):
    kind = ", ".join(f"`{choice}`" for choice in schema.get("enum", [])) or schema["type"]
    default = f"`{json.dumps(schema['default'])}`" if "default" in schema else ""
    return [f"`{name}`", kind, "required" if required else default, meaning]


def result_table(members):
    return table(["Result", "Type", "Meaning"],
                 [[f"`{name}`", member["type"], member["description"]]
                  for name, member in members.items()])


def tool_section(tool, whole):
    inputs = tool["inputSchema"]
    parts = [
        f"## {tool['name']}\n", tool["description"] + "\n",
        table(["Parameter", "Type", "Default", "Meaning"],
              [parameter_row(name, schema, name in inputs.get("required", []),
                             whole["parameters"][name])
               for name, schema in inputs["properties"].items() if name not in COMMON_PARAMETERS]),
        result_table(whole["results"])]
    return "\n".join(filter(None, parts))


def page(server):
    def listed(method, key):
        return server.request(method)["result"][key]

    tools = listed("tools/list", "tools")
    resources = (listed("resources/list", "resources")
                 + listed("resources/templates/list", "resourceTemplates"))
    whole = json.loads(server.request("resources/read", {"uri": "hotprof://tools"})
                       ["result"]["contents"][0]["text"])
    return "\n".join([
        OPENING,
        table(["Tool", "Purpose"],
              [[f"[`{tool['name']}`](#{tool['name']})", tool["title"]] for tool in tools]),
        table(["Resource", "Content"],
              [[f"`{row.get('uri') or row['uriTemplate']}`", row["description"]]
               for row in resources]),
        table(["Prompt", "Arguments", "Purpose"],
              [[f"`{row['name']}`",
                ", ".join(f"`{a['name']}`" + ("" if a["required"] else " (optional)")
                          for a in row["arguments"]),
                row["description"]] for row in listed("prompts/list", "prompts")]),
        *(tool_section(tool, whole[tool["name"]]) for tool in tools)])


if __name__ == "__main__":
    built = Stdio(program=[ROOT / "build/hotprof", "mcp-serve"])
    PATH.write_text(page(built))
    built.close()
