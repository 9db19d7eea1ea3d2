// Why it is slow: waits, findings and sampled memory accesses; and what could not be measured.
/* exported waitsSection, findingsSection, memorySection, missingSection */
"use strict";

/** @param {Wait} wait */
function holderOf({ holder, holder_was }) {
    if (!holder_was) return holder ?? "";
    return `${holder}, ${holder_was.kind ? `waiting for ${holder_was.kind}` : "running"}`;
}

/**
 * @param {RunReport} report
 * @param {Explorer} explorer
 */
function waitsSection({ waits, waiting, diagnosis }, explorer) {
    const event = explorer.events.find(({ name }) => name === "wait");
    if (!waits?.length || !event) return "";
    /** @type {Table<Wait>} */
    const table = new Table("waits-order", "", 5);
    const isSaid = !waiting?.verdict || diagnosis?.includes(waiting.verdict);
    const verdict = element("p", {}, isSaid ? "" : (waiting.verdict ?? ""));
    const view = section(
        "waits",
        [
            "Waiting",
            dim(
                `off a CPU, summed over threads${waits.length < (waiting?.wait_count ?? 0) ? `; the longest ${waits.length} of ${waiting?.wait_count}` : ""}`,
            ),
        ],
        verdict,
        table.view,
    );
    const what = (/** @type {Wait} */ wait) =>
        `${wait.idle ? "idle: " : ""}${wait.kind} ${wait.object ?? ""}`.trim();
    const where = (/** @type {Wait} */ wait) =>
        element(
            "span",
            {},
            placeOf(wait),
            dim(
                wait.callers
                    .slice(0, 2)
                    .map((name) => ` ← ${shortName(name, 30)}`)
                    .join(""),
            ),
        );
    address.follow(
        () => [explorer.filter()],
        () => {
            const within = explorer.isFiltered() ? explorer.costs(event).waits : null;
            const rows = waits
                .map((wait, index) => {
                    const part = within?.get(index + 1);
                    return within
                        ? { ...wait, seconds: part?.seconds ?? 0, threads: part?.tracks.size ?? 0 }
                        : wait;
                })
                .filter((wait) => wait.seconds)
                .sort((a, b) => Number(a.idle) - Number(b.idle) || b.seconds - a.seconds);
            verdict.hidden = isSaid || Boolean(within);
            table.fill(rows, [
                figureColumn(
                    "Waited",
                    (row) => row.seconds,
                    (seconds) => formatAmount(seconds),
                ),
                figureColumn("Threads", (row) => row.threads, String),
                textColumn(
                    "Function",
                    (row) => row.function ?? "",
                    (row) => explorer.linkTo({ name: row.function, file: row.file }),
                    "name",
                ),
                textColumn("For", what),
                ...(waits.some(holderOf) ? [textColumn("Held by", holderOf)] : []),
                textColumn("Where", (/** @type {Wait} */ row) => placeOf(row), where),
            ]);
        },
    );
    return view;
}

/**
 * @param {RunReport} report
 * @param {Explorer} explorer
 */
function findingsSection({ findings }, explorer) {
    if (!findings?.length) return "";
    const list = element("ul", { className: "findings" });
    address.follow(
        () => [explorer.filter()],
        () => {
            const costs = explorer.costs(explorer.reported);
            const items = findings.map((row, index) => {
                const amount = costs.findings.get(index + 1);
                if (!amount) return "";
                return element(
                    "li",
                    {},
                    element(
                        "b",
                        {},
                        `${formatPct(costs.pct(amount))} ${row.kind.replaceAll("_", " ")}`,
                    ),
                    " in ",
                    explorer.linkTo({ name: row.function, file: row.file }),
                    row.line ? ` (${placeOf(row)}). ` : ". ",
                    row.evidence,
                    element("div", { className: "dim" }, `Fix: ${row.fix}`),
                );
            });
            list.replaceChildren(...items);
            if (!list.children.length)
                list.append(element("li", {}, dim("None in this selection.")));
        },
    );
    const scope = dim("Shares follow the selection; the evidence is of the whole run.");
    return section("findings", ["Why it is slow", scope], list);
}

/**
 * @param {RunReport} report
 * @param {Explorer} explorer
 */
function memorySection({ memory }, explorer) {
    if (!memory?.lines.length) return "";
    const titles = {
        loads: "Loads",
        l1_miss_pct: "L1 miss",
        l3_miss_pct: "L3 miss",
        tlb_miss_pct: "TLB miss",
        mean_latency_cycles: "Cycles",
        branches: "Branches",
        mispredict_pct: "Mispredicted",
        fetches: "Fetches",
        fetch_l1_miss_pct: "L1I miss",
    };
    /** @type {Column<MemoryRow>[]} */
    const rates = Object.entries(titles)
        .filter(([key]) => key in memory)
        .map(([key, title]) =>
            figureColumn(
                title,
                (row) => /** @type {number | null} */ (row[key]),
                (value) => (key.endsWith("_pct") ? formatPct(value) : formatAmount(value, false)),
            ),
        );
    const table = tableOf(
        "memory",
        memory.lines,
        [
            textColumn(
                "Function",
                (row) => row.name,
                (row) => explorer.linkTo(row),
                "name",
            ),
            textColumn("Line", (row) => placeOf(row) || row.address),
            ...rates,
            textColumn("From", (row) => row.served_by ?? ""),
        ],
        8,
    );
    const scope = memory.filtered
        ? "of the whole run, among slow accesses only"
        : "of the whole run";
    return section("memory", ["Sampled instructions", dim(scope)], table);
}

/**
 * @param {string[]} warnings
 * @param {PageData["gaps"]} gaps
 */
function missingSection(warnings, gaps) {
    const view = (/** @type {Child[]} */ ...title) =>
        Object.assign(section("missing", title, bullets(warnings)), {
            className: warnings.length ? "warns" : "",
        });
    if (!gaps) return warnings.length ? view("Warnings") : "";
    const parts = gaps.flatMap(({ title, pct }) =>
        (pct ?? 0) >= 0.05 ? `${formatPct(pct)} ${title}` : [],
    );
    const isKnown = gaps.every(({ pct }) => pct !== null);
    const sum = parts.join(", ") || (isKnown ? "nothing" : "nothing that could be measured");
    return view("Missing", element("span", {}, sum));
}
