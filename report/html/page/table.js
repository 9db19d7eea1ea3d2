// A table that sorts by any column, and draws a long list a part at a time.
/* exported sortableTable, figureColumn, textColumn */
"use strict";

const FIRST_ROWS = 25;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {"figure" | "text"} kind
 * @property {(row: Row) => number | string | null} value
 * @property {(row: Row) => Node | string} cell
 */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null} value
 * @param {(value: number | null) => string} format
 * @returns {Column<Row>}
 */
function figureColumn(title, value, format) {
    return { title, kind: "figure", value, cell: (row) => format(value(row)) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @param {(row: Row) => Node | string} cell
 * @returns {Column<Row>}
 */
function textColumn(title, value, cell = value) {
    return { title, kind: "text", value, cell };
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
function sortableTable(rows, columns) {
    const sorted = [...rows];
    const body = element("tbody");
    const more = element("button", { className: "more" });
    let shown = FIRST_ROWS;

    function draw() {
        const cells = (/** @type {Row} */ row) =>
            columns.map((column) => element("td", { className: column.kind }, column.cell(row)));
        body.replaceChildren();
        for (const row of sorted.slice(0, shown)) body.append(element("tr", {}, ...cells(row)));
        more.hidden = shown >= sorted.length;
        more.textContent = `Show more (${shown} of ${sorted.length})`;
    }

    /**
     * Figures first sort from the largest, and text from A.
     * @param {Column<Row>} column
     * @param {HTMLElement} heading
     */
    function sortBy(column, heading) {
        const rising = heading.ariaSort
            ? heading.ariaSort === "descending"
            : column.kind === "text";
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = rising ? "ascending" : "descending";
        sorted.sort((x, y) => {
            const [a, b] = [column.value(x) ?? -Infinity, column.value(y) ?? -Infinity];
            return (Number(a > b) - Number(a < b)) * (rising ? 1 : -1);
        });
        draw();
    }

    const headings = columns.map((column) => {
        const heading = element(
            "th",
            { className: column.kind },
            element("button", {}, column.title),
        );
        heading.addEventListener("click", () => sortBy(column, heading));
        return heading;
    });
    more.addEventListener("click", () => {
        shown *= 4;
        draw();
    });
    draw();
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
    return element("div", { className: "table" }, table, more);
}
