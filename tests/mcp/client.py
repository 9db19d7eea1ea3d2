"""Bare MCP clients, for tests that must control every byte, and what those tests share."""
import http.client
import json
import os
import queue
import re
import subprocess
import threading
import time
import unittest
from pathlib import Path

META = "io.modelcontextprotocol/"
LEGACY, MODERN = "2025-11-25", "2026-07-28"
MODERN_META = {META + "protocolVersion": MODERN, META + "clientCapabilities": {}}
PATIENCE = 60


def message(method, params=None, id=None):
    parts = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    return {key: value for key, value in parts.items() if value is not None}


def greeting(version=LEGACY):
    return {"protocolVersion": version, "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"}}


def tool_call(name, arguments, **meta):
    return {"name": name, "arguments": arguments, "_meta": meta}


def script(text, **more):
    """The arguments of profile_for_hotspots for a shell script."""
    return {"executable": "sh", "executable_arguments": ["-c", text], **more}


def lingering(name):
    """A program that writes its pid to the file `name`, and then stays."""
    return script(f"echo $$ >{name}.new; mv {name}.new {name}; exec sleep 300")


def text_of(result):
    return result["content"][0]["text"]


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def pid_in(name):
    eventually(Path(name).exists, f"the file {name}")
    pid = int(Path(name).read_text())
    Path(name).unlink()
    return pid


def status_field(pid, name):
    try:
        return re.search(rf"^{name}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]
    except (FileNotFoundError, ProcessLookupError):
        return None


def is_alive(pid):
    return status_field(pid, "State") not in (None, "Z", "X")


def await_end(pid):
    eventually(lambda: not is_alive(pid), f"process {pid} to end")


def build(source, program="app"):
    subprocess.run(["gcc", "-O1", "-g", "-I", os.environ["SOURCE"], "-o", program, source],
                   check=True)


class Stdio:
    def __init__(self, *options, program=("hotprof", "mcp-serve"), version=LEGACY):
        self.process = subprocess.Popen([*program, *options], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.lines = queue.Queue()
        self.unclaimed = []
        self.last_id = 0
        self.reader = threading.Thread(target=self.read_lines, daemon=True)
        self.reader.start()
        self.welcome = version and self.request("initialize", greeting(version))["result"]

    def read_lines(self):
        for line in self.process.stdout:
            self.lines.put(line)

    def write(self, data):
        self.process.stdin.write(data if isinstance(data, bytes) else json.dumps(data).encode())
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()

    def read_text(self):
        return self.lines.get(timeout=PATIENCE).decode()

    def read(self):
        return json.loads(self.read_text())

    def send(self, method, params=None):
        self.last_id += 1
        self.write(message(method, params, self.last_id))
        return self.last_id

    def reply_to(self, id):
        while not any(seen.get("id") == id for seen in self.unclaimed):
            self.unclaimed.append(self.read())
        reply = next(seen for seen in self.unclaimed if seen.get("id") == id)
        self.unclaimed.remove(reply)
        return reply

    def request(self, method, params=None):
        return self.reply_to(self.send(method, params))

    def call(self, name, **arguments):
        return self.request("tools/call", tool_call(name, arguments))["result"]

    def data(self, name, **arguments):
        result = self.call(name, **arguments)
        assert not result["isError"], text_of(result)
        return result["structuredContent"]

    def failure(self, name, **arguments):
        result = self.call(name, **arguments)
        assert result["isError"] and "structuredContent" not in result, result
        return text_of(result)

    def close(self):
        self.process.stdin.close()
        status = self.process.wait(PATIENCE)
        self.reader.join()
        self.process.stdout.close()
        return status


class Http:
    def __init__(self, *options, program=("hotprof", "mcp-serve"), env=(), token=None):
        self.process = subprocess.Popen(
            [*program, "--transport", "http", "--port", "0", *options], stderr=subprocess.PIPE,
            text=True, env={**os.environ, **dict(env)})
        self.url = re.search(r"http://\S+", self.process.stderr.readline())[0]
        self.port, self.path = re.search(r":(\d+)(/.*)", self.url).groups()
        self.notice = self.process.stderr.readline()
        source = self.notice.split()[-1]
        self.token = token or (Path(source).read_text().strip() if "/" in source else None)

    def open(self, body, headers=(), method="POST", path=None):
        """Sends a request, and returns its connection."""
        usual = {"Content-Type": "application/json",
                 "Accept": "application/json, text/event-stream",
                 "Authorization": self.token and f"Bearer {self.token}"}
        connection = http.client.HTTPConnection("127.0.0.1", int(self.port), timeout=PATIENCE)
        connection.request(
            method, path or self.path, json.dumps(body) if isinstance(body, (dict, list)) else body,
            {name: value for name, value in {**usual, **dict(headers)}.items() if value})
        return connection

    def post(self, *arguments, **more):
        connection = self.open(*arguments, **more)
        response = connection.getresponse()
        response.body = response.read().decode()
        connection.close()
        return response

    def session(self):
        response = self.post(message("initialize", greeting(), 0))
        return {"Mcp-Session-Id": response.headers["Mcp-Session-Id"],
                "MCP-Protocol-Version": LEGACY}

    def close(self):
        self.process.terminate()
        complaints = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == 0, complaints
        return 0


class Case(unittest.TestCase):
    def started(self, server, status=0):
        """Closes the server after the test, and checks how it ended."""
        self.addCleanup(lambda: self.assertEqual(server.close(), status))
        return server
