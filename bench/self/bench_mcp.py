"""The MCP server: its start beside the Python SDK's, its growth, and many clients at once."""
import http.client
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

from measure import BUILD, HOTPROF, ROOT, Command, Result, output, paired, record

MINIMAL_SERVER: Command = [BUILD / "mcp-clients/env/bin/python", "-W", "ignore", "-c",
                           "from mcp.server.fastmcp import FastMCP; FastMCP('peer').run()"]
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"}}
CLIENTS, CALLS_EACH = 32, 50


def request(number: int, method: str, params: Any) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def start(command: Command) -> "subprocess.Popen[str]":
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(server: "subprocess.Popen[str]", method: str, params: Any) -> Any:
    assert server.stdin and server.stdout
    print(request(0, method, params), file=server.stdin, flush=True)
    result = json.loads(server.stdout.readline())["result"]
    assert not result.get("isError"), result
    return result


def seconds_to_first_reply(command: Command) -> float:
    began = time.perf_counter()
    with start(command) as server:
        ask(server, "initialize", GREETING)
        return time.perf_counter() - began


def footprint(pid: int) -> tuple[int, int]:
    """Resident kilobytes, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024, len(os.listdir(f"/proc/{pid}/fd"))


def growth(run_id: str) -> Iterator[Result]:
    queries = [("get_hotspots", {"run_id": run_id}), ("list_profiling_runs", {"limit": 3}),
               ("explain_metric", {"metric_name": "DRAM_Bound"}), ("check_machine", {}),
               ("compare_runs", {"run_id_a": run_id, "run_id_b": run_id})]
    collection = ("profile_for_hotspots", {"executable": "true", "executable_arguments": []})
    with start([HOTPROF, "mcp-serve"]) as server:
        def footprint_after(calls: int, collect_every: int) -> tuple[int, int]:
            for i in range(calls):
                name, arguments = queries[i % len(queries)] if i % collect_every else collection
                ask(server, "tools/call", {"name": name, "arguments": arguments})
            return footprint(server.pid)

        # The warm-up fills the store of recent answers.
        before, after = footprint_after(900, 3), footprint_after(10000, 101)
    yield Result("memory after 10,000 calls / before them", after[0] / before[0], 1.05,
                 f"{after[0]} KB against {before[0]} KB; 100 were collections")
    yield Result("descriptors gained over those calls", after[1] - before[1], 0)


def wrong_answers(port: int, client: int, run_id: str) -> int:
    """Each client asks for its own run, over a connection of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    call = {"name": "list_profiling_runs", "arguments": {"labels": {"client": str(client)}}}
    wrong = 0
    for number in range(client * CALLS_EACH, (client + 1) * CALLS_EACH):
        connection.request("POST", "/mcp", request(number, "tools/call", call),
                           {"Content-Type": "application/json", "Authorization": "Bearer bench",
                            "MCP-Protocol-Version": "2025-11-25"})
        reply = json.loads(connection.getresponse().read())
        found = [row["run_id"] for row in reply["result"]["structuredContent"]["runs"]]
        wrong += (reply["id"], found) != (number, [run_id])
    connection.close()
    return wrong


def concurrency() -> Result:
    runs = [record(["-L", f"client={client}", "true"])["run_id"] for client in range(CLIENTS)]
    command: Command = [HOTPROF, "mcp-serve", "--transport", "http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, "HOTPROF_MCP_TOKEN": "bench"}) as server:
        assert server.stderr
        try:
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
            began = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                wrong = sum(pool.map(wrong_answers, [port] * CLIENTS, range(CLIENTS), runs))
            rate = CLIENTS * CALLS_EACH / (time.perf_counter() - began)
        finally:
            server.terminate()
    return Result(f"wrong answers to {CLIENTS} concurrent HTTP clients", wrong, 0,
                  f"{CLIENTS * CALLS_EACH} calls, {rate:.0f} a second")


def run() -> Iterator[Result]:
    output(["env", "-C", ROOT, "bash", ".ci/steps/mcp.sh"])
    yield paired("start to first reply / a minimal Python SDK server",
                 lambda: seconds_to_first_reply([HOTPROF, "mcp-serve"]),
                 lambda: seconds_to_first_reply(MINIMAL_SERVER), 7, 0.05)
    yield from growth(record([BUILD / "self_gap_spinner", "0.2", "1"])["run_id"])
    yield concurrency()
