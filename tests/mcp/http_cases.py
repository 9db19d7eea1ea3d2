"""Streamable HTTP: its locks, sessions and limits, on servers that the tests start."""
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from client import (MODERN, MODERN_META, PATIENCE, Case, Http, await_end, eventually, is_alive,
                    lingering, message, pid_in, script, tool_call)

PING = message("ping", id=1)
PROFILE = "profile_for_hotspots"
MODERN_PROFILE = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call", "Mcp-Name": PROFILE}


def refusal(*options, **env):
    done = subprocess.run(["hotprof", "mcp-serve", "--transport", "http", "--port", "0", *options],
                          env={**os.environ, **env}, capture_output=True, text=True,
                          timeout=PATIENCE)
    assert done.returncode != 0
    return done.stderr


class Locks(Case):
    def test_a_token_is_generated_kept_private_and_required(self):
        server = self.started(Http())
        self.assertTrue(server.url.startswith("http://127.0.0.1:"))
        self.assertEqual(Path(".config/hotprof/mcp-token").stat().st_mode & 0o777, 0o600)
        self.assertEqual(len(server.token), 64)
        self.assertEqual(self.started(Http()).token, server.token)
        self.assertEqual(server.post(PING).status, 200)
        for wrong in (None, "Bearer ", f"Bearer {server.token[:-1]}", f"Basic {server.token}",
                      f"Bearer {server.token * 2}"):
            response = server.post(PING, {"Authorization": wrong})
            self.assertEqual(response.status, 401)
            self.assertIn("Bearer", response.headers["WWW-Authenticate"])

    def test_tokens_come_from_the_environment_and_stay_out_of_programs(self):
        for variable in "HOTPROF_MCP_TOKEN", "TOPDOWN_API_KEY":
            server = self.started(Http(env={variable: "s3cret\r\n"}, token="s3cret"))
            body = server.post(message(
                "tools/call", tool_call(PROFILE, script(f"echo \"[${variable}]\"")), 1)).body
            self.assertIn("| []", body)

    def test_topdown_profilers_key_file_and_modes(self):
        key = Path("other/.topdown/api_key")
        key.parent.mkdir(parents=True)
        key.write_bytes(b"td_abc\r\n\r\n")
        home = str(Path("other").resolve())
        self.assertIn("chmod 600", refusal(HOME=home))
        key.chmod(0o600)
        server = self.started(Http(env={"HOME": home, "TOPDOWN_AUTH_MODE": "api-key"}))
        self.assertEqual((server.token, server.post(PING).status), ("td_abc", 200))
        unlocked = self.started(Http(env={"TOPDOWN_AUTH_MODE": "none"}))
        self.assertEqual(unlocked.post(PING).status, 200)
        self.assertIn("reverse proxy", refusal(TOPDOWN_AUTH_MODE="oauth"))

    def test_no_auth_is_refused_off_loopback(self):
        self.assertIn("not loopback", refusal("--host", "0.0.0.0", "--no-auth"))
        self.assertIn("not loopback", refusal("--host", "0.0.0.0", TOPDOWN_AUTH_MODE="none"))

    def test_host_and_origin_are_checked(self):
        server = self.started(
            Http("--allow-host", "proxy.test", "--allow-origin", "https://ui.test"))
        for name, value, status in [
                ("Host", "localhost:1", 200), ("Host", "[::1]:1", 200), ("Host", "proxy.test", 200),
                ("Host", "other.test", 403), ("Host", "127.0.0.1.other.test", 403),
                ("Host", "localhost:1@other.test", 403), ("Origin", "http://localhost:3000", 200),
                ("Origin", "https://ui.test", 200), ("Origin", "https://other.test", 403),
                ("Origin", "http://localhost.other.test", 403), ("Origin", "null", 403)]:
            self.assertEqual(server.post(PING, {name: value}).status, status, value)

    def test_links_take_the_replaced_tools_addresses(self):
        for link, arguments, url in [("topdown", ["mcp-serve"], r"localhost:\d+/mcp"),
                                     ("uprof-profiler-mcp", [], r"127.0.0.1:\d+/uprof_mcp")]:
            os.symlink(shutil.which("hotprof"), link)
            server = self.started(Http(program=[f"./{link}", *arguments]))
            self.assertRegex(server.url, url)
            self.assertEqual(server.post(PING).status, 200)


class Transport(Case):
    def setUp(self):
        self.server = self.started(Http("--path", "tools"))

    def tearDown(self):
        self.assertEqual(json.loads(self.server.post(PING).body)["result"], {})

    def test_statuses(self):
        big = b" " * (3 << 20)
        for status, arguments in [
                (202, {"body": message("notifications/initialized")}),
                (400, {"body": b"{"}), (400, {"body": b""}),
                (400, {"body": PING, "headers": {"MCP-Protocol-Version": "1999-01-01"}}),
                (404, {"body": PING, "path": "/mcp"}),
                (404, {"body": PING, "headers": {"Mcp-Session-Id": "unknown"}}),
                (405, {"body": None, "method": "GET"}),
                (413, {"body": big}), (413, {"body": iter([big])}),
                (415, {"body": PING, "headers": {"Content-Type": "text/plain"}})]:
            self.assertEqual(self.server.post(**arguments).status, status, str(arguments)[:200])

    def test_progress_is_streamed_before_the_reply(self):
        response = self.server.post(
            message("tools/call", tool_call(PROFILE, script("sleep 0.7"), progressToken="p"), 5))
        self.assertEqual(response.headers["Content-Type"], "text/event-stream")
        events = [json.loads(line[5:]) for line in response.body.splitlines() if "data:" in line]
        self.assertEqual((events[0]["params"]["progressToken"], events[-1]["id"]), ("p", 5))

    def test_a_modern_client_cancels_by_going_away(self):
        for progress in {}, {"progressToken": 1}:
            call = tool_call(PROFILE, lingering("pid"), **MODERN_META, **progress)
            connection = self.server.open(message("tools/call", call, 1), MODERN_PROFILE)
            pid = pid_in("pid")
            connection.close()
            await_end(pid)

    def test_a_legacy_call_is_cancelled_by_its_own_session_only(self):
        cancel = message("notifications/cancelled", {"requestId": 1})
        for ending in {"body": cancel}, {"body": None, "method": "DELETE"}:
            ours, theirs = self.server.session(), self.server.session()
            connection = self.server.open(
                message("tools/call", tool_call(PROFILE, lingering("pid")), 1), ours)
            pid = pid_in("pid")
            connection.close()
            self.server.post(headers=theirs, **ending)
            time.sleep(0.2)
            self.assertTrue(is_alive(pid))
            self.server.post(headers=ours, **ending)
            await_end(pid)
        self.assertEqual(self.server.post(PING, ours).status, 404)

    def test_sigterm_leaves_nothing_running(self):
        server = Http()
        connection = server.open(message("tools/call", tool_call(PROFILE, lingering("pid")), 1))
        pid = pid_in("pid")
        server.close()
        connection.close()
        self.assertFalse(is_alive(pid))

    def test_connections_beyond_the_limit_are_closed(self):
        def answers():
            try:
                return self.server.post(PING).status == 200
            except ConnectionError:
                return False

        address = "127.0.0.1", int(self.server.port)
        held = [socket.create_connection(address, PATIENCE) for _ in range(129)]
        self.assertEqual(held[-1].recv(1), b"")
        for connection in held:
            connection.close()
        eventually(answers, "the server to take connections again")
