// One function: its figures, the graph merged around it, its source, its callers and its callees.
/* exported functionPanel */
"use strict";

const CALLER_ROWS = 3;
const CALLEE_ROWS = 4;
const FIRST_EDGES = 6;

/**
 * @param {Explorer} explorer
 * @param {Code} code
 * @param {"callers" | "callees"} side
 * @param {Edge[]} edges Of B, in a comparison.
 * @param {Edge[]} earlier Of A.
 */
function edgeList(explorer, code, side, edges, earlier) {
    const { recording, changes } = explorer;
    const costs = explorer.costs();
    const whole = costs.functions().total[code.index];
    const before = new Map(earlier.map((edge) => [edge.code, edge.amount]));
    const kept = new Set(edges.map((edge) => edge.code));
    const size = (/** @type {Edge} */ edge) => Math.max(edge.amount, before.get(edge.code) ?? 0);
    const all = earlier
        .filter((edge) => !kept.has(edge.code))
        .map((edge) => ({ ...edge, amount: 0 }))
        .concat(edges)
        .sort((a, b) => size(b) - size(a));
    if (!all.length) return "";
    const item = (/** @type {Edge} */ edge) =>
        element(
            "li",
            { title: costs.share(edge.amount) },
            element(
                "span",
                { className: "figure" },
                changes
                    ? `${costs.format(before.get(edge.code) ?? 0)} → ${costs.format(edge.amount)}`
                    : formatPct((100 * edge.amount) / whole),
            ),
            element(
                "span",
                {},
                explorer.link(edge.code, 44),
                " ",
                dim(placeOf(recording.placeOf(edge.site))),
            ),
        );
    const list = element("ul", { className: "edges" }, ...all.slice(0, FIRST_EDGES).map(item));
    const more = button(
        `Show all ${all.length}`,
        () => {
            for (const edge of all.slice(FIRST_EDGES)) list.append(item(edge));
            list.children[FIRST_EDGES].querySelector("button")?.focus();
            more.remove();
        },
        { className: "more" },
    );
    const title = element("h3", {}, side === "callers" ? "Called by" : "Calls");
    return element("div", { id: side }, title, list, all.length > FIRST_EDGES ? more : "");
}

class FunctionPanel {
    title = element("h2");
    about = element("div");
    edges = element("div");
    listing = element("div", {
        className: "listing",
        tabIndex: 0,
        role: "region",
        ariaLabel: "Listing",
    });
    tabs = [
        button("Source", () => address.set({ listing: "" })),
        button("Instructions", () => address.set({ listing: "instructions" })),
    ];
    merge = button("Merge the graph here", () => this.toggleMerge(), {
        id: "merge",
        title: "Show all that it calls in the flame graph; inverted, all that calls it",
    });

    /** @param {Explorer} explorer */
    constructor(explorer) {
        this.explorer = explorer;
        this.flame = new Flame(
            "Callers and callees",
            (box) => describeFrame(explorer, box),
            ({ frame }) =>
                frame.index >= 0 && explorer.choose(explorer.recording.functions[frame.index]),
        );
        const tabs = element("span", { className: "switch" }, ...this.tabs);
        const source = element(
            "div",
            { className: "head" },
            tabs,
            dim("shares are of this function"),
        );
        this.view = element(
            "aside",
            { id: "function", tabIndex: -1 },
            element("div", { className: "head" }, this.title, this.merge),
            this.about,
            this.flame.view,
            ...(explorer.changes ? [] : [source, this.listing]),
            this.edges,
        );
        explorer.reveal = () => {
            const { top, bottom } = this.view.getBoundingClientRect();
            if (top < -40 || top > innerHeight / 2 || bottom < 0) this.view.scrollIntoView();
            this.view.scrollTop = 0;
            // The link that was followed may have been part of this panel.
            if (document.activeElement === document.body) this.view.focus({ preventScroll: true });
        };
        const shown = () => [explorer.shown(), explorer.costs()];
        const whenShown = (/** @type {(code: Code) => void} */ draw) => () => {
            const code = explorer.shown();
            if (code) draw(code);
        };
        address.follow(
            shown,
            whenShown((code) => this.describe(code)),
        );
        address.follow(
            () => [...shown(), this.flame.width(), palette()],
            whenShown((code) => this.paint(code)),
        );
        if (!explorer.changes)
            address.follow(
                () => [...shown(), address.get("listing")],
                whenShown((code) => this.list(code)),
            );
        address.follow(
            () => [this.isMerged()],
            () => (this.merge.ariaPressed = `${this.isMerged()}`),
        );
    }

    isMerged() {
        return this.explorer.functionIn("around") === this.explorer.shown();
    }

    toggleMerge() {
        const code = this.explorer.shown();
        const key = code ? this.explorer.keyOf(code) : "";
        address.set({ around: this.isMerged() ? "" : key, function: key, zoom: "" });
        document.getElementById("flame")?.scrollIntoView({ block: "nearest" });
    }

    /** @param {Code} code */
    describe(code) {
        const { explorer } = this;
        const figure = (/** @type {Measure} */ measure) =>
            element(
                "span",
                {},
                `${measure} `,
                element(
                    "b",
                    {},
                    explorer.figures((costs) => costs.functions()[measure][code.index]),
                ),
            );
        const row = explorer.data.report?.functions.find(
            (each) =>
                each.topdown && each.name === code.name && explorer.recording.find(each) === code,
        );
        this.title.textContent = shortName(code.name, 60);
        const isWhole = code.signature === this.title.textContent;
        this.about.replaceChildren(
            isWhole ? "" : element("p", { className: "signature", tabIndex: 0 }, code.signature),
            facts(figure("total"), figure("self"), code.module, placeOf(code)),
            row?.topdown ? slotsOf(row.topdown, row.topdown_unreliable) : "",
        );
        const calls = explorer.costs().callsOf(code);
        const earlier = explorer.changes?.a.callsOf(code);
        this.edges.replaceChildren(
            edgeList(explorer, code, "callers", calls.callers, earlier?.callers ?? []),
            edgeList(explorer, code, "callees", calls.callees, earlier?.callees ?? []),
        );
    }

    /** @param {Code} code */
    paint(code) {
        const { explorer, flame } = this;
        const widths = explorer.changes?.both ?? explorer.costs();
        const [callers, callees] = [CALLER_ROWS, CALLEE_ROWS].map((rows, isDownward) => {
            const graph = new Graph(explorer.recording, widths, !isDownward, code);
            return layOut(graph, graph.root, flame.width(), rows + 1);
        });
        const rows = callers.slice(1).reverse().concat(callees);
        flame.setRows(rows, rows.length);
        flame.homeRow = callers.length - 1;
        flame.lookOf = (box) => ({ ...frameLook(explorer, box), isOutlined: !box.frame.parent });
        flame.paint();
    }

    /** @param {Code} code */
    list(code) {
        const { explorer, listing } = this;
        const canShow = hasInstructions(explorer.recording, code);
        const hasLines = explorer.costs().functions().hottest[code.index] >= 0;
        const showsInstructions =
            canShow && (!hasLines || address.get("listing") === "instructions");
        this.tabs[0].disabled = canShow && !hasLines;
        this.tabs[1].disabled = !canShow;
        this.tabs.forEach(
            (tab, index) => (tab.ariaPressed = `${Boolean(index) === showsInstructions}`),
        );
        const rows = document.createDocumentFragment();
        for (const row of (showsInstructions ? instructionListing : sourceListing)(explorer, code))
            rows.append(row);
        listing.replaceChildren(rows);
        const share = (/** @type {HTMLElement} */ row) => Number(row.dataset.share);
        const sampled = /** @type {HTMLElement[]} */ ([...listing.querySelectorAll(".sampled")]);
        const hottest = sampled.sort((a, b) => share(b) - share(a)).at(0);
        listing.scrollTop = hottest ? hottest.offsetTop - listing.clientHeight / 2 : 0;
    }
}

/** @param {Explorer} explorer */
function functionPanel(explorer) {
    return new FunctionPanel(explorer).view;
}
