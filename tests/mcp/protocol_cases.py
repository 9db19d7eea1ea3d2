"""The protocol over stdio, with good and bad messages."""
import json
import os
import shutil
import subprocess

from client import (LEGACY, META, MODERN, MODERN_META, Case, Stdio, greeting, message, script,
                    text_of, tool_call)


class Revisions(Case):
    def test_handshake_echoes_known_legacy_versions_only(self):
        for asked, given in [("2024-11-05",) * 2, ("2025-03-26",) * 2, ("2025-06-18",) * 2,
                             (MODERN, LEGACY), ("1999-01-01", LEGACY)]:
            server = self.started(Stdio(version=asked))
            self.assertEqual(server.welcome["protocolVersion"], given)
            structured = given >= "2025-06-18"
            tool = server.request("tools/list")["result"]["tools"][0]
            self.assertEqual("outputSchema" in tool, structured)
            self.assertEqual("structuredContent" in server.call("check_machine"), structured)

    def test_modern_requests_stand_alone(self):
        server = self.started(Stdio(version=None))
        found = server.request("server/discover", {"_meta": MODERN_META})["result"]
        self.assertIn(MODERN, found["supportedVersions"])
        self.assertEqual(found["resultType"], "complete")
        self.assertEqual(found["_meta"][META + "serverInfo"]["name"], "hotprof")
        read = server.request("resources/read", {"uri": "topdown://metrics", "_meta": MODERN_META})
        self.assertEqual((read["result"]["ttlMs"], read["result"]["cacheScope"]), (0, "private"))

        for method, meta, code in [
                ("ping", MODERN_META, -32601), ("server/discover", {}, -32602),
                ("tools/list", {META + "protocolVersion": MODERN}, -32602),
                ("tools/list", {**MODERN_META, META + "protocolVersion": "2099-01-01"}, -32022)]:
            error = server.request(method, {"_meta": meta})["error"]
            self.assertEqual(error["code"], code)
        self.assertEqual(error["data"],
                         {"requested": "2099-01-01", "supported": found["supportedVersions"]})

    def test_missing_resource_has_each_eras_code(self):
        server = self.started(Stdio())
        for uri in "nothing://here", "topdown://runs/0123abcd/tree":
            for meta, code in ({}, -32002), (MODERN_META, -32602):
                error = server.request("resources/read", {"uri": uri, "_meta": meta})["error"]
                self.assertEqual((error["code"], error["data"]), (code, {"uri": uri}))

    def test_batches_belong_to_one_revision(self):
        batch = [message("tools/call", tool_call("profile_for_hotspots", script("true")), "a"),
                 message("notifications/initialized"), message("ping", id="b"), 7]
        old, new = self.started(Stdio(version="2025-03-26")), self.started(Stdio())
        old.write(batch)
        replies = old.read()
        self.assertEqual([reply.get("id") for reply in replies], ["a", "b", None])
        self.assertFalse(replies[0]["result"]["isError"])
        new.write(batch)
        self.assertEqual(new.read()["error"]["code"], -32600)

    def test_links_take_the_replaced_tools_names(self):
        for link, arguments, name in [("topdown", ["mcp-serve"], "topdown-profiler"),
                                      ("uprof-profiler-mcp", [], "uprof_profiler")]:
            os.symlink(shutil.which("hotprof"), link)
            server = self.started(Stdio(program=[f"./{link}", *arguments]))
            self.assertEqual(server.welcome["serverInfo"]["name"], name)
            run = server.data("profile_for_hotspots", **script("true"))
            self.assertTrue(server.data("get_hotspots", run_id=run["run_id"])["stored"])


class BadInput(Case):
    def setUp(self):
        self.server = self.started(Stdio())

    def tearDown(self):
        self.assertEqual(self.server.request("ping")["result"], {})
        self.assertEqual(self.server.unclaimed, [])

    def test_bad_messages_get_the_right_error(self):
        ping = b'{"jsonrpc":"2.0","id":9,"method":"ping","params":%s}'
        for line, code, id in [
                (b'{"jsonrpc":', -32700, None), (b"\xff\xfe", -32700, None),
                (ping % b"{}" + b" junk", -32700, 9), (b"[" * 100000, -32700, None),
                (ping % b'{"a":"\\u0000"}', -32700, 9), (ping % b'{"a":"\\uZZZZ"}', -32700, 9),
                (ping % b'{"a":"\xc3"}', -32700, 9), (ping % b'{"a":01}', -32700, 9),
                (ping % b'{"a":[%s0]}' % (b"0," * 20000), -32700, 9),
                (ping % b'{"a":"%s"}' % (b"x" * (1 << 20)), -32600, 9),
                (b'{"params":{"a":"%s","id":1},"id":9}' % (b"x" * (3 << 20)), -32600, 9),
                (b"x" * (20 << 20), -32600, None), (b"42", -32600, None), (b"[]", -32600, None),
                (b'{"id":9,"method":"ping"}', -32600, 9),
                (b'{"jsonrpc":"2.0","id":9,"method":5}', -32600, 9),
                (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, None),
                (b'{"jsonrpc":"2.0","id":1.5,"method":"ping"}', -32600, None),
                (b'{"jsonrpc":"2.0","id":[1],"method":"ping"}', -32600, None),
                (ping % b"[1]", -32602, 9)]:
            with self.subTest(line=line[:80]):
                self.server.write(line)
                reply = self.server.read()
                self.assertEqual((reply["error"]["code"], reply.get("id", "absent")),
                                 (code, id or "absent"))

    def test_bad_requests_get_the_right_error(self):
        for method, params, code in [
                ("no/such", None, -32601), ("tools/call", None, -32602),
                ("tools/call", {"name": "no_such"}, -32602), ("initialize", {}, -32602),
                ("tools/call", {"name": "check_machine", "arguments": [1]}, -32602),
                ("tools/list", {"cursor": "x"}, -32602), ("prompts/get", {"name": "x"}, -32602),
                ("prompts/get", {"name": "find_bottleneck"}, -32602),
                ("resources/read", {"uri": 5}, -32602)]:
            self.assertEqual(self.server.request(method, params)["error"]["code"], code, params)

    def test_ids_come_back_exactly(self):
        for id in "0", "-1", "9007199254740991", "18446744073709551617", "9" * 300, '"é\\"\\n"':
            self.server.write(b'{"jsonrpc":"2.0","method":"ping","id":%s}' % id.encode())
            self.assertIn(f'"id":{id},', self.server.read_text())

    def test_notifications_and_responses_get_no_reply(self):
        self.server.write(message("no/such"))
        self.server.write(message("tools/call", tool_call("profile_for_hotspots", script(">ran"))))
        self.server.write(message("notifications/cancelled", {"requestId": 12345}))
        self.server.write({"jsonrpc": "2.0", "id": 1, "result": {}})
        self.server.call("profile_for_hotspots", **script("true"))
        self.assertFalse(os.path.exists("ran"))

    def test_every_parameter_refuses_every_other_type(self):
        samples = {"string": "x", "integer": 1, "boolean": True, "array": ["x"],
                   "object": {"a": "b"}}
        for tool in self.server.request("tools/list")["result"]["tools"]:
            schema = tool["inputSchema"]
            required = {name: samples[schema["properties"][name]["type"]]
                        for name in schema.get("required", [])}
            for name, declared in schema["properties"].items():
                right = declared["type"].replace("number", "integer")
                fitting = {right, "integer"} if right == "string" else {right}
                for value in [[1], {"a": 1}, *(v for t, v in samples.items() if t not in fitting)]:
                    arguments = {**required, name: value}
                    self.assertIn(name, self.server.failure(tool["name"], **arguments))

    def test_a_misspelt_parameter_is_named(self):
        self.assertIn("did you mean 'top_n'", self.server.failure("get_hotspots", topn=3))
        self.assertIn("valid ones are run_id, top_n, group_by",
                      self.server.failure("get_hotspots", verbosity=3))

    def test_values_may_come_as_text_and_a_pid_as_a_number(self):
        data = self.server.data("profile_for_hotspots", executable="echo", top_n="3",
                                executable_arguments='["a b"]', labels='{"k": "v"}',
                                no_waits="true")
        self.assertEqual(data["output"]["stdout"], "a b\n")
        self.assertNotIn("waits", data)
        listed = self.server.data("list_profiling_runs", labels={"k": "v"})["runs"]
        self.assertEqual([run["run_id"] for run in listed], [data["run_id"]])
        data = self.server.data("profile_process", process=os.getpid(), duration_seconds="0.05",
                                no_children=True)
        self.assertEqual(data["ending"], "time_limit")


class LineEnds(Case):
    def test_crlf_blank_lines_and_accents_read_as_clean_text(self):
        prompt = {"name": "find_bottleneck", "arguments": {"target": "./café 😀"}}
        explain = tool_call("explain_metric", {"metric_name": "Retiring"})
        messages = [message("initialize", greeting(), 0), message("prompts/get", prompt, 1),
                    message("tools/call", explain, 2),
                    message("tools/call", tool_call("annotate_function", {"function": "f"}), 3)]

        def replies(separator, ascii_only=False, start="", end=""):
            text = separator.join(json.dumps(m, ensure_ascii=ascii_only) for m in messages)
            return subprocess.run(["hotprof", "mcp-serve", "--db", "empty.db"],
                                  input=(start + text + end).encode(),
                                  stdout=subprocess.PIPE, check=True).stdout.decode()

        clean = replies("\n", end="\n")
        self.assertIn("./café 😀", clean)
        self.assertIn("No run", text_of(json.loads(clean.splitlines()[3])["result"]))
        self.assertEqual(replies("\r\n", start="\ufeff", end="\r\n"), clean)
        self.assertEqual(replies(" \n\n\t\r\n", ascii_only=True, start="\n"), clean)
