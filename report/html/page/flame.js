// The flame graph, with callers above their callees. Given two runs it is differential.
/* exported FlameGraph */
"use strict";

const ROW_PIXELS = 19;
const LEAST_BOX_PIXELS = 2;
const LEAST_LABEL_PIXELS = 22;
// A change within this many standard errors of the sampling is not coloured.
const NOISE_ERRORS = 3;

/** @param {string} name */
function shadeOf(name) {
    let hash = 0;
    for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
    return hash / 1009;
}

class FlameGraph {
    /** @type {StackNode | null} */
    inverted = null;
    /** @type {WeakMap<EventTarget, StackNode>} */
    nodeOfBox = new WeakMap();
    /** @type {((frame: Frame) => boolean) | null} */
    matches = null;

    boxes = element("div", { className: "boxes" });
    detail = element("p", { className: "detail" });
    matched = element("output");
    search = element("input", {
        type: "search",
        placeholder: "Search functions",
        ariaLabel: "Search functions",
    });
    invert = element("input", { type: "checkbox" });
    reset = element("button", {}, "Reset zoom");
    widths = element(
        "select",
        { ariaLabel: "Widths" },
        element("option", { value: "both" }, "Widths: the larger of A and B"),
        element("option", { value: "a" }, "Widths: A, before"),
        element("option", { value: "b" }, "Widths: B, after"),
    );

    /** @param {StacksData[]} runs */
    constructor(runs) {
        this.runs = runs;
        this.compares = runs.length > 1;
        this.isTime = runs[0].is_time;
        this.root = mergeStacks(runs);
        this.zoomed = this.root;
        this.section = section(
            "flame",
            this.compares ? "Differential flame graph" : "Flame graph",
            element(
                "div",
                { className: "controls" },
                this.search,
                element("label", {}, this.invert, " Invert"),
                this.compares ? this.widths : "",
                this.reset,
                this.matched,
                this.legend(),
            ),
            this.detail,
            element("div", { className: "scroller" }, this.boxes),
        );
        this.listen();
    }

    legend() {
        return this.compares
            ? legend({ slower: "slower", faster: "faster", same: "within sampling error" })
            : legend({
                  own: "own code",
                  library: "libraries",
                  kernel: "kernel",
                  missing: "missing",
              });
    }

    listen() {
        const nodeAt = (/** @type {Event} */ event) =>
            event.target && this.nodeOfBox.get(event.target);
        this.boxes.addEventListener("click", (event) => this.zoom(nodeAt(event) ?? this.zoomed));
        this.boxes.addEventListener("mouseover", (event) =>
            this.describe(nodeAt(event) ?? this.zoomed),
        );
        this.boxes.addEventListener("mouseleave", () => this.describe(this.zoomed));
        this.search.addEventListener("input", () => this.find(this.search.value));
        for (const control of [this.invert, this.widths])
            control.addEventListener("change", () => this.zoom(this.top()));
        this.reset.addEventListener("click", () => this.zoom(this.top()));
        window.addEventListener("resize", () => this.draw());
        document.addEventListener("keydown", (event) => {
            if (event.key === "Escape") {
                this.zoomed = this.top();
                this.find("");
            } else if (event.key === "/" && document.activeElement !== this.search) {
                event.preventDefault();
                this.search.focus();
            }
        });
    }

    top() {
        return this.invert.checked ? (this.inverted ??= invertStacks(this.root)) : this.root;
    }

    /** @param {StackNode} node */
    zoom(node) {
        this.zoomed = node;
        this.draw();
    }

    /**
     * Marks the functions whose name holds `text` in any letter case, or is exactly that.
     * @param {string} text
     */
    find(text, exactly = false) {
        const wanted = text.toLowerCase();
        this.search.value = text;
        this.matches = !text
            ? null
            : (frame) =>
                  exactly ? frame.name === text : frame.name.toLowerCase().includes(wanted);
        this.matched.value = this.matches
            ? `Matched: ${this.figures(matchingCost(this.root, this.matches))}`
            : "";
        this.draw();
    }

    /** @param {Cost} cost */
    figures({ a, b }) {
        const format = (/** @type {number} */ amount) => formatAmount(amount, this.isTime);
        if (this.compares) return `${format(a)} → ${format(b)} (${withSign(format(b - a))})`;
        const whole = this.runs[0].whole * this.runs[0].scale;
        return `${formatPct(whole ? (100 * b) / whole : 0)} (${format(b)})`;
    }

    /** @param {StackNode} node */
    describe({ frame, total, self }) {
        const own = self.both && !this.invert.checked ? `, self ${this.figures(self)}` : "";
        this.detail.replaceChildren(
            element("b", {}, `${this.figures(total)}${own}`),
            ` ${frame.name} `,
            element("span", { className: "dim" }, frame.module),
        );
    }

    /** @param {Cost} cost */
    changeOf({ a, b }) {
        const [stepA, stepB] = this.runs.map((run) => run.weight_per_sample * run.scale);
        if (Math.abs(b - a) <= NOISE_ERRORS * Math.sqrt(a * stepA + b * stepB))
            return { tone: "same", shade: 0 };
        return {
            tone: b > a ? "slower" : "faster",
            shade: Math.min(1, (1.5 * Math.abs(b - a)) / Math.max(a, b)),
        };
    }

    /**
     * @param {StackNode} node
     * @param {number} depth
     * @param {number} left
     * @param {number} width
     */
    box(node, depth, left, width) {
        const { tone, shade } = this.compares
            ? this.changeOf(node.total)
            : { tone: node.frame.kind, shade: shadeOf(node.frame.name) };
        const box = element(
            "div",
            { className: tone },
            width >= LEAST_LABEL_PIXELS ? node.frame.name : "",
        );
        if (this.matches)
            box.classList.add(node.parent && this.matches(node.frame) ? "match" : "faded");
        box.style.cssText = `left:${left}px;top:${depth * ROW_PIXELS}px;width:${width}px;--shade:${shade}`;
        this.nodeOfBox.set(box, node);
        return box;
    }

    draw() {
        const side = /** @type {"a" | "b" | "both"} */ (this.widths.value);
        const pixels = this.boxes.clientWidth;
        const scale = pixels / (this.zoomed.total[side] || 1);
        const drawn = document.createDocumentFragment();
        const callers = [];
        for (let node = this.zoomed.parent; node; node = node.parent) callers.unshift(node);
        callers.forEach((node, depth) =>
            drawn.appendChild(this.box(node, depth, 0, pixels)).classList.add("above"),
        );

        const pending = [{ node: this.zoomed, depth: callers.length, left: 0, width: pixels }];
        for (const { node, depth, left, width } of pending) {
            drawn.append(this.box(node, depth, left, width));
            const wide = node
                .children()
                .filter((child) => child.total[side] * scale >= LEAST_BOX_PIXELS);
            let edge = left;
            for (const child of wide.sort((x, y) => y.total[side] - x.total[side])) {
                pending.push({
                    node: child,
                    depth: depth + 1,
                    left: edge,
                    width: child.total[side] * scale,
                });
                edge += child.total[side] * scale;
            }
        }
        this.boxes.style.height = `${(pending[pending.length - 1].depth + 1) * ROW_PIXELS}px`;
        this.boxes.replaceChildren(drawn);
        this.reset.disabled = !this.zoomed.parent;
        this.describe(this.zoomed);
    }
}
