// The exports of record.sh's runs, in speedscope, in the Firefox Profiler's loader and as a picture.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, openInSpeedscope } from "./browsers.mjs";
import { answerOf, assertShows, report } from "./reader.mjs";

const browser = await launch("chromium");
after(() => browser.close());

function write(name, file, ...options) {
    execFileSync("hotprof", ["report", answerOf(name).run_id, "-o", file, ...options], {
        stdio: "pipe",
    });
    return resolve(file);
}

function firefoxProfiler(...words) {
    const program = new URL("node_modules/.bin/profiler-cli", import.meta.url).pathname;
    const env = { ...process.env, PROFILER_CLI_SESSION_DIR: resolve("sessions") };
    return execFileSync("node", [program, ...words], { env, encoding: "utf8" });
}

test("the Firefox Profiler gives the report's times, for each thread", () => {
    const options = ["--event", "wall"];
    const { threads } = report("lock").utilisation;
    firefoxProfiler("load", write("lock", "lock.firefox.json.gz", ...options));
    try {
        const info = firefoxProfiler("profile", "info", "--all");
        for (const { tid } of threads) assert.match(info, new RegExp(`tid ${tid}\\]`));
        const [, handle] = new RegExp(`(t-\\d+): waits \\[tid ${threads[1].tid}\\]`).exec(info);
        const { functions } = JSON.parse(
            firefoxProfiler("thread", "functions", "--thread", handle, "--limit", "0", "--json"),
        );
        const expected = report("lock", ...options, "--thread", `${threads[1].tid}`).functions;
        for (const { name, self_seconds, total_seconds } of expected.slice(0, 5)) {
            const row = functions.find((each) => each.name === name);
            assert.ok(Math.abs(row.selfSamples / 1e3 - self_seconds) < 2e-6, name);
            assert.ok(Math.abs(row.totalSamples / 1e3 - total_seconds) < 2e-6, name);
        }
        assert.match(
            firefoxProfiler("thread", "markers", "--thread", handle),
            /Blocked +\d+ markers/,
        );
    } finally {
        firefoxProfiler("stop", "--all");
    }
});

test("speedscope gives the report's times", async () => {
    const { tid } = report("lock").utilisation.threads[1];
    for (const [name, ...options] of [
        ["halves"],
        ["lock", "--thread", `${tid}`],
        ["lock", "--event", "wall", "--thread", `${tid}`],
    ]) {
        const page = await browser.newPage();
        await page.setViewport({ width: 1440, height: 900 });
        await openInSpeedscope(page, write(name, `${name}.speedscope.json`, ...options));
        await page.keyboard.press("3");
        await page.waitForSelector("tr td");
        const rows = await page.$$eval("tr", (all) =>
            all.map((row) => [...row.cells].map((cell) => cell.innerText.trim())),
        );
        for (const { name: wanted, self_seconds, total_seconds } of report(
            name,
            ...options,
        ).functions.slice(0, 2)) {
            const [total, self] = rows.find((row) => row[2] === wanted);
            assertShows(total, total_seconds, 1e-6);
            assertShows(self, self_seconds, 1e-6);
        }
        await page.close();
    }
});

test("the picture is well formed, and its frames have the report's widths", async () => {
    const page = await browser.newPage();
    const frames = async (name) => {
        await page.goto(`${pathToFileURL(write(name, `${name}.svg`))}`);
        assert.equal(await page.$("parsererror, script"), null);
        return page.$$eval("g", (all) =>
            all.map((frame) => [
                frame.firstChild.textContent,
                frame.children[1].width.baseVal.value,
            ]),
        );
    };
    const drawn = new Map(await frames("sample"));
    assert.equal(drawn.get("parse: 40.0% (400 ms)") / drawn.get("all: 100.0% (1.00 s)"), 0.4);
    assert.ok((await frames("awkward")).some(([title]) => title.startsWith("</script><script>")));
    assert.ok((await frames("notes")).some(([title]) => title === "[not sampled]: 20.0% (250 ms)"));
});
