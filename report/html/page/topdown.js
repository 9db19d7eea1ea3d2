// Top-down: the tree, its critical path with advice, the values by function, and two runs' trees.
/* exported topdownSection, topdownConclusion, topdownFunctionsSection, topdownChangesSection, slotsOf */
"use strict";

/** The first level, by the class of its colour. */
const SLOT_KINDS = {
    Retiring: "running",
    Frontend_Bound: "library",
    Bad_Speculation: "match",
    Backend_Bound: "slower",
};

/** @param {TreeNode} node */
function nodeFigure({ value, unit }) {
    return unit.startsWith("%")
        ? formatPct(value)
        : formatFigure(value, Math.abs(value ?? 0) < 1000 ? 2 : 0);
}

/**
 * Its name, which opens its meaning and advice.
 * @param {TreeNode} node
 */
function nodeName({ name, level, meaning, hints }) {
    const view = meaning
        ? element(
              "details",
              {},
              element("summary", { className: "term" }, name),
              element("p", {}, meaning),
              bullets(hints),
          )
        : element("div", { className: "leaf" }, name);
    view.style.marginLeft = `${Math.max(0, level - 1) * 1.1}em`;
    return view;
}

/**
 * Only shares of the slots get a bar: nodes in other units overlap, and add up to nothing.
 * @param {TreeNode} node
 */
function nodeRow(node) {
    const { value, reason, of_slots, useful, critical, over_threshold, unreliable, unit } = node;
    const kind = useful ? "running" : critical ? "slower" : "neutral";
    const remark =
        value === null
            ? (reason ?? "not measured")
            : unreliable
              ? "unreliable"
              : of_slots
                ? ""
                : unit.replace(/^%[_ ]*/, "of ");
    return element(
        "div",
        { className: critical ? "node critical" : "node" },
        nodeName(node),
        element(
            "span",
            { className: "figure" },
            nodeFigure(node),
            element("i", {}, over_threshold ? "!" : ""),
        ),
        element(
            "span",
            { className: "picture" },
            value !== null && of_slots && !unreliable ? bar([kind, value]) : "",
            remark && dim(remark),
        ),
    );
}

/** @param {Tree} tree */
function criticalPath({ nodes }) {
    return nodes.filter((node) => node.critical);
}

/** @param {Tree[] | undefined} trees */
function topdownConclusion(trees) {
    const path = trees?.length ? criticalPath(trees[0]) : [];
    return path.length
        ? `Critical path: ${path.map((node) => `${node.name} ${nodeFigure(node)}`).join(" → ")}.`
        : "";
}

/**
 * @param {Tree} tree
 * @param {Topdown | undefined} method
 * @param {boolean} isUserOnly
 */
function treeView(tree, method, isUserOnly) {
    const last = criticalPath(tree).at(-1);
    const advice = element(
        "div",
        { className: "advice" },
        element("h3", {}, topdownConclusion([tree])),
        element("p", {}, last?.meaning ? `${last.name}: ${last.meaning}` : ""),
        last?.hints.length ? element("h3", {}, "Try") : "",
        bullets(last?.hints ?? []),
    );
    const others = element(
        "details",
        {},
        element("summary", {}, `Other metrics (${tree.others.length})`),
        ...tree.others.map(nodeRow),
    );
    return element(
        "div",
        {},
        facts(
            tree.title,
            method?.model_title,
            method?.estimate && `an estimate: ${method.estimate}`,
            isUserOnly && "without time in the kernel",
            (method?.counted_pct ?? 100) < 99 &&
                `scaled from counters that were each on for at least ${formatPct(method?.counted_pct)} of the time`,
        ),
        element(
            "div",
            { className: "tree" },
            last ? advice : "",
            element("div", {}, ...tree.nodes.map(nodeRow), tree.others.length ? others : ""),
        ),
    );
}

/** @param {PageData} data */
function topdownSection({ trees, report }) {
    if (!trees?.length) return "";
    const methods = [report?.topdown, ...(report?.topdown?.other_cores ?? [])];
    const views = trees.map((tree, index) =>
        index && !tree.nodes.some((node) => node.value !== null)
            ? ""
            : treeView(tree, methods[index] ?? undefined, Boolean(report?.topdown?.user_only)),
    );
    const key = legend({
        slower: "critical path",
        running: "useful work",
        neutral: "other stalls",
    });
    const hint = dim(
        "Bars are shares of all slots, over the whole run. ! is above the vendor's threshold. A name opens its meaning and advice.",
    );
    return section(
        "topdown",
        "Where the pipeline's slots went",
        ...views,
        element("div", { className: "foot" }, hint, key),
    );
}

/** @param {Slots} slots */
function slotsBar(slots) {
    return bar(
        ...Object.entries(SLOT_KINDS).map(
            ([name, kind]) => /** @type {[string, number]} */ ([kind, slots[name] ?? 0]),
        ),
    );
}

/**
 * @param {Slots} slots
 * @param {string[]} unreliable
 */
function slotsOf(slots, unreliable = []) {
    const known = Object.entries(slots).filter(([, pct]) => pct !== null);
    return element(
        "div",
        { className: "slots" },
        slotsBar(slots),
        facts(
            ...known.map(
                ([name, pct]) =>
                    `${name} ${formatPct(pct)}${unreliable.includes(name) ? " (unreliable)" : ""}`,
            ),
        ),
    );
}

/**
 * @param {RunReport} report
 * @param {Explorer} explorer
 */
function topdownFunctionsSection({ functions }, explorer) {
    const rows = functions.filter((row) => row.topdown || row.self_pct >= 1);
    if (!rows.some((row) => row.topdown)) return "";
    /** @type {Column<FunctionRow>[]} */
    const levels = Object.keys(SLOT_KINDS).map((name) =>
        figureColumn(
            name.replace("_Bound", "").replace("_", " "),
            (row) => row.topdown?.[name],
            (pct, row) => {
                if (row.topdown_unreliable?.includes(name))
                    return dim(`${formatPct(pct)} unreliable`);
                const margin = row.topdown_margin?.[name];
                return element(
                    "span",
                    {},
                    formatPct(pct),
                    margin ? dim(` ±${formatFigure(margin)}`) : "",
                );
            },
        ),
    );
    const table = tableOf(
        "slots",
        rows,
        [
            textColumn(
                "Function",
                (row) => row.name,
                (row) => explorer.linkTo(row),
                "name",
            ),
            figureColumn("Self", (row) => row.self_pct, formatPct),
            ...levels,
            textColumn(
                "Slots",
                () => "",
                (row) => (row.topdown ? slotsBar(row.topdown) : dim("too few samples")),
                "picture",
            ),
        ],
        10,
    );
    const key = legend(
        Object.fromEntries(Object.entries(SLOT_KINDS).map(([name, kind]) => [kind, name])),
    );
    return section(
        "topdown-functions",
        ["Top-down by function", dim("of their own code, over the whole run")],
        table,
        element("div", { className: "foot" }, key),
    );
}

/**
 * @param {PageData} data
 * @param {TopdownChange[]} changes
 */
function topdownChangesSection({ trees = [], trees_before = [], threshold }, changes) {
    const views = trees.map((tree, index) => {
        const before =
            trees_before.find(({ pmu }) => pmu === tree.pmu) ??
            (index ? undefined : trees_before[0]);
        const rows = [...tree.nodes, ...tree.others].flatMap((b) => {
            const change = changes.find(
                ({ metric_name, core }) => metric_name === b.path && (!core || core === tree.pmu),
            );
            const earlier = [...(before?.nodes ?? []), ...(before?.others ?? [])];
            // The answer also pairs nodes whose names differ.
            const a =
                earlier.find(({ path }) => path === b.path) ??
                (change && { ...b, value: change.value_a });
            return b.level || change ? { a, b, change } : [];
        });
        const table = tableOf(
            `tree${index}`,
            rows,
            [
                textColumn(
                    "Node",
                    ({ b }) => b.name,
                    ({ b }) => nodeName(b),
                    "name",
                ),
                figureColumn(
                    "A",
                    ({ a }) => a?.value,
                    (_, { a }) => (a ? nodeFigure(a) : "–"),
                ),
                figureColumn(
                    "B",
                    ({ b }) => b.value,
                    (_, { b }) => nodeFigure(b),
                ),
                figureColumn(
                    "Change",
                    ({ change }) => change?.delta,
                    (delta, { change }) =>
                        change ? toned(change.direction, withSign(formatFigure(delta))) : "",
                ),
                textColumn(
                    "Verdict",
                    ({ change }) => change?.direction ?? "",
                    ({ a, b, change }) =>
                        a?.unreliable || b.unreliable
                            ? dim("unreliable")
                            : toned(change?.direction, change?.direction ?? ""),
                ),
                textColumn(
                    "Slots in A and B",
                    () => "",
                    ({ a, b }) =>
                        b.of_slots
                            ? element(
                                  "span",
                                  { className: "pair" },
                                  bar(["missing", a?.value ?? 0]),
                                  bar(["neutral", b.value ?? 0]),
                              )
                            : dim(b.unit),
                    "picture",
                ),
            ],
            Infinity,
        );
        return element("div", {}, facts(tree.title), table);
    });
    const hint = dim(
        `Shares add up to 100%, so one rises when another falls, and two runs give no estimate of noise. Changes below ${threshold} are left blank. Confirm a gain by time or throughput.`,
    );
    const key = legend({ missing: "A", neutral: "B", slower: "worse", faster: "better" });
    return section(
        "topdown",
        "Where the pipeline's slots went",
        ...views,
        element("div", { className: "foot" }, hint, key),
    );
}
