// The parts of the page beside the flame graph. Each gives "" if it has nothing to show.
/* exported functionsSection, findingsSection, waitsSection, changesSection, qualitySection, funnelSection, threadsSection, labelsSection */
"use strict";

/** @param {string[]} lines */
function bullets(lines) {
    return element("ul", {}, ...lines.map((line) => element("li", {}, line)));
}

/** @param {[string, number][]} parts The class and the percentage of each. */
function bar(...parts) {
    const segments = parts.map(([className, pct]) => {
        const segment = element("i", { className });
        segment.style.width = `${Math.max(0, Math.min(100, pct))}%`;
        return segment;
    });
    return element("span", { className: "bar" }, ...segments);
}

/**
 * @param {{name: string, signature?: string}} row
 * @param {FlameGraph | null} flame
 */
function functionLink({ name, signature }, flame) {
    const link = element("button", { className: "link", title: signature ?? name }, name);
    link.addEventListener("click", () => {
        flame?.find(name, true);
        flame?.section.scrollIntoView({ block: "nearest" });
    });
    return link;
}

/**
 * @param {FunctionRow[]} functions
 * @param {FlameGraph | null} flame
 */
function functionsSection(functions, flame) {
    if (!functions.length) return "";
    const place = (/** @type {FunctionRow} */ row) =>
        row.file ? `${row.file.split("/").pop()}:${row.line}` : "";
    const table = sortableTable(functions, [
        figureColumn("Self", (row) => row.self_pct, formatPct),
        figureColumn("Total", (row) => row.total_pct, formatPct),
        figureColumn("Self time", (row) => row.self_seconds, formatAmount),
        figureColumn("Total time", (row) => row.total_seconds, formatAmount),
        textColumn(
            "Function",
            (row) => row.name,
            (row) => functionLink(row, flame),
        ),
        textColumn("Module", (row) => row.module),
        textColumn("Hottest line", place),
    ]);
    return section("functions", "Functions", table);
}

/**
 * @param {Finding[] | undefined} findings
 * @param {FlameGraph | null} flame
 */
function findingsSection(findings, flame) {
    if (!findings?.length) return "";
    const items = findings.map((row) =>
        element(
            "li",
            {},
            element("b", {}, `${formatPct(row.pct)} ${row.kind.replaceAll("_", " ")}`),
            " in ",
            functionLink({ name: row.function }, flame),
            row.file ? ` (${row.file.split("/").pop()}:${row.line}). ` : ". ",
            row.evidence,
            element("div", { className: "dim" }, `Fix: ${row.fix}`),
        ),
    );
    return section("findings", "Why it is slow", element("ul", {}, ...items));
}

/**
 * @param {RunReport} report
 * @param {FlameGraph | null} flame
 */
function waitsSection({ waits, waiting }, flame) {
    if (!waits?.length) return "";
    const holder = (/** @type {Wait} */ row) =>
        row.holder_was
            ? `${row.holder}, ${row.holder_was.kind ? `waiting for ${row.holder_was.kind}` : "running"}`
            : (row.holder ?? "");
    const table = sortableTable(waits, [
        figureColumn("Waited", (row) => row.seconds, formatAmount),
        figureColumn("Threads", (row) => row.threads, String),
        textColumn(
            "Function",
            (row) => row.function ?? "",
            (row) => (row.function ? functionLink({ name: row.function }, flame) : "(no stack)"),
        ),
        textColumn("For", (row) => `${row.idle ? "idle: " : ""}${row.kind} ${row.object ?? ""}`),
        textColumn("Held by", holder),
        textColumn("Where", (row) => (row.file ? `${row.file.split("/").pop()}:${row.line}` : "")),
    ]);
    return section("waits", "Waiting", element("p", {}, waiting?.verdict ?? ""), table);
}

/**
 * @param {Comparison} comparison
 * @param {FlameGraph | null} flame
 */
function changesSection({ functions, unit, intervals_cover }, flame) {
    const format = (/** @type {number | null} */ amount) =>
        formatAmount(amount, unit === "seconds");
    const signed = (/** @type {number | null} */ amount) => withSign(format(amount));
    const table = sortableTable(functions, [
        figureColumn("A", (row) => row.a, format),
        figureColumn("B", (row) => row.b, format),
        figureColumn("Change", (row) => row.delta, signed),
        figureColumn("At least", (row) => row.delta_low, signed),
        figureColumn("At most", (row) => row.delta_high, signed),
        figureColumn(
            "Relative",
            (row) => row.delta_pct,
            (pct) => withSign(formatPct(pct)),
        ),
        textColumn(
            "Function",
            (row) => row.name,
            (row) => functionLink(row, flame),
        ),
        textColumn("Module", (row) => row.module),
    ]);
    return section(
        "functions",
        "Functions that changed",
        functions.length ? table : element("p", {}, "None changed beyond its interval."),
        element(
            "p",
            { className: "dim" },
            intervals_cover === "run_to_run"
                ? "Self time. The intervals cover the spread between repeats."
                : "Self time. The intervals cover sampling error only.",
        ),
    );
}

/**
 * @param {Record<string, number | null> | null} quality
 * @param {string[]} warnings
 */
function qualitySection(quality, warnings) {
    if (!quality && !warnings.length) return "";
    const parts = Object.entries(quality ?? {}).map(([key, pct]) =>
        element(
            "span",
            {},
            element("b", {}, pct === null ? "unknown" : formatPct(pct)),
            ` ${key.replace("_pct", "").replaceAll("_", " ")}`,
        ),
    );
    const title = quality ? "What is missing" : "Warnings";
    return section(
        "quality",
        title,
        element("p", { className: "facts" }, ...parts),
        bullets(warnings),
    );
}

/**
 * Only shares of the slots get a bar: nodes in other units overlap, and add up to nothing.
 * @param {Topdown} tree
 */
function funnel(tree) {
    let category = "";
    const rows = (tree.metrics ?? [])
        .filter((metric) => metric.level > 0)
        .map((metric) => {
            if (metric.level === 1) category = metric.name === "Retiring" ? "useful" : "wasted";
            const name = element(
                "td",
                { className: metric.over_threshold ? "over" : "" },
                metric.name,
            );
            name.style.paddingLeft = `${1.4 * (metric.level - 1)}em`;
            const figure =
                metric.value === null ? "–" : metric.value.toFixed(1).replace("-0.0", "0.0");
            const picture =
                metric.value === null
                    ? element("span", { className: "dim" }, metric.reason ?? "not measured")
                    : metric.unit === "% Slots"
                      ? bar([category, metric.value])
                      : "";
            return element(
                "tr",
                {},
                name,
                element("td", { className: "figure" }, figure),
                element("td", { className: "dim unit" }, metric.unit),
                element("td", { className: "wide" }, picture),
            );
        });
    const about = [tree.model_title, tree.pmu, tree.estimate && `an estimate: ${tree.estimate}`];
    return element(
        "div",
        {},
        element("p", { className: "dim" }, about.filter(Boolean).join(" · ")),
        element("table", {}, ...rows),
    );
}

/** @param {Topdown | null | undefined} topdown */
function funnelSection(topdown) {
    if (!topdown?.metrics?.length) return "";
    const trees = [topdown, ...(topdown.other_cores ?? [])];
    const key = element(
        "p",
        { className: "dim" },
        "Bars are shares of all slots. Bold is above the vendor's threshold.",
    );
    return section("funnel", "Where the pipeline's slots went", ...trees.map(funnel), key);
}

/** @param {Utilisation | undefined} utilisation */
function threadsSection(utilisation) {
    if (!utilisation?.threads.length) return "";
    const { threads, thread_count, window_seconds, findings } = utilisation;
    const pct = (/** @type {number | null} */ seconds) => (100 * (seconds ?? 0)) / window_seconds;
    const table = sortableTable(threads, [
        textColumn("Thread", (row) => row.name ?? ""),
        figureColumn("Id", (row) => row.tid, String),
        textColumn("Process", (row) => row.process ?? ""),
        {
            ...figureColumn("Share of the run", (row) => row.cpu_pct, formatPct),
            cell: (row) =>
                bar(
                    ["useful", pct(row.run_seconds)],
                    ["wasted", pct(row.preempted_seconds)],
                    ["blocked", pct(row.blocked_seconds)],
                ),
        },
        figureColumn("CPU", (row) => row.cpu_pct, formatPct),
        figureColumn("Running", (row) => row.run_seconds, formatAmount),
        figureColumn("Preempted", (row) => row.preempted_seconds, formatAmount),
        figureColumn("Blocked", (row) => row.blocked_seconds, formatAmount),
        figureColumn("Scheduled", (row) => row.times_scheduled, String),
        figureColumn("Longest slice", (row) => row.longest_slice_seconds, formatAmount),
    ]);
    const title =
        threads.length < thread_count
            ? `Threads (${threads.length} of ${thread_count})`
            : "Threads";
    const key = legend({ useful: "running", wasted: "preempted", blocked: "blocked" });
    return section("threads", title, bullets(findings.map((finding) => finding.text)), key, table);
}

/** @param {Record<string, string>} labels */
function labelsSection(labels) {
    const lines = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    return lines.length
        ? element("details", { id: "labels" }, element("summary", {}, "Labels"), bullets(lines))
        : "";
}
