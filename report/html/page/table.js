// A table that sorts by any column, and draws a long list a part at a time.
/* exported Table, figureColumn, textColumn, tableOf */
"use strict";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {"figure" | "text" | "name" | "picture"} kind
 * @property {(row: Row) => number | string | null | undefined} value
 * @property {(row: Row) => Child} cell
 */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} value
 * @param {(value: number | null | undefined, row: Row) => Child} format
 * @returns {Column<Row>}
 */
function figureColumn(title, value, format) {
    return { title, kind: "figure", value, cell: (row) => format(value(row), row) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @param {(row: Row) => Child} cell
 * @param {"text" | "name" | "picture"} kind A name heads its row on a narrow screen.
 * @returns {Column<Row>}
 */
function textColumn(title, value, cell = value, kind = "text") {
    return { title, kind, value, cell };
}

/** @template Row */
class Table {
    /** @type {Row[]} */
    rows = [];
    /** @type {Column<Row>[]} */
    columns = [];
    headings = element("tr");
    body = element("tbody");
    more = element("button", { className: "more", hidden: true });
    view = element(
        "div",
        { className: "table" },
        element("table", {}, element("thead", {}, this.headings), this.body),
        this.more,
    );

    /**
     * @param {string} key Of its order in the address: a column's title, after "-" if it falls.
     * @param {string} usualOrder "" keeps that of the rows.
     */
    constructor(key, usualOrder = "", firstRows = 25) {
        this.key = key;
        this.usualOrder = usualOrder;
        this.shown = firstRows;
        this.more.addEventListener("click", () => {
            const next = this.shown;
            this.shown *= 4;
            this.draw();
            if (this.more.hidden) this.body.rows[next]?.querySelector("button")?.focus();
        });
        address.follow(
            () => [this.order()],
            () => this.order() !== this.drawnOrder && this.draw(),
        );
    }

    order() {
        return address.get(this.key) || this.usualOrder;
    }

    /**
     * @param {Row[]} rows
     * @param {Column<Row>[]} columns
     */
    fill(rows, columns) {
        this.rows = rows;
        if (columns !== this.columns) this.head(columns);
        this.draw();
    }

    /** @param {Column<Row>[]} columns */
    head(columns) {
        this.columns = columns;
        this.headings.replaceChildren(
            ...columns.map(({ title, kind }) => {
                // Figures first sort from the largest, and text from A.
                const [first, second] = kind === "figure" ? ["-", ""] : ["", "-"];
                const sort = () =>
                    address.set({
                        [this.key]: (this.order() === first + title ? second : first) + title,
                    });
                const label = kind === "picture" ? title : button(title, sort);
                return element("th", { className: kind, scope: "col" }, label);
            }),
        );
    }

    /** The rows that are shown, in order. */
    sorted() {
        const order = this.order();
        const sign = order.startsWith("-") ? -1 : 1;
        const column = this.columns.find(({ title }) => title === order.replace(/^-/, ""));
        this.columns.forEach((each, index) => {
            this.headings.cells[index].ariaSort =
                each !== column ? null : sign < 0 ? "descending" : "ascending";
        });
        if (!column) return this.rows.slice(0, this.shown);
        const keys = this.rows.map((row) => column.value(row) ?? sign * Infinity);
        const compare = (/** @type {number} */ a, /** @type {number} */ b) =>
            keys[a] > keys[b] ? sign : keys[a] < keys[b] ? -sign : a - b;
        // Only the first few of thousands are wanted, so the rest is dropped as it comes.
        /** @type {number[]} */
        let kept = [];
        let last = -1;
        for (let index = 0; index < keys.length; index++) {
            if (last >= 0 && compare(index, last) > 0) continue;
            if (kept.push(index) < 2 * this.shown) continue;
            kept = kept.sort(compare).slice(0, this.shown);
            last = kept[kept.length - 1];
        }
        return kept
            .sort(compare)
            .slice(0, this.shown)
            .map((index) => this.rows[index]);
    }

    draw() {
        this.drawnOrder = this.order();
        const drawn = document.createDocumentFragment();
        for (const row of this.sorted()) {
            const cells = this.columns.map(({ kind, title, cell }) => {
                const made = document.createElement("td");
                made.className = kind;
                made.setAttribute("data-title", title);
                made.append(cell(row));
                return made;
            });
            drawn.append(element("tr", {}, ...cells));
        }
        this.body.replaceChildren(drawn);
        this.more.hidden = this.shown >= this.rows.length;
        this.more.textContent = `Show more (${this.shown} of ${this.rows.length})`;
    }
}

/**
 * A table whose rows never change.
 * @template Row
 * @param {string} key
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
function tableOf(key, rows, columns, firstRows = 25) {
    /** @type {Table<Row>} */
    const table = new Table(`${key}-order`, "", firstRows);
    table.fill(rows, columns);
    return table.view;
}
