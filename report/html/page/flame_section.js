// The flame graph with its controls. Given two runs it is differential.
/* exported flameSection, frameLook, describeFrame */
"use strict";

const MOST_ROWS = 22;
const LEAST_ROWS = 8;
const TRUNK_SHARE = 0.85;

/**
 * @param {Explorer} explorer
 * @param {Box} box
 * @returns {Look}
 */
function frameLook({ recording, changes }, box) {
    const { frame } = box;
    if (frame.index === THIN)
        return { label: `${frame.children?.length} more`, colour: "thin", strength: 1 };
    const code = recording.functions[frame.index];
    const label = code?.name ?? "all";
    if (changes) return { label, ...changes.lookOf(box) };
    // Neighbours of one kind differ a little.
    return { label, colour: code?.kind ?? "missing", strength: 1 - (label.length % 4) * 0.05 };
}

/**
 * @param {Explorer} explorer
 * @param {Box} box
 * @returns {Child[]}
 */
function describeFrame(explorer, { graph, frame }) {
    const code = explorer.recording.functions[frame.index];
    const total = explorer.figures((costs) => graph.sum(frame, costs));
    const hasSelf = code && !graph.isInverted && graph.sum(frame, graph.widths, "self");
    const self = hasSelf
        ? `, self ${explorer.figures((costs) => graph.sum(frame, costs, "self"))}`
        : "";
    const thin = frame.index === THIN && counted(frame.children?.length ?? 0, "frame");
    return [
        element("b", {}, total + self),
        element("code", {}, code?.signature ?? (thin ? `${thin} too thin to draw` : "all")),
        dim(code?.module ?? ""),
    ];
}

class FlameSection {
    status = element("output", { className: "status" });
    invert = button(
        "Invert",
        () => address.set({ invert: address.get("invert") ? "" : "1", zoom: "" }),
        {
            id: "invert",
            title: "Put the sampled functions on top, above their callers",
        },
    );
    reset = button("Reset zoom", () => address.set({ zoom: "" }));
    unmerge = button("", () => address.set({ around: "", zoom: "" }), { className: "chip" });
    widths = element(
        "select",
        { ariaLabel: "Widths", onchange: () => address.set({ widths: this.widths.value }) },
        element("option", { value: "" }, "Widths: the larger of A and B"),
        element("option", { value: "a" }, "Widths: A, before"),
        element("option", { value: "b" }, "Widths: B, after"),
    );
    shownRows = LEAST_ROWS;
    /** @type {Frame | null} */
    zoomed = null;

    /** @param {Explorer} explorer */
    constructor(explorer) {
        this.explorer = explorer;
        this.flame = new Flame(
            "Flame graph",
            (box) => describeFrame(explorer, box),
            ({ graph, frame }) => {
                const code = explorer.recording.functions[frame.index];
                const chosen = code ? explorer.keyOf(code) : address.get("function");
                address.set({ zoom: graph.pathOf(frame), function: chosen });
            },
        );
        this.view = section(
            "flame",
            [
                explorer.changes ? "Differential flame graph" : "Flame graph",
                explorer.searchBox(),
                this.invert,
                explorer.changes ? this.widths : "",
                this.reset,
                this.unmerge,
            ],
            this.flame.view,
            element("div", { className: "foot" }, this.status, this.legend()),
        );
        address.follow(
            () => [this.rows(), this.marks(), palette()],
            () => this.draw(),
        );
    }

    legend() {
        const { changes, events } = this.explorer;
        const thin = "too thin to draw";
        if (changes)
            return legend({ slower: "slower", faster: "faster", same: "within noise", thin });
        const kinds = { own: "own code", library: "libraries", kernel: "kernel" };
        const waits = events.some(({ name }) => name === "wait") && { wait: "waiting" };
        return legend({ ...kinds, ...waits, missing: "missing", thin });
    }

    /** @returns {Amounts} */
    amounts() {
        const { changes } = this.explorer;
        const side = address.get("widths");
        return changes?.[side === "a" || side === "b" ? side : "both"] ?? this.explorer.costs();
    }

    /** @type {() => Graph} */
    graph = remember(
        () => [this.amounts(), address.get("invert"), address.get("around")],
        () => {
            const { explorer } = this;
            const around = explorer.functionIn("around");
            const isInverted = Boolean(address.get("invert"));
            this.invert.ariaPressed = `${isInverted}`;
            this.unmerge.hidden = !around;
            this.unmerge.textContent = `Merged at ${shortName(around?.name ?? "", 30)} ✕`;
            this.widths.value = address.get("widths");
            return new Graph(explorer.recording, this.amounts(), isInverted, around);
        },
    );

    /** @type {() => Box[][]} */
    rows = remember(
        () => [this.graph(), address.get("zoom"), this.flame.width()],
        () => {
            const { flame } = this;
            const graph = this.graph();
            const zoomed = graph.frameAt(address.get("zoom"));
            /** @type {Box[][]} */
            const above = [];
            for (let frame = zoomed.parent; frame; frame = frame.parent)
                above.unshift([{ graph, frame, left: 0, width: flame.width(), isAbove: true }]);
            const rowsTo = (/** @type {number} */ depth) =>
                above.concat(layOut(graph, zoomed, flame.width(), depth));
            // Each inverted row costs a step of every stack, so those out of view wait.
            const depth = graph.isInverted ? MOST_ROWS + 1 : Infinity;
            const rows = rowsTo(depth);
            // It never shrinks, so what is below it stays in place.
            this.shownRows = Math.max(this.shownRows, Math.min(rows.length, MOST_ROWS));
            // A long trunk that all stacks share would fill the view, so that starts near its end.
            const fork = rows.findIndex((row) => row[0].width < TRUNK_SHARE * flame.width());
            const first = zoomed.parent ? above.length - 2 : graph.isInverted ? 0 : fork - 3;
            flame.setRows(
                rows,
                this.shownRows,
                rows.length < above.length + depth ? null : () => rowsTo(Infinity),
            );
            flame.scrollTo(first);
            flame.homeRow = Math.max(above.length, flame.firstRowInView());
            this.zoomed = zoomed;
            this.reset.disabled = !zoomed.parent;
            return rows;
        },
    );

    /** @type {() => {marked: Set<number>, isSearch: boolean, holds: (frame: Frame) => boolean} | null} */
    marks = remember(
        () => [this.graph(), this.explorer.matches() ?? this.explorer.functionIn("function")],
        () => {
            const matches = this.explorer.matches();
            const chosen = this.explorer.functionIn("function");
            const functions = matches ?? (chosen && [chosen]);
            if (!functions) return null;
            const marked = new Set(functions.map(({ index }) => index));
            return { marked, isSearch: Boolean(matches), holds: this.graph().seeker(functions) };
        },
    );

    draw() {
        const { explorer, flame } = this;
        const marks = this.marks();
        const isMarked = (/** @type {Box} */ { frame }) =>
            Boolean(frame.index === THIN ? marks?.holds(frame) : marks?.marked.has(frame.index));
        flame.lookOf = (box) => {
            const look = frameLook(explorer, box);
            if (!isMarked(box))
                return marks?.isSearch || box.isAbove ? { ...look, strength: 0.3 } : look;
            // A wide group may hold a tiny match, so it is not filled as one.
            if (box.frame.index === THIN && box.width >= 24)
                return { ...look, label: `${look.label}, with a match`, isStriped: true };
            return marks?.isSearch || box.frame.index === THIN || box.width < 12
                ? { ...look, colour: "match", strength: 1 }
                : { ...look, isOutlined: true };
        };
        const first = flame.firstRowInView();
        const hasMark = (/** @type {Box[]} */ row) =>
            row.some((box) => !box.isAbove && isMarked(box));
        if (marks && !flame.rows.slice(first, first + flame.shownRows).some(hasMark)) {
            flame.complete();
            const row = flame.rows.findIndex(hasMark);
            if (row >= 0) flame.scrollTo(row - 4);
        }
        flame.paint();

        const graph = this.graph();
        const top = this.zoomed ?? graph.root;
        const title = shortName(
            frameLook(explorer, { graph, frame: top, left: 0, width: 0 }).label,
            40,
        );
        const matches = explorer.matches();
        this.status.value = matches
            ? `Matched: ${explorer.figures((costs) => costs.through(matches))}`
            : `${title}: ${explorer.figures((costs) => graph.sum(top, costs))}`;
        if (flame.rows.length > flame.shownRows) this.status.append(dim(" · the graph scrolls"));
    }
}

/** @param {Explorer} explorer */
function flameSection(explorer) {
    return new FlameSection(explorer).view;
}
