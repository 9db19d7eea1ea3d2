// Frames as boxes on a canvas, which the pointer and the arrow keys move over.
/* exported Flame, layOut */
"use strict";

const ROW_PIXELS = 19;
const LEAST_BOX_PIXELS = 3;
const LEAST_LABEL_COLUMNS = 3;

/** @typedef {{graph: Graph, frame: Frame, left: number, width: number, isAbove?: boolean}} Box */

/**
 * @typedef {object} Look
 * @property {string} label
 * @property {string} colour Its name in the palette.
 * @property {number} strength From 0 to 1.
 * @property {boolean} [isOutlined]
 * @property {boolean} [isStriped] In the colour of a match.
 */

/**
 * The rows of boxes from `top` on, each from left to right.
 * @param {Graph} graph
 * @param {Frame} top
 * @param {number} pixels
 */
function layOut(graph, top, pixels, mostRows = Infinity) {
    const scale = pixels / (top.width || 1);
    /** @type {Box[][]} */
    const rows = [[{ graph, frame: top, left: 0, width: pixels }]];
    while (rows.length < mostRows) {
        const row = [];
        for (const box of rows[rows.length - 1]) {
            if (box.frame.index === THIN && box.frame !== top) continue;
            let { left } = box;
            const children = graph.childrenOf(box.frame);
            for (let rank = 0; rank < children.length; rank++) {
                const child = children[rank];
                // Zooming into a group must open it, even if it has thousands of equal frames.
                const opens = !rank && box.frame.index === THIN;
                const isThin = child.width * scale < LEAST_BOX_PIXELS && !opens;
                const frame = isThin ? graph.rest(box.frame, rank) : child;
                row.push({ graph, frame, left, width: frame.width * scale });
                left += frame.width * scale;
                if (isThin) break;
            }
        }
        if (!row.length) break;
        rows.push(row);
    }
    return rows;
}

class Flame {
    /** @type {Box[][]} */
    rows = [];
    /** @type {(box: Box) => Look} */
    lookOf = () => ({ label: "", colour: "missing", strength: 1 });
    /** @type {{row: number, box: Box} | null} Where the keyboard is. */
    cursor = null;
    /** Where the keyboard starts. */
    homeRow = 0;
    /** @type {(() => Box[][]) | null} */
    allRows = null;
    shownRows = 1;
    scrolled = 0;

    canvas = element("canvas");
    sheet = element("div", {}, this.canvas);
    view = element("div", { className: "flame", tabIndex: 0, role: "application" }, this.sheet);
    width = watchWidth(this.sheet);

    /**
     * @param {string} title
     * @param {(box: Box) => Child[]} describe
     * @param {(box: Box) => void} activate
     */
    constructor(title, describe, activate) {
        this.describe = describe;
        this.activate = activate;
        const { view, canvas } = this;
        view.ariaLabel = `${title}. Arrow keys move, and Enter opens a frame.`;
        view.addEventListener("scroll", () => {
            if (view.scrollTop === this.scrolled) return;
            this.scrolled = view.scrollTop;
            this.complete();
            this.paint();
        });
        canvas.addEventListener("pointermove", (event) => {
            const box = this.boxAt(event);
            canvas.style.cursor = box ? "pointer" : "";
            if (box) tooltip.show(event.clientX, event.clientY, ...describe(box));
            else tooltip.hide();
        });
        canvas.addEventListener("pointerleave", () => tooltip.hide());
        canvas.addEventListener("click", (event) => {
            const box = this.boxAt(event);
            this.cursor = null;
            if (box) activate(box);
        });
        view.addEventListener("keydown", (event) => this.press(event));
        view.addEventListener("blur", () => {
            tooltip.hide();
            if (!this.cursor) return;
            this.cursor = null;
            this.paint();
        });
    }

    /**
     * @param {Box[][]} rows
     * @param {number} shownRows
     * @param {(() => Box[][]) | null} allRows If `rows` are only the first.
     */
    setRows(rows, shownRows, allRows = null) {
        Object.assign(this, { rows, shownRows, allRows });
        if (!rows[this.cursor?.row ?? -1]?.some((box) => box === this.cursor?.box))
            this.cursor = null;
        this.view.style.height = `${shownRows * ROW_PIXELS}px`;
        this.sheet.style.height = `${Math.max(rows.length, shownRows) * ROW_PIXELS}px`;
    }

    /** Lays out the rows that were left until they were wanted. */
    complete() {
        if (!this.allRows) return;
        for (const row of this.allRows().slice(this.rows.length)) this.rows.push(row);
        this.setRows(this.rows, this.shownRows);
    }

    /** @param {number} row To be the first in view, or as near that as can be. */
    scrollTo(row) {
        const scrolled = Math.max(0, Math.min(row, this.rows.length - this.shownRows)) * ROW_PIXELS;
        if (scrolled !== this.scrolled) this.view.scrollTop = this.scrolled = scrolled;
    }

    firstRowInView() {
        return Math.floor(this.scrolled / ROW_PIXELS);
    }

    /** @param {MouseEvent} event */
    boxAt({ offsetX, offsetY }) {
        const row = this.rows[Math.floor((offsetY + this.scrolled) / ROW_PIXELS)];
        return row?.find((box) => offsetX >= box.left && offsetX < box.left + box.width + 0.5);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const from = this.cursor ?? { row: this.homeRow, box: this.rows[this.homeRow][0] };
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        const { row, box } = from;
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            return this.activate(box);
        }
        if (!event.key.startsWith("Arrow")) return;
        event.preventDefault();
        this.complete();
        const rowStep = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
        const boxes = this.rows[row + rowStep] ?? [];
        const next = rowStep
            ? boxes.find(
                  ({ left, width }) =>
                      left + width > box.left + 1e-6 && left < box.left + box.width - 1e-6,
              )
            : boxes[boxes.indexOf(box) + (event.key === "ArrowLeft" ? -1 : 1)];
        const cursor = (this.cursor = next ? { row: row + rowStep, box: next } : from);
        this.scrollTo(
            Math.min(cursor.row, Math.max(this.firstRowInView(), cursor.row + 1 - this.shownRows)),
        );
        this.paint();
        const { left, top } = this.canvas.getBoundingClientRect();
        const y = top + (cursor.row + 0.3) * ROW_PIXELS - this.scrolled;
        tooltip.show(left + cursor.box.left, y, ...this.describe(cursor.box));
    }

    paint() {
        const colour = palette();
        const context = prepareCanvas(this.canvas, this.width(), this.shownRows * ROW_PIXELS);
        context.font = `11px ${colour("mono")}`;
        const columnPixels = context.measureText("0").width;
        const pixels = this.width();
        const first = this.firstRowInView();
        /** @type {[Box, number, string][]} */
        const outlines = [];
        this.rows.slice(first, first + this.shownRows + 1).forEach((boxes, offset) => {
            const top = (first + offset) * ROW_PIXELS - this.scrolled;
            for (const box of boxes) {
                const look = this.lookOf(box);
                const left = Math.round(box.left);
                const gap = box.width >= LEAST_BOX_PIXELS ? 1 : 0;
                const least = look.colour === "match" ? 2 : 0;
                const width = Math.max(Math.round(box.left + box.width) - left - gap, least);
                context.globalAlpha = look.strength;
                context.fillStyle = colour(look.colour);
                context.fillRect(Math.min(left, pixels - width), top, width, ROW_PIXELS - 1);
                context.globalAlpha = 1;
                if (look.isStriped) {
                    context.fillStyle = colour("match");
                    context.fillRect(left, top, width, 4);
                }
                if (look.isOutlined) outlines.push([box, top, "text"]);
                if (box === this.cursor?.box) outlines.push([box, top, "accent"]);
                const columns = Math.floor((width - 5) / columnPixels);
                if (columns < LEAST_LABEL_COLUMNS) continue;
                const isPale = look.strength < 0.5 || look.colour === "thin";
                context.fillStyle = colour(isPale ? "text" : "frame-text");
                context.fillText(shortName(look.label, columns), left + 3, top + 13, width);
            }
        });
        for (const [{ left, width }, top, name] of outlines) {
            context.strokeStyle = colour(name);
            context.lineWidth = name === "accent" ? 3 : 1.5;
            context.strokeRect(left + 0.75, top + 0.75, Math.max(width - 2.5, 1), ROW_PIXELS - 2.5);
        }
    }
}
