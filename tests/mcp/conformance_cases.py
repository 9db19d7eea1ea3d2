"""The scenarios of the official conformance suite that need no fixtures in the server."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import LEGACY, MODERN, Case, Http

BOTH = ["tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams",
        "dns-rebinding-protection"]
SCENARIOS = {
    LEGACY: [*BOTH, "server-initialize", "server-session-lifecycle", "ping"],
    MODERN: [*BOTH, "caching", "sep-2164-resource-not-found", "http-header-validation",
             "server-stateless"],
}
# These call tools that only the suite's own example server has.
NEED_FIXTURES = ["server-rejects-undeclared-capability", "missing-capability-http-400",
                 "http-server-no-independent-requests-on-stream", "server-no-log-without-loglevel"]


class Conformance(Case):
    def test_scenarios_of_both_revisions(self):
        server = self.started(Http("--no-auth"))
        clients = Path(os.environ["CLIENTS"])
        Path("expected.yml").write_text("server:\n" + "".join(
            f"  - server-stateless:sep-2575-{check}\n" for check in NEED_FIXTURES))

        def run(case):
            return subprocess.run(
                [clients / "env/bin/node", clients / "node_modules/.bin/conformance", "server",
                 "--url", server.url, "--spec-version", case[0], "--scenario", case[1],
                 "--expected-failures", "expected.yml"], capture_output=True, text=True)

        cases = [(revision, name) for revision, names in SCENARIOS.items() for name in names]
        with ThreadPoolExecutor(2) as pool:
            for case, done in zip(cases, pool.map(run, cases)):
                with self.subTest(case=case):
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                    self.assertRegex(done.stdout, r"Passed: [1-9]")
