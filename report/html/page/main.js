// Reads the page's data and lays the page out.
"use strict";

/** @param {Pick<RunReport, "stretch" | "selection">} scope */
function scopeFacts({ stretch, selection }) {
    return [
        stretch &&
            `from ${formatAmount(stretch.from_seconds)} to ${formatAmount(stretch.to_seconds)}`,
        selection?.thread && `threads matching ${selection.thread}`,
        selection?.process && `processes matching ${selection.process}`,
    ].map((text) => text && element("mark", {}, text));
}

/**
 * @param {Explorer} explorer
 * @param {RunReport} report
 */
function reportFacts({ data, recording }, report) {
    const { module } = data;
    const shown = recording.tracks.filter((track) => track.isShown).length;
    const { repeats, event, frequency } = report;
    const endings = { time_limit: "stopped at the time limit", interrupted: "interrupted" };
    return [
        report.cpu_seconds !== null && `${formatAmount(report.cpu_seconds)} of CPU time`,
        report.wall_seconds && `${formatAmount(report.wall_seconds)} elapsed`,
        Object.entries(endings).find(([ending]) => ending === report.ending)?.[1],
        event &&
            event !== "wait" &&
            event !== "wall" &&
            `${report.samples} samples of ${event}${frequency ? ` at ${frequency} Hz` : ""}`,
        report.attribution === "corrected" && "charged to the instructions that held them up",
        ...scopeFacts(report),
        shown < recording.tracks.length &&
            element("mark", {}, `${shown} of ${recording.tracks.length} threads`),
        report.function && element("mark", {}, `stacks through ${report.function.name}`),
        module && element("mark", {}, `stacks through modules matching ${module}`),
        repeats &&
            element(
                "mark",
                {},
                `mean of ${repeats.count} repeats, with a standard deviation of ${formatAmount(repeats.cpu_seconds_stddev)} CPU and ${formatAmount(repeats.wall_seconds_stddev)} wall`,
            ),
    ];
}

/** @param {Record<string, string>} labels */
function labelsSection(labels) {
    const lines = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    return lines.length
        ? element("details", { id: "labels" }, element("summary", {}, "Labels"), bullets(lines))
        : "";
}

/**
 * The graph and the functions between other sections, beside the chosen function.
 * @param {Explorer} explorer
 * @param {Child[]} before
 * @param {Child[]} after
 */
function workspace(explorer, before, after) {
    const column = (/** @type {string} */ id, /** @type {Child[]} */ parts) =>
        element("div", { id }, ...parts);
    if (!explorer.recording.series.some(({ node }) => node.some(Boolean)))
        return element("main", {}, column("upper", [...before, ...after]));
    return element(
        "main",
        { className: "explored" },
        column("upper", [...before, flameSection(explorer)]),
        functionPanel(explorer),
        column("lower", [functionsSection(explorer), ...after]),
    );
}

/**
 * @param {Explorer} explorer
 * @param {RunReport} report
 * @param {string[]} warnings
 */
function runParts(explorer, report, warnings) {
    const { data } = explorer;
    const waits = waitsSection(report, explorer);
    const topdown = [topdownSection(data), topdownFunctionsSection(report, explorer)];
    const topdownLeads = !report.event || Boolean(topdown[1]);
    const before = [
        ...benchmarkSections(data, explorer),
        ...(topdownLeads ? topdown : []),
        data.waits_lead ? waits : "",
        report.event ? ownCodeSection(explorer) : "",
        findingsSection(report, explorer),
        timelineSection(explorer),
    ];
    const after = [
        data.waits_lead ? "" : waits,
        ...(topdownLeads ? [] : topdown),
        memorySection(report, explorer),
        processesSection(report),
        threadsSection(report, explorer),
        labelsSection(report.labels),
    ];
    return [
        missingSection(warnings, data.gaps),
        filterBar(explorer),
        workspace(explorer, before, after),
    ];
}

/**
 * @param {Explorer} explorer
 * @returns {Child[]}
 */
function pageParts(explorer) {
    const { data } = explorer;
    const { runs, report, comparison, bench, topdown_comparison: topdown } = data;
    const [a, b] = runs;
    const title = b && a.command !== b.command ? `${a.command} → ${b.command}` : a.command;
    const ids = runs.map(
        (run, index) => `${b ? `${"AB"[index]}: ` : ""}run ${run.run_id.slice(0, 8)}`,
    );
    if (comparison) {
        const { totals, lists } = comparisonSections(comparison, explorer);
        const repeats =
            comparison.intervals_cover === "run_to_run" &&
            `mean of ${comparison.a.repeats} and ${comparison.b.repeats} repeats`;
        const pairing =
            comparison.pairing !== "separate" && `run ${comparison.pairing.replace("_", " ")}`;
        return [
            heading(title, ...ids, repeats, pairing, ...scopeFacts(comparison.b)),
            ...failures(runs),
            conclusion(data.verdict, toneOf(comparison.verdict)),
            totals,
            missingSection(comparison.warnings, undefined),
            workspace(explorer, lists, []),
        ];
    }
    if (topdown) {
        const useful = [data.trees_before, data.trees].map((trees) =>
            formatPct(trees?.[0].nodes.find(({ path }) => path === "Retiring")?.value),
        );
        return [
            heading(title, ...ids),
            ...failures(runs),
            conclusion(
                `Useful work (Retiring): ${useful.join(" → ")}. ${topdownConclusion(data.trees).replace("path", "path of B")}`,
            ),
            data.times ? unjudgedTotals(data.times) : "",
            missingSection(topdown.warnings, undefined),
            workspace(explorer, [topdownChangesSection(data, topdown.changes)], []),
        ];
    }
    if (bench) {
        const tally = ["broken", "slower", "faster", "no_change", "added", "removed"].flatMap(
            (verdict) => {
                const count = bench.changes?.filter((row) => row.verdict === verdict).length;
                return count
                    ? `${count} ${verdict.replace("no_change", "without a clear change")}`
                    : [];
            },
        );
        const count = counted(bench.benchmarks.length, "benchmark");
        const warnings = [...new Set([...bench.warnings, ...(report?.warnings ?? [])])];
        return [
            heading(title, `${count} in ${formatAmount(bench.wall_seconds)}`, ...ids),
            ...failures(runs),
            conclusion(
                tally.length ? `Of ${count}: ${tally.join(", ")}.` : "",
                toneOf(bench.direction),
            ),
            ...(report
                ? runParts(explorer, report, warnings)
                : [
                      missingSection(warnings, undefined),
                      workspace(explorer, benchmarkSections(data, explorer), []),
                  ]),
        ];
    }
    if (!report) return [];
    return [
        heading(title, ...reportFacts(explorer, report), ...ids),
        ...failures(runs),
        conclusion(report.diagnosis ?? topdownConclusion(data.trees)),
        ...runParts(explorer, report, report.warnings),
    ];
}

async function main() {
    const textOf = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? "";
    address.follow(
        () => [palette()],
        () => {},
    );
    palette();
    /** @type {PageData} */
    const data = JSON.parse(textOf("data"));
    const recording = new Recording(data, await unpack(textOf("packed")));
    document.body.append(...pageParts(new Explorer(data, recording)), tooltip.box);
    address.draw();
    listenForKeys();
}

main().catch((error) => {
    document.body.prepend(
        element("p", { className: "failure" }, `This page cannot be drawn: ${error}`),
    );
    throw error;
});
