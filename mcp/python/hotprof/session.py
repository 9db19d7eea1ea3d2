"""Just enough of an MCP client to call the tools of `hotprof mcp-serve`."""
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, Optional


def find_hotprof() -> Optional[str]:
    """$HOTPROF_BIN, else the program installed with this package, else the one in PATH."""
    beside = Path(__file__).resolve().parent.joinpath("../../../../bin/hotprof")
    return shutil.which(os.environ.get("HOTPROF_BIN")
                        or (str(beside.resolve()) if beside.is_file() else "hotprof"))


def require_hotprof(program: Optional[str] = None) -> str:
    found = shutil.which(program) if program else find_hotprof()
    if not found:
        raise FileNotFoundError("hotprof was not found: put it in PATH, or set HOTPROF_BIN")
    return found


class Session:
    """A server on stdio. Leaving the `with` block ends it, and with it whatever it launched."""

    def __init__(self, program: Optional[str] = None) -> None:
        self._server = subprocess.Popen([require_hotprof(program), "mcp-serve"],
                                        stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, encoding="utf-8")
        self._last_id = 0

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._server.communicate()

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        """Returns the tool's structured result, or raises RuntimeError with its message."""
        assert self._server.stdin and self._server.stdout
        self._last_id += 1
        meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {}}
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": "tools/call",
                   "params": {"name": tool, "arguments": arguments, "_meta": meta}}
        print(json.dumps(request), file=self._server.stdin, flush=True)
        for reply in map(json.loads, self._server.stdout):
            if reply.get("id") != self._last_id:
                continue
            if "error" in reply:
                raise RuntimeError(reply["error"]["message"])
            if reply["result"].get("isError"):
                raise RuntimeError(reply["result"]["content"][0]["text"])
            return dict(reply["result"]["structuredContent"])
        raise subprocess.CalledProcessError(self._server.wait(), self._server.args)
