// The comparison of two profiles, and how any change is shown. Only one beyond noise has a colour.
/* exported toned, intervalPicture, changeLegend, comparisonSections, unjudgedTotals */
"use strict";

/** @param {string | null | undefined} direction */
function toneOf(direction) {
    return { improved: "faster", regressed: "slower", broken: "slower" }[direction ?? ""] ?? "same";
}

/**
 * @param {string | null | undefined} direction
 * @param {string} text
 */
function toned(direction, text) {
    return text && element("span", { className: `tone-${toneOf(direction)}` }, text);
}

/**
 * An interval beside a line at zero.
 * @param {number | null} low
 * @param {number | null} high
 * @param {number} reach From zero to either edge.
 * @param {string | null} direction
 */
function intervalPicture(low, high, reach, direction) {
    if (low === null || high === null) return "";
    const span = element("i", { className: toneOf(direction) });
    span.style.left = `${50 + (48 * low) / (reach || 1)}%`;
    span.style.width = `${(48 * (high - low)) / (reach || 1)}%`;
    return element("span", { className: "interval" }, span);
}

function changeLegend() {
    const key = legend({ slower: "slower", faster: "faster", same: "within noise" });
    return element(
        "div",
        { className: "foot" },
        dim("Bars are 95% intervals around no change."),
        key,
    );
}

/**
 * @param {string} title
 * @param {Pick<Change, "a" | "b" | "delta_pct" | "margin_pct" | "direction">} change
 * @param {(amount: number | null) => string} format
 */
function totalCard(title, change, format) {
    if (change.a === null || change.b === null) return "";
    const margin = change.margin_pct === null ? "" : ` ± ${formatFigure(change.margin_pct)}`;
    const words = { improved: "better", regressed: "worse", unchanged: "no clear change" };
    return element(
        "div",
        { className: "total" },
        element("h3", {}, title),
        element(
            "b",
            {},
            toned(change.direction, withSign(formatPct(change.delta_pct))),
            dim(margin),
        ),
        element("span", {}, `${format(change.a)} → ${format(change.b)}`),
        toned(
            change.direction,
            Object.entries(words).find(([key]) => key === change.direction)?.[1] ?? "no verdict",
        ),
    );
}

/**
 * @param {string} id
 * @param {string} title
 * @param {FunctionChange[] | undefined} rows
 * @param {boolean} isTime
 * @param {Explorer} explorer
 */
function changesSection(id, title, rows, isTime, explorer) {
    if (!rows?.length) return "";
    const format = (/** @type {number | null | undefined} */ amount) =>
        formatAmount(amount, isTime);
    const signed = (/** @type {number | null | undefined} */ amount) => withSign(format(amount));
    const reach = Math.max(
        ...rows.flatMap((row) => [row.delta_low, row.delta_high].map((end) => Math.abs(end ?? 0))),
    );
    const table = tableOf(
        id,
        rows,
        [
            textColumn(
                "Function",
                (row) => row.name,
                (row) => explorer.linkTo(row),
                "name",
            ),
            figureColumn("A", (row) => row.a, format),
            figureColumn("B", (row) => row.b, format),
            figureColumn(
                "Change",
                (row) => row.delta,
                (delta, row) => toned(row.direction, signed(delta)),
            ),
            figureColumn(
                "Relative",
                (row) => row.delta_pct,
                (pct) => (pct === null ? "new" : withSign(formatPct(pct))),
            ),
            figureColumn(
                "95% interval",
                (row) => row.delta_low,
                (low, row) => `${signed(low)} to ${signed(row.delta_high)}`,
            ),
            textColumn(
                "Around no change",
                () => "",
                (row) => intervalPicture(row.delta_low, row.delta_high, reach, row.direction),
                "picture",
            ),
        ],
        6,
    );
    return section(id, title, table, changeLegend());
}

/**
 * @param {Comparison} comparison
 * @param {Explorer} explorer
 */
function comparisonSections(comparison, explorer) {
    // The times of a run that failed say nothing, so none of its changes has a verdict.
    const judged = /** @type {<Row extends Change>(row: Row) => Row} */ (
        (row) => (comparison.verdict === "broken" ? { ...row, direction: null } : row)
    );
    const [own_code, functions, waiting_functions] = [
        comparison.own_code ?? [],
        comparison.functions,
        comparison.waiting_functions,
    ].map((rows) => rows.map(judged));
    const [total, wall, memory] = [
        comparison.total,
        comparison.wall_seconds,
        comparison.peak_bytes,
    ].map(judged);
    const { unit } = comparison;
    const isTime = unit === "seconds";
    const event = explorer.recording.series[1].about.event;
    const title = !isTime ? unit : ({ wait: "Waiting", wall: "Thread time" }[event] ?? "CPU time");
    const lists = [
        changesSection("own-changes", "Your code, with libraries", own_code, isTime, explorer),
        changesSection(
            "changes",
            "Functions that changed, by self time",
            functions,
            isTime,
            explorer,
        ),
        changesSection("wait-changes", "Waiting that changed", waiting_functions, true, explorer),
    ];
    const none = section(
        "changes",
        "Functions that changed",
        element("p", {}, "None changed by more than its interval."),
    );
    return {
        totals: element(
            "div",
            { id: "totals" },
            totalCard(title, total, (amount) => formatAmount(amount, isTime)),
            comparison.pairing === "together"
                ? ""
                : totalCard("Wall time", wall, (seconds) => formatAmount(seconds)),
            totalCard("Peak memory", memory, (bytes) => `${formatAmount(bytes, false)}B`),
        ),
        lists: lists.some(Boolean) ? lists : [none],
    };
}

/**
 * The times of two single runs, whose noise is unknown.
 * @param {NonNullable<PageData["times"]>} times
 */
function unjudgedTotals([before, after]) {
    const card = (/** @type {string} */ title, /** @type {keyof typeof before} */ key) => {
        const [a, b] = [before[key], after[key]];
        const delta_pct = a && b !== null ? (100 * (b - a)) / a : null;
        return totalCard(title, { a, b, delta_pct, margin_pct: null, direction: null }, (seconds) =>
            formatAmount(seconds),
        );
    };
    return element(
        "div",
        { id: "totals" },
        card("CPU time", "cpu_seconds"),
        card("Wall time", "wall_seconds"),
    );
}
