// Reads the page's data and lays the page out.
"use strict";

/**
 * @param {string} title
 * @param {(string | null | undefined | false | 0)[]} facts Those that are no text are left out.
 */
function heading(title, ...facts) {
    document.title = `hotprof: ${title}`;
    const spans = facts.map((fact) => (fact ? element("span", {}, fact) : ""));
    return element(
        "header",
        {},
        element("h1", { title }, title),
        element("p", { className: "facts" }, ...spans),
    );
}

/**
 * @param {RunReport} report
 * @param {FlameGraph | null} flame
 */
function reportParts(report, flame) {
    const waits = waitsSection(report, flame);
    const waitsLead = report.limited_by === "waiting";
    return [
        heading(
            report.command,
            report.cpu_seconds !== null && `${formatAmount(report.cpu_seconds)} of CPU time`,
            report.wall_seconds && `${formatAmount(report.wall_seconds)} elapsed`,
            report.event && `${report.samples} samples of ${report.event}`,
            report.attribution === "corrected" && "charged to the instructions that held them up",
            report.exit_status && `exited with status ${report.exit_status}`,
            report.signal && `killed by ${report.signal}`,
            report.stretch &&
                `from ${formatAmount(report.stretch.from_seconds)} to ${formatAmount(report.stretch.to_seconds)}`,
            report.selection?.thread && `threads matching ${report.selection.thread}`,
            report.selection?.process && `processes matching ${report.selection.process}`,
            report.function && `stacks through ${report.function.name}`,
            `run ${report.run_id.slice(0, 8)}`,
        ),
        waitsLead ? waits : "",
        findingsSection(report.findings, flame),
        flame?.section ?? "",
        qualitySection(report.quality, report.warnings),
        functionsSection(report.functions, flame),
        waitsLead ? "" : waits,
        funnelSection(report.topdown),
        threadsSection(report.utilisation),
        labelsSection(report.labels),
    ];
}

/**
 * @param {Comparison} comparison
 * @param {FlameGraph | null} flame
 */
function comparisonParts(comparison, flame) {
    const { a, b, total, verdict } = comparison;
    const format = (/** @type {number | null} */ amount) =>
        formatAmount(amount, comparison.unit === "seconds");
    return [
        heading(
            `${format(total.a)} → ${format(total.b)} (${withSign(formatPct(total.delta_pct))}): ${verdict}`,
            total.delta_low !== null &&
                `change between ${withSign(format(total.delta_low))} and ${withSign(format(total.delta_high))}`,
            b.stretch &&
                `from ${formatAmount(b.stretch.from_seconds)} to ${formatAmount(b.stretch.to_seconds)}`,
            `A: ${a.command} (run ${a.run_id.slice(0, 8)})`,
            `B: ${b.command} (run ${b.run_id.slice(0, 8)})`,
        ),
        qualitySection(null, comparison.warnings),
        flame?.section ?? "",
        changesSection(comparison, flame),
    ];
}

function main() {
    /** @type {PageData} */
    const { report, comparison, stacks } = JSON.parse(
        document.getElementById("data")?.textContent ?? "",
    );
    const flame = stacks.some((run) => run.nodes.length) ? new FlameGraph(stacks) : null;
    if (report) document.body.append(...reportParts(report, flame));
    if (comparison) document.body.append(...comparisonParts(comparison, flame));
    flame?.draw();
}

main();
