// The tables of functions: the user's own with what they call, and all that were sampled.
/* exported ownCodeSection, functionsSection */
"use strict";

/**
 * @param {Explorer} explorer
 * @param {string} title
 * @param {(row: Row) => Code} codeOf
 * @template Row
 * @returns {Column<Row>}
 */
function functionColumn(explorer, codeOf, title = "Function") {
    return textColumn(
        title,
        (row) => codeOf(row).name,
        (row) => explorer.link(codeOf(row)),
        "name",
    );
}

/**
 * @param {string} kind The colour of the bar.
 * @param {number | null | undefined} pct
 */
function pctWithBar(kind, pct) {
    const gauge = element("span", { className: `gauge ${kind}` }, formatPct(pct));
    gauge.style.backgroundSize = `${0.44 * (pct ?? 0)}px 8px, 44px 8px`;
    return gauge;
}

/** @param {Explorer} explorer */
function ownCodeSection(explorer) {
    const { recording } = explorer;
    /** @type {Table<OwnCost>} */
    const table = new Table("own-order", "-Share");
    const about = dim();
    const view = section("own-code", ["Your code", about], table.view);
    view.hidden = true;
    // A page that opens on wall time still gives the report's own figures here.
    const event = () => explorer.event(explorer.reported);
    address.follow(
        () => [explorer.costs(event())],
        () => {
            const costs = explorer.costs(event());
            const place = (/** @type {OwnCost} */ row) => recording.placeOf(row.site);
            const where = (/** @type {OwnCost} */ row) => {
                const { callee, code } = row;
                const called =
                    callee?.kind === "kernel" ? "[kernel]" : bareName(callee?.name ?? "");
                const source = sourceLine(recording, code, place(row));
                return element(
                    "span",
                    {},
                    placeOf(place(row)) || code.module,
                    called ? dim(` → ${shortName(called.replace("__cxx11::", ""), 60)}`) : "",
                    source ? element("code", { className: "quote", title: source }, source) : "",
                );
            };
            const rows = costs.ownCode();
            view.hidden &&= !rows.length;
            table.shown = rows
                .slice(0, 4)
                .filter((row) => row.amount >= rows[0].amount / 50).length;
            about.textContent = `${event()?.unit}, with the library and kernel code under it`;
            table.fill(rows, [
                figureColumn(
                    "Share",
                    (row) => costs.pct(row.amount),
                    (pct) => pctWithBar("own", pct),
                ),
                figureColumn(
                    costs.isTime ? "Time" : "Count",
                    (row) => row.amount,
                    (_, row) => costs.format(row.amount),
                ),
                functionColumn(explorer, (row) => row.code),
                textColumn("Costliest line", (row) => placeOf(place(row)), where),
            ]);
        },
    );
    return view;
}

/**
 * @param {Explorer} explorer
 * @returns {Column<Code>[]}
 */
function functionColumns(explorer) {
    const { recording, changes } = explorer;
    const costs = explorer.costs();
    const { self, total, hottest } = costs.functions();
    const format = (/** @type {number | null | undefined} */ amount) =>
        formatAmount(amount, costs.isTime);
    /** @type {(title: string, amounts: Float64Array) => Column<Code>} */
    const amounts = (title, values) => figureColumn(title, ({ index }) => values[index], format);
    /** @type {Column<Code>[]} */
    const names = [
        functionColumn(explorer, (code) => code),
        textColumn("Module", (code) => code.module),
    ];
    if (changes) {
        const before = changes.a.functions();
        return [
            amounts("Self A", before.self),
            amounts("Self B", self),
            amounts("Total A", before.total),
            amounts("Total B", total),
            ...names,
        ];
    }
    const unit = costs.isTime ? "time" : "count";
    const place = (/** @type {Code} */ code) =>
        placeOf(hottest[code.index] < 0 ? code : recording.placeOf(hottest[code.index]));
    return [
        figureColumn(
            "Self",
            ({ index }) => costs.pct(self[index]),
            (pct, code) => pctWithBar(code.kind, pct),
        ),
        figureColumn("Total", ({ index }) => costs.pct(total[index]), formatPct),
        amounts(`Self ${unit}`, self),
        amounts(`Total ${unit}`, total),
        ...names,
        textColumn(
            "Hottest line",
            place,
            (code) => place(code) && element("span", { title: place(code) }, place(code)),
        ),
    ];
}

/** @param {Explorer} explorer */
function functionsSection(explorer) {
    const { recording, changes } = explorer;
    /** @type {Table<Code>} */
    const table = new Table("order", changes ? "-Self B" : "-Self");
    const about = dim();
    const whole = remember(
        () => [explorer.costs()],
        () => {
            const [now, before] = [explorer.costs(), changes?.a].map(
                (costs) => costs?.functions().total,
            );
            const missed = recording.functionAt[recording.missedNode];
            const isSampled = (/** @type {Code} */ { index, name }) =>
                (now?.[index] || before?.[index]) && index !== missed && name !== "[truncated]";
            return {
                isSampled,
                sampled: recording.functions.filter(isSampled),
                columns: functionColumns(explorer),
            };
        },
    );
    address.follow(
        () => [whole(), explorer.matches()],
        () => {
            const { isSampled, sampled, columns } = whole();
            const matches = explorer.matches();
            const rows = matches?.filter(isSampled) ?? sampled;
            about.textContent = matches
                ? `${rows.length} of ${sampled.length}`
                : `${sampled.length}`;
            table.fill(rows, columns);
        },
    );
    return section("functions", ["Functions", about, explorer.searchBox()], table.view);
}
