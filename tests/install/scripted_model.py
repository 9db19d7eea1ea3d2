"""`scripted_model.py COMMAND...` runs a command against an OpenAI-compatible endpoint on loopback.

The model profiles the program that it is asked about, then quotes the tool's first function.
"""
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


def reply_to(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        hottest = re.search(r"^FUNCTION,.*\n(\"[^\"]*\")", last["content"], re.M)[1]
        return {"role": "assistant", "content": f"The hottest is {hottest}."}
    assert "profile_for_hotspots" in [tool["function"]["name"] for tool in request["tools"]]
    function = {"name": "profile_for_hotspots", "arguments": re.search("{.*}", last["content"])[0]}
    return {"role": "assistant", "content": None,
            "tool_calls": [{"id": "1", "type": "function", "function": function}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        choice = {"index": 0, "message": reply_to(request), "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "1", "model": "scripted", "choices": [choice]}).encode())


server = HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ.update(OPENAI_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1",
                  OPENAI_API_KEY="unused", OPENAI_MODEL="scripted", NO_PROXY="127.0.0.1",
                  LANGSMITH_TRACING="false")
sys.exit(subprocess.call(sys.argv[1:]))
