// Benchmarks: times with intervals, each one's repetitions, plots against the parameter, and changes.
/* exported benchmarkSections */
"use strict";

/** @param {number | null | undefined} ns */
function formatNs(ns) {
    return formatAmount(typeof ns === "number" ? ns / 1e9 : null);
}

/** @param {Benchmark} result */
function reachOf({ median_ns: median, ci_low_ns: low, ci_high_ns: high }) {
    if (!median || typeof low !== "number" || typeof high !== "number") return "";
    return ` ±${formatPct(Math.ceil((1000 * Math.max(high - median, median - low)) / median) / 10)}`;
}

/**
 * @param {RunData | undefined} run
 * @param {string} name
 */
function repetitionsOf(run, name) {
    return run?.repetitions.find((row) => row.name === name)?.time_ns ?? [];
}

/**
 * A dot for each repetition over the median's interval, in a row for each build.
 * @param {{result: Benchmark | undefined, times: number[], kind: string}[]} builds
 */
function distribution(builds) {
    const all = builds.flatMap(({ times }) => times);
    if (!all.length) return "";
    const least = all.reduce((a, b) => Math.min(a, b));
    const most = all.reduce((a, b) => Math.max(a, b));
    const x = (/** @type {number | null | undefined} */ ns) =>
        4 + 192 * Math.max(0, Math.min(1, ((ns ?? least) - least) / (most - least || 1)));
    const rows = builds.flatMap(({ result, times, kind }, row) => {
        const [low, high] = [x(result?.ci_low_ns), x(result?.ci_high_ns)];
        const median = x(result?.median_ns);
        return [
            shape("rect", {
                class: "interval",
                x: low,
                y: 16 * row,
                width: high - low,
                height: 15,
            }),
            ...times.map((ns, index) =>
                shape("circle", {
                    class: kind,
                    cx: x(ns),
                    cy: 16 * row + 3 + ((index * 7) % 10),
                    r: 1.8,
                }),
            ),
            shape("path", { class: "median", d: `M${median} ${16 * row}v15` }),
        ];
    });
    const height = 16 * builds.length + 12;
    return shape(
        "svg",
        {
            class: "distribution",
            viewBox: `0 0 200 ${height}`,
            role: "img",
            "aria-label": counted(all.length, "repetition"),
        },
        ...rows,
        shape("text", { x: 0, y: height - 2 }, formatNs(least)),
        shape("text", { x: 200, y: height - 2, "text-anchor": "end" }, formatNs(most)),
    );
}

/**
 * Where values lie between two ends of a picture, from zero or by their logarithm.
 * @param {number[]} values
 * @param {number} start
 * @param {number} end
 * @param {boolean} isLogarithmic
 */
function scaleFor(values, start, end, isLogarithmic) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const warp = isLogarithmic ? Math.log : Number;
    const [low, high] = [warp(isLogarithmic ? least : Math.min(least, 0)), warp(most)];
    return {
        at: (/** @type {number} */ value) =>
            start + ((end - start) * (warp(value) - low)) / (high - low || 1),
        marks: [0, 1, 2, 3].map((n) =>
            (isLogarithmic ? Math.exp : Number)(low + ((high - low) * n) / 3),
        ),
    };
}

/**
 * @param {string} family The name before the parameter.
 * @param {{results: Benchmark[], kind: string}[]} builds
 */
function parameterPlot(family, builds) {
    const lines = builds.map(({ results }) =>
        results
            .flatMap(({ name, median_ns, ci_low_ns, ci_high_ns }) => {
                const [, of, parameter] = /^(.*)\/(-?\d+)$/.exec(name) ?? [];
                return of === family && median_ns !== null
                    ? {
                          name,
                          parameter: Number(parameter),
                          ns: median_ns,
                          low: ci_low_ns ?? median_ns,
                          high: ci_high_ns ?? median_ns,
                      }
                    : [];
            })
            .sort((a, b) => a.parameter - b.parameter),
    );
    const points = lines.flat();
    const parameters = [...new Set(points.map((point) => point.parameter))].sort((a, b) => a - b);
    if (parameters.length < 2) return "";
    const isLogarithmic =
        parameters[0] > 0 &&
        Math.max(...parameters) >= 10 * parameters[0] &&
        points.every(({ low }) => low > 0);
    const x = scaleFor(parameters, 68, 322, isLogarithmic);
    const y = scaleFor(
        points.flatMap(({ low, high }) => [low, high]),
        150,
        10,
        isLogarithmic,
    );
    let labelled = -Infinity;
    const picture = shape(
        "svg",
        { viewBox: "0 0 340 172", role: "img", "aria-label": `${family} against its parameter` },
        ...y.marks.flatMap((ns) => [
            shape("path", { class: "grid", d: `M58 ${y.at(ns)}H334` }),
            shape("text", { x: 53, y: y.at(ns) + 3, "text-anchor": "end" }, formatNs(ns)),
        ]),
        ...parameters.map((parameter) => {
            if (x.at(parameter) < labelled + 36) return "";
            labelled = x.at(parameter);
            const text =
                Math.abs(parameter) < 1e4 ? `${parameter}` : formatAmount(parameter, false);
            return shape("text", { x: labelled, y: 167, "text-anchor": "middle" }, text);
        }),
        ...lines.map((line, index) =>
            shape(
                "g",
                { class: builds[index].kind },
                shape("polyline", {
                    points: line
                        .map((point) => `${x.at(point.parameter)},${y.at(point.ns)}`)
                        .join(" "),
                }),
                ...line.flatMap(({ name, parameter, ns, low, high }) => [
                    shape("path", { d: `M${x.at(parameter)} ${y.at(low)}V${y.at(high)}` }),
                    shape(
                        "circle",
                        { cx: x.at(parameter), cy: y.at(ns), r: 3 },
                        shape("title", {}, `${name}: ${formatNs(ns)}`),
                    ),
                ]),
            ),
        ),
    );
    return element(
        "figure",
        {},
        element(
            "figcaption",
            {},
            element("code", {}, family),
            dim(isLogarithmic ? " on logarithmic axes" : ""),
        ),
        picture,
    );
}

/** @param {BenchChange[]} changes */
function benchChangesSection(changes) {
    const ratio = (/** @type {number | null | undefined} */ value) => formatFigure(value, 3);
    const pct = (/** @type {number | null} */ value) => (value === null ? null : 100 * (value - 1));
    const reach = Math.max(
        ...changes.flatMap((row) =>
            [row.ratio_low, row.ratio_high].map((end) => Math.abs(pct(end) ?? 0)),
        ),
    );
    const table = tableOf(
        "changes",
        changes,
        [
            textColumn("Benchmark", (row) => row.name, undefined, "name"),
            figureColumn("Old", (row) => row.old_ns, formatNs),
            figureColumn("New", (row) => row.new_ns, formatNs),
            figureColumn(
                "New/old",
                (row) => row.ratio,
                (value, row) => toned(row.direction, ratio(value)),
            ),
            figureColumn(
                "95% interval",
                (row) => row.ratio_low,
                (low, row) => (low === null ? "–" : `${ratio(low)} to ${ratio(row.ratio_high)}`),
            ),
            textColumn(
                "Around no change",
                () => "",
                (row) =>
                    intervalPicture(pct(row.ratio_low), pct(row.ratio_high), reach, row.direction),
                "picture",
            ),
            textColumn(
                "Verdict",
                (row) => row.verdict,
                (row) => {
                    const why =
                        row.reason ?? (row.by_mean ? "by the mean: costs come in bursts" : "");
                    return element(
                        "span",
                        {},
                        toned(row.direction, row.verdict.replace("_", " ")),
                        why && dim(` (${why})`),
                    );
                },
            ),
        ],
        100,
    );
    return section("changes", "Changes", table, changeLegend());
}

/**
 * A table of the results that have some figures, or "".
 * @param {string} id
 * @param {string} title
 * @param {Benchmark[]} results
 * @param {Column<Benchmark>[]} columns
 */
function resultsSection(id, title, results, columns) {
    /** @type {Column<Benchmark>} */
    const name = textColumn("Benchmark", (row) => row.name, undefined, "name");
    return results.length ? section(id, title, tableOf(id, results, [name, ...columns], 100)) : "";
}

/**
 * @param {PageData} data
 * @param {Explorer} explorer
 */
function benchmarkSections({ bench, report, runs }, explorer) {
    const results = bench?.benchmarks ?? report?.benchmarks;
    if (!results) return [];
    const old = bench?.baseline?.benchmarks;
    const builds = [
        ...(old ? [{ results: old, run: runs[0], kind: "old" }] : []),
        { results, run: runs.at(-1), kind: "new" },
    ];
    const count = (/** @type {number | null | undefined} */ value) => formatAmount(value, false);
    const rate = (/** @type {Benchmark} */ { bytes_per_second: bytes, items_per_second: items }) =>
        [bytes && `${count(bytes)}B/s`, items && `${count(items)}/s`].filter(Boolean).join(", ");
    const repetitions = (/** @type {Benchmark} */ { name }) =>
        distribution(
            builds.map((build) => ({
                ...build,
                result: build.results.find((row) => row.name === name),
                times: repetitionsOf(build.run, name),
            })),
        );
    const unfinished = results.filter(({ status }) => status !== "ok" && status !== "missing");
    const families = new Set(results.map(({ name }) => name.replace(/\/-?\d+$/, "")));
    const plots = [...families].map((family) => parameterPlot(family, builds)).filter(Boolean);
    const key = () => (old ? legend({ old: "old", new: "new" }) : "");

    const times = resultsSection(
        "benchmarks",
        "Time per iteration",
        results.filter(({ status }) => status === "ok"),
        [
            figureColumn(
                "Median",
                (row) => row.median_ns,
                (ns, row) =>
                    element(
                        "b",
                        {},
                        formatNs(ns),
                        dim(row.optimised_away ? " (as an empty loop)" : reachOf(row)),
                    ),
            ),
            figureColumn(
                "95% interval",
                (row) => row.ci_low_ns,
                (low, row) => `${formatNs(low)} to ${formatNs(row.ci_high_ns)}`,
            ),
            textColumn("Repetitions", () => "", repetitions, "picture"),
            figureColumn("CPU", (row) => row.cpu_ns, formatNs),
            figureColumn(
                "Outliers",
                (row) => (100 * (row.outliers ?? NaN)) / (row.batches ?? NaN),
                formatPct,
            ),
            figureColumn(
                "Faults",
                (row) => row.page_faults,
                (value) => (value && value < 0.001 ? "<0.001" : count(value)),
            ),
            figureColumn(
                "Switches",
                (row) => row.context_switches,
                (value) => (value && value < 0.001 ? "<0.001" : count(value)),
            ),
            textColumn("Rate", rate),
        ],
    );
    if (times)
        times.append(
            element(
                "div",
                { className: "foot" },
                dim("A dot is a repetition, the line their median, and the band its interval."),
                key(),
            ),
        );
    const slots = (/** @type {Benchmark} */ row) =>
        slotsOf(
            Object.fromEntries(
                (row.topdown?.metrics ?? [])
                    .filter(({ level }) => level === 1)
                    .map(({ name, value }) => [name, value]),
            ),
        );
    const hottest = (/** @type {Benchmark} */ { profile }) =>
        bullets(
            (profile?.functions ?? [])
                .slice(0, 3)
                .map((row) =>
                    element(
                        "span",
                        {},
                        `${formatPct(row.self_pct)} `,
                        explorer.linkTo(row),
                        " ",
                        dim(placeOf(row)),
                    ),
                ),
        );
    return [
        resultsSection("unfinished", "Without a result", unfinished, [
            textColumn(
                "Status",
                (row) => row.status,
                ({ status }) =>
                    toned(status === "skipped" ? null : "broken", status.replace("_", " ")),
            ),
            textColumn("Reason", (row) => row.reason ?? ""),
        ]),
        bench?.changes ? benchChangesSection(bench.changes) : "",
        times,
        plots.length
            ? section(
                  "plots",
                  ["Time against the parameter", key()],
                  element("div", { className: "plots" }, ...plots),
              )
            : "",
        resultsSection(
            "counters",
            "Counts per iteration",
            results.filter((row) => row.counters),
            [
                figureColumn("Cycles", (row) => row.counters?.cycles, count),
                figureColumn("Instructions", (row) => row.counters?.instructions, count),
                figureColumn("IPC", (row) => row.counters?.ipc, count),
                figureColumn("Branch misses", (row) => row.counters?.branch_misses, count),
                figureColumn("Cache misses", (row) => row.counters?.cache_misses, count),
            ],
        ),
        resultsSection(
            "slots",
            "Where the pipeline's slots went",
            results.filter((row) => row.topdown),
            [textColumn("Of all slots", () => "", slots, "picture")],
        ),
        resultsSection(
            "loops",
            "Inside the timed loops",
            results.filter((row) => row.profile?.functions.length),
            [textColumn("Self time", () => "", hottest, "picture")],
        ),
    ];
}
