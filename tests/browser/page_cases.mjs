// The page in the browser that the argument names. The working directory has the pages of
// record.sh and of tests/report/views/page_test.c.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { launch } from "./browsers.mjs";
import { answerOf, assertShows, Reader, report } from "./reader.mjs";

const DESK = { width: 1440, height: 900 };
const PHONE = { width: 390, height: 800 };

const browser = await launch(process.argv[2]);
const page = await browser.newPage();
await page.setViewport(DESK);
const reader = new Reader(page);
after(() => browser.close());
afterEach(() => assert.deepEqual(reader.faults.splice(0), []));

function assertHolds(text, ...parts) {
    for (const part of parts) assert.ok(text.includes(part), `no "${part}" in:\n${text}`);
}

function shareOf(colours, name) {
    return colours.filter((colour) => colour === name).length / colours.length;
}

/** The table's first rows are the answer's. Ties may come in either order. */
async function assertFunctions({ functions, function_count }) {
    const rows = await reader.rows("#functions");
    assert.equal(await reader.text("#functions .dim"), `${function_count}`);
    assert.equal(rows.length, Math.min(25, function_count));
    rows.forEach((row, index) => assertShows(row.Self, functions[index].self_pct));
    for (const expected of functions.filter(
        (each) => each.self_pct > (functions[24]?.self_pct ?? 0),
    )) {
        const row = rows.find(
            (each) =>
                each.Function.startsWith(expected.name) &&
                Math.abs(parseFloat(each.Self) - expected.self_pct) < 0.06 &&
                each.Module === expected.module,
        );
        assert.ok(row, `no row for ${expected.name}`);
        if (row.Function !== expected.name) continue;
        assertShows(row.Total, expected.total_pct);
        if (expected.self_seconds !== null) assertShows(row["Self time"], expected.self_seconds);
    }
}

async function assertOwnCode({ own_code }) {
    const rows = await reader.rows("#own-code");
    assert.ok(rows.length >= own_code.slice(0, 4).filter(({ pct }) => pct > 2.1).length);
    rows.forEach((row, index) => assertShows(row.Share, own_code[index].pct));
    assert.equal(rows[0].Function, own_code[0].name);
    assertHolds(
        rows[0]["Costliest line"],
        `:${own_code[0].line}`,
        own_code[0].calls ?? "",
        own_code[0].source ?? "",
    );
}

test("it opens on the answer that the JSON gives", async () => {
    for (const name of ["halves", "divide", "repeated"]) {
        const answer = report(name);
        await reader.open(name);
        assert.equal(await reader.text("#diagnosis"), answer.diagnosis);
        await assertOwnCode(answer);
        await assertFunctions(answer);
        assertHolds(await reader.text("#missing"), ...answer.warnings);
        assert.equal(await reader.text("#function h2"), answer.own_code[0].name);
    }
    assertHolds(await reader.text("header"), "mean of 2 repeats");
    await reader.open("part");
    assertHolds(await reader.text("header"), "from 250 ms to 1.00 s", "processes matching waits");
    await reader.open("failed");
    assert.equal(await reader.text("header + p"), "The program failed: it exited with status 3.");
    const [busiest] = report("failed").processes;
    assertShows((await reader.rows("#processes"))[0]["CPU time"], busiest.cpu_seconds);
    assertHolds((await reader.texts(".tracks button")).join(), "halves 100", "overloads");
});

test("it shows every note, and what was not sampled", async () => {
    await reader.open("notes");
    assertHolds(
        await reader.text("#missing"),
        "20.0% kernel time unseen",
        ...report("notes").warnings,
    );
    assertHolds(await reader.point(1, 0.9), "20.0% (250 ms)", "[not sampled]");
});

test("a program that waits opens on its waits, and each event can be chosen", async () => {
    const { waits } = report("lock");
    await reader.open("lock");
    const [row] = await reader.rows("#upper #waits");
    assert.equal(row.Function, waits[0].function);
    assertShows(row.Waited, waits[0].seconds);
    assertHolds(`${row.For} ${row["Held by"]}`, "lock index_lock rebuild");
    await assertFunctions(report("lock", "--event", "wall"));
    await reader.click("#events button", "Waiting");
    await assertFunctions(report("lock", "--event", "wait"));
    await reader.click("#events button", "CPU");
    await assertFunctions(report("lock"));
});

test("a track shows a thread's states when they happened", async () => {
    const { threads, window_seconds } = report("lock").utilisation;
    const main = threads.find((thread) => thread.is_main);
    await reader.open("lock");
    assert.equal((await reader.texts(".lane.member")).length, threads.length);
    const colours = await reader.colours(".lane.member canvas", 7, [
        "running",
        "runnable",
        "blocked",
    ]);
    const blocked = shareOf(colours, "blocked");
    assert.ok(Math.abs(blocked - main.blocked_seconds / window_seconds) < 0.05, `${blocked}`);
    const changes = colours.filter((colour, x) => x && colour !== colours[x - 1]);
    assert.ok(changes.length > 10, "the states take turns");
    const [row] = await reader.rows("#threads");
    assertShows(row.Running, threads[0].run_seconds, 1e-4);
    assertShows(row.Blocked, threads[0].blocked_seconds, 1e-4);
});

test("a dragged range and chosen threads filter the rest", async () => {
    await reader.open("lock", "event=cpu-clock");
    await reader.drag(".overview", 0.25, 0.6);
    const view = await reader.view();
    const range = ["--from", view.get("from"), "--to", view.get("to")];
    assert.ok(Math.abs(view.get("from") / answerOf("lock").wall_seconds - 0.25) < 0.03);
    const part = report("lock", ...range);
    await assertFunctions(part);
    await assertOwnCode(part);
    assertShows((await reader.rows("#waits"))[0].Waited, part.waits[0].seconds);
    assertShows(
        (await reader.rows("#threads"))[0].Running,
        part.utilisation.threads[0].run_seconds,
        1e-4,
    );

    const { tid } = part.utilisation.threads[1];
    await reader.click(".lane.member .label .dim", ` ${tid}`);
    await reader.click("#events button", "Wall");
    await assertFunctions(report("lock", ...range, "--thread", `${tid}`, "--event", "wall"));
    assert.deepEqual(
        (await reader.rows("#threads")).map((row) => row.Id),
        [`${tid}`],
    );
    await reader.click("button", "Magnify");
    assert.ok(!(await reader.texts(".axis span")).includes("0 ms"));
    await reader.click("#filters .chip");
    await reader.click("#filters .chip");
    await assertFunctions(report("lock", "--event", "wall"));
});

test("a function leads to its callers, callees, source and instructions", async () => {
    const { function: work } = report("halves", "--function", "work");
    await reader.open("halves");
    await reader.click("#functions input");
    await page.keyboard.type("WORK");
    assert.ok((await reader.rows("#functions")).every((row) => /work/i.test(row.Function)));
    await reader.click("#functions .link", "work");
    assertShows(await reader.text("#function .facts b"), work.total_pct);
    for (const side of ["callers", "callees"]) {
        const items = await reader.texts(`#${side} li`);
        assertShows(items[0], work[side][0].share_pct);
        assertHolds(items[0], work[side][0].name, `halves.c:${work[side][0].line}`);
    }
    const hot = async (text) =>
        (await reader.texts(".listing .sampled")).find((row) => row.includes(text));
    assertShows(await hot("heavy(ms * 0.6);"), work.callees[0].share_pct);
    await reader.click("#function button", "Instructions");
    assertShows(await hot("<heavy>"), work.callees[0].share_pct);

    await reader.click("#merge");
    assertHolds(await reader.point(0, 0.5), "work");
    assertHolds(await reader.point(1, 0.1), "heavy");
    await reader.click("#invert");
    assertHolds(await reader.point(1, 0.5), "main");
    await reader.click("#callees .link", "light");
    assert.equal(await reader.text("#function h2"), "light");
});

test("a finding stands in the list and at its line", async () => {
    const [finding] = report("divide").findings;
    await reader.open("divide");
    assertShows(await reader.text("#findings b"), finding.pct);
    assertHolds(await reader.text("#findings"), finding.evidence, finding.fix);
    await reader.click("#findings .link");
    assertHolds(await reader.text(".listing .finding"), finding.evidence);
    assertHolds(await reader.text(".listing .row:has(+ .finding) .position"), `${finding.line}`);
});

test("the command says that source is in the page, and a flag leaves it out", async () => {
    assert.match(readFileSync("halves.said", "utf8"), /halves\.c.*--no-source/);
    assert.equal(readFileSync("bare.said", "utf8"), "");
    await reader.open("bare", "function=work");
    assertHolds(await reader.text(".listing"), "left out");
    const held = await page.evaluate(async () => {
        const { strings } = await unpack(document.getElementById("packed").textContent);
        return strings.join() + document.getElementById("data").textContent;
    });
    assert.match(held, /heavy/);
    assert.doesNotMatch(held, /BURN|ms \* 0\.6|call 0x/);
});

test("overloads stay apart, and an event that is not time has counts", async () => {
    await reader.open("overloads");
    const names = (await reader.rows("#functions")).map((row) => row.Function);
    assert.deepEqual(names.filter((name) => name.startsWith("shapes")).sort(), [
        "shapes::grow(double)",
        "shapes::grow(int)",
    ]);
    await reader.click("#functions .link", "shapes::grow(double)");
    assertHolds(await reader.text("#function .signature"), "shapes::grow(double)");
    await reader.click("#events button", "page-faults");
    await assertFunctions(report("overloads", "--event", "page-faults"));
    assert.match((await reader.rows("#functions"))[0]["Self count"], /^\d[\d.]*k?$/);
});

test("the graph zooms, searches and inverts, and the table sorts", async () => {
    await reader.open("sample");
    assertHolds(await reader.point(2, 0.2), "40.0% (400 ms), self 10.0% (100 ms)", "parse");
    assert.ok(Math.abs(shareOf(await reader.rowColours(2, ["library"]), "library") - 0.1) < 0.01);
    await reader.zoom(2, 0.2);
    assertHolds(await reader.point(3, 0.7), "30.0% (300 ms)", "hash");
    assert.equal(await reader.text("#function h2"), "parse");
    await reader.click("button", "Reset zoom");
    await reader.click("#flame input");
    await page.keyboard.type("HAS");
    assert.equal(await reader.text("#flame .status"), "Matched: 45.0% (450 ms)");
    assert.ok(Math.abs(shareOf(await reader.rowColours(3, ["match"]), "match") - 0.45) < 0.01);
    await reader.press("Escape");
    await reader.click("#invert");
    assertHolds(await reader.point(1, 0.4), "45.0% (450 ms)", "hash");
    assertHolds(await reader.point(2, 0.4), "15.0% (150 ms)", "render");

    const order = async () => [
        await reader.text("#functions [aria-sort]"),
        ...(await reader.texts("#functions .link")).slice(0, 2),
    ];
    assert.deepEqual(await order(), ["Self", "hash", "dot"]);
    await reader.click("#functions th button", "Function");
    assert.deepEqual(await order(), ["Function", "dot", "geo::query<int>"]);
    await reader.click("#functions th button", "Total");
    assert.deepEqual(await order(), ["Total", "main", "hash"]);
    await reader.click("#functions th button", "Total");
    assert.deepEqual(await order(), ["Total", "memcpy", "render"]);
});

test("thin frames are a group, which is marked when it holds a match", async () => {
    await reader.open("thin");
    await assertFunctions(report("thin"));
    assertHolds(await reader.point(2, 0.8), "40.0%", "2000 frames too thin to draw");
    await reader.open("thin", "search=needle");
    assert.ok(Math.abs(shareOf(await reader.rowColours(2, ["match"]), "match") - 0.4) < 0.01);
    await reader.zoom(2, 0.8);
    assertHolds(await reader.point(3, 0.5), "1999 frames too thin to draw");

    await reader.open("thin", "invert=1");
    await reader.press("g", ...Array(42).fill("ArrowDown"));
    assertHolds(await reader.text("#tooltip"), "60.0%", "level_0");

    await reader.open("thin", "function=deep_leaf");
    assert.ok(
        (await page.$eval("#flame .flame", (view) => view.scrollTop)) > 0,
        "it is brought into view",
    );
    await reader.click("#callers .link");
    const name = report("thin", "--function", "deep_leaf").function.callers[0].name;
    assert.ok(name.length > 300);
    assert.equal(await reader.text("#function .signature"), name);
});

test("Back, reloading and a link keep the view", async () => {
    await reader.open("sample");
    await reader.zoom(2, 0.2);
    await reader.click(".tracks button", "pool-1");
    await reader.back();
    const zoomed = await reader.text();
    assertHolds(zoomed, "parse: 40.0% (400 ms)");
    await reader.click("#invert");
    await reader.click("#functions th button", "Module");
    const [link, inverted] = [await reader.view(), await reader.text()];
    await page.reload();
    await reader.settle();
    assert.equal(await reader.text(), inverted);
    await reader.open("sample", `${link}`);
    assert.equal(await reader.text(), inverted);
    await reader.open(
        "sample",
        "zoom=zz._9&from=x&threads=99&function=none&event=y&order=z&around=%00",
    );
    assertHolds(await reader.text("#flame .status"), "all: 100.0%");
});

test("the keyboard reaches the graph, the timeline and the keys", async () => {
    await reader.open("sample");
    await reader.press("g", "ArrowDown", "ArrowDown", "ArrowRight");
    assertHolds(await reader.text("#tooltip"), "15.0% (150 ms)", "render");
    await reader.press("Enter");
    assertHolds(await reader.text("#flame .status"), "render: 15.0%");
    await reader.press("Escape", "m", "i");
    assert.equal(`${await reader.view()}`, "function=render&around=render&invert=1");
    await reader.press("f", "Tab", "Tab", "ArrowUp", "Enter");
    assert.equal(await reader.text("#function h2"), "main");
    await reader.press("?");
    assertHolds(await reader.text("#keys"), "move between frames");
    await reader.press("Escape", "/", "d", "o");
    assert.equal((await reader.view()).get("search"), "do");

    await reader.open("lock");
    await reader.press("e", "t", "ArrowRight", "ArrowRight", "Tab", "Tab", "Tab", "Enter");
    const view = await reader.view();
    assert.equal(view.get("event"), "cpu-clock");
    assert.ok(Math.abs(view.get("from") / view.get("to") - 1 / 3) < 0.05);
    assert.ok(view.get("threads"));
});

test("awkward names stay text", async () => {
    await reader.open("awkward");
    const names = await reader.texts("#functions .link");
    assertHolds(
        names.join("\n"),
        "</script><script>document.body.id='ran'</script><!--",
        "\\x1b[31mred",
        "bad\uFFFD\uFFFD utf",
    );
    for (const name of names.slice(0, 6)) {
        await reader.click("#functions .link", name);
        assert.equal(await reader.text("#function h2"), name);
        assertHolds((await reader.texts("#labels li")).join("\n"), `${name}=${name}`);
    }
    assert.equal(await page.evaluate(() => document.body.id), "");
});

test("a top-down run has its tree in order, its critical path and advice", async () => {
    const { metrics } = answerOf("spr");
    await reader.open("spr");
    const rows = await page.$$eval(".tree > div > .node", (nodes) =>
        nodes.map((node) => [
            node.querySelector("summary, .leaf").textContent,
            node.children[1].textContent,
        ]),
    );
    const measured = metrics.filter(({ level, value }) => level && value !== null);
    assert.ok(measured.length > 10);
    for (const { name, value } of measured)
        assertShows(rows.find((row) => row[0] === name)[1], value);
    assert.equal(rows[0][0], "Backend_Bound");
    assertHolds(await reader.text(".advice"), "Critical path: Backend_Bound", "Try");
    assertHolds(await reader.text("#diagnosis"), "Backend_Bound");

    await reader.open("by_function");
    const [hottest] = report("by_function").functions;
    const [first] = await reader.rows("#topdown-functions");
    assert.equal(first.Function, hottest.name);
    assertShows(first.Backend, hottest.topdown.Backend_Bound);
    assertHolds(await reader.text("#function .slots"), "Memory_Bound");

    await reader.open("trees");
    const changes = answerOf("trees").filter(({ level, delta }) => level && delta !== null);
    const shown = await reader.rows("#topdown");
    assert.ok(changes.length);
    for (const { metric_name, value_b, direction } of changes) {
        const row = shown.find((each) => each.Node === metric_name.split(".").pop());
        assertShows(row.B, value_b);
        assert.ok([direction ?? "", "unreliable"].includes(row.Verdict));
    }
});

test("benchmarks have times, intervals, distributions, a plot and changes", async () => {
    const { benchmarks } = answerOf("bench_known");
    await reader.open("bench_known");
    (await reader.rows("#benchmarks")).forEach((row, index) => {
        assertShows(row.Median, benchmarks[index].median_ns / 1e9, 0);
        assertShows(row["95% interval"].split(" to ")[1], benchmarks[index].ci_high_ns / 1e9, 0);
    });
    const dots = benchmarks.reduce((sum, { repetitions }) => sum + repetitions, 0);
    assert.equal((await reader.texts(".distribution circle")).length, dots);
    const ranged = benchmarks.filter(({ name }) => name.startsWith("range/"));
    assert.equal((await reader.texts("#plots circle")).length, ranged.length);

    await reader.open("benchmarks");
    const rows = await reader.rows("#changes");
    answerOf("benchmarks").changes.forEach(({ ratio, verdict }, index) => {
        assertShows(rows[index]["New/old"], ratio);
        assertHolds(rows[index].Verdict, verdict.replace("_", " "));
    });
    await reader.open("faulty");
    assertHolds(await reader.text("#upper > section"), "crashes", "crashed");
    assertHolds(await reader.text("#loops"), "first");
});

test("a comparison has its verdicts, and a failure on top", async () => {
    const { total, wall_seconds, own_code } = answerOf("slower");
    await reader.open("slower");
    assertHolds(await reader.text("#diagnosis"), "B is slower");
    const [cpu, wall] = await reader.texts(".total > b");
    assertShows(cpu, total.delta_pct);
    assertShows(wall, wall_seconds.delta_pct);
    assertShows((await reader.rows("#own-changes"))[0].Change, own_code[0].delta);
    assertHolds(await reader.text("#flame .legend"), "slower", "faster", "within noise");
    await reader.open("broken");
    assert.equal(await reader.text("header + p"), "B failed: it exited with status 3.");
    await reader.open("later");
    assertHolds(await reader.text("#missing"), "But wall time regressed");
    assert.deepEqual(await reader.texts(".total > span:last-child"), ["no clear change", "worse"]);
});

test("only changes in time that are beyond noise have a colour", async () => {
    const tones = ["slower", "slower-slightly", "faster", "faster-slightly", "same"];
    // `steady` doubles its share, but takes the same time.
    await reader.open("tuned");
    const colours = await reader.rowColours(2, tones);
    assert.deepEqual(
        [0.3, 0.75, 0.95].map((share) => colours[Math.round(share * colours.length)]),
        ["faster", "same", "faster"],
    );
    await page.select("#flame select", "b");
    assertHolds(await reader.point(2, 0.5), "300 ms → 300 ms (0)", "steady");
    // Far beyond the sampling error, but well within the spread of the repeats.
    await reader.open("noisy");
    assert.ok(shareOf(await reader.rowColours(1, tones), "same") > 0.99);
});

test("every page is whole and readable on a phone, in light and in dark", async () => {
    const pages =
        "halves lock divide failed overloads thin awkward by_function trees faulty benchmarks slower";
    await page.setViewport(PHONE);
    for (const name of pages.split(" ")) {
        await reader.open(name, "theme=light&from=0.01&listing=instructions");
        assert.doesNotMatch(await reader.text(), /NaN|undefined|\bnull\b|\[object/, name);
        assert.deepEqual(await reader.cutOff(), [], name);
        assert.deepEqual(await reader.faint(), [], name);
        await reader.click("header button", "Theme");
        assert.equal(
            await page.evaluate(() => getComputedStyle(document.body).colorScheme),
            "dark",
        );
        assert.deepEqual(await reader.faint(), [], `${name} in the dark`);
    }
    await reader.open("halves");
    await reader.click("#functions .link", "light");
    assert.ok(
        await page.$eval("#function h2", (title) => {
            const { top } = title.getBoundingClientRect();
            return top >= 0 && top < innerHeight;
        }),
    );
    await page.setViewport(DESK);
});
