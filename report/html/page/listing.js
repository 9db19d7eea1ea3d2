// A function's source lines or instructions, each with its share of the function.
/* exported sourceListing, instructionListing, sourceLine, hasInstructions */
"use strict";

/**
 * The places in a table of the rows that belong to a function.
 * @param {Recording} recording
 * @param {string} table
 * @param {Code} code
 */
function rowsOf({ tables }, table, code) {
    const functions = tables.numbers(`${table}.function`);
    const rows = [];
    for (let row = 0; row < functions.length; row++)
        if (functions[row] === code.index) rows.push(row);
    return rows;
}

/**
 * @param {Recording} recording
 * @param {string} table
 * @param {number} row
 */
function readRow({ tables }, table, row) {
    const [text, file, line] = ["text", "file", "line"].map(
        (name) => tables.numbers(`${table}.${name}`)[row],
    );
    return { text: tables.strings[text], file: tables.strings[file], line };
}

/**
 * "" if the page does not hold it.
 * @param {Recording} recording
 * @param {Code} code
 * @param {{file: string, line: number}} place
 */
function sourceLine(recording, code, { file, line }) {
    const rows = rowsOf(recording, "lines", code).map((row) => readRow(recording, "lines", row));
    return rows.find((row) => row.file === file && row.line === line)?.text.trim() ?? "";
}

/**
 * @param {Recording} recording
 * @param {Code} code
 */
function hasInstructions(recording, code) {
    return rowsOf(recording, "instructions", code).length > 0;
}

/**
 * @param {number} share Of the function, from 0 to 1.
 * @param {string} position
 * @param {Child[]} text
 */
function listingRow(share, position, ...text) {
    const row = element(
        "div",
        { className: share ? "row sampled" : "row" },
        element("span", { className: "share" }, share ? formatPct(100 * share) : ""),
        element("span", { className: "position" }, position),
        element("span", { className: "code" }, ...text),
    );
    row.style.setProperty("--heat", `${share && 0.08 + 0.5 * Math.sqrt(share)}`);
    row.dataset.share = `${share}`;
    return row;
}

/** @param {Child} text */
function listingBreak(text) {
    return element("div", { className: "break" }, text);
}

/**
 * @param {Explorer} explorer
 * @param {Code} code
 * @returns {Child[]}
 */
function sourceListing(explorer, code) {
    const { recording, data } = explorer;
    const costs = explorer.costs();
    const whole = costs.functions().total[code.index];
    const lineOf = recording.lineOfSite();
    /** @type {Map<string, {file: string, line: number, text?: string, self?: number, total?: number}>} */
    const lines = new Map();
    for (const row of rowsOf(recording, "lines", code)) {
        const read = readRow(recording, "lines", row);
        lines.set(`${read.line} ${read.file}`, read);
    }
    const hasText = lines.size > 0;
    for (const [site, spot] of costs.spotsOf(code, (each) => lineOf[each])) {
        const { file, line } = recording.placeOf(site);
        if (line)
            lines.set(`${line} ${file}`, { file, line, ...lines.get(`${line} ${file}`), ...spot });
    }
    const remarks = rowsOf(recording, "remarks", code).map(
        (row) => readRow(recording, "remarks", row).text,
    );
    if (!lines.size && !["wait", "missing"].includes(code.kind))
        remarks.unshift("This function has no line information.");
    else if (lines.size && !hasText && !remarks.length)
        remarks.push(
            data.without_source
                ? "Source was left out of this page."
                : "The page holds the source of hot functions only.",
        );

    const indents = [...lines.values()].map(({ text }) => (text?.trim() ? text.search(/\S/) : 99));
    const indent = indents.reduce((least, each) => Math.min(least, each), 99);
    const sorted = [...lines.values()].sort((a, b) =>
        a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1,
    );
    const rows = sorted.flatMap(({ file, line, text, self, total }, index) => {
        const last = sorted[index - 1];
        const row = listingRow((total ?? 0) / (whole || 1), `${line}`, text?.slice(indent) ?? "");
        if (total) row.title = `${costs.share(total)} of all, self ${costs.share(self ?? 0)}`;
        const findings = (data.report?.findings ?? []).filter(
            (finding) => finding.file === file && finding.line === line && total,
        );
        return [
            last?.file !== file
                ? listingBreak(file)
                : hasText && last.line + 1 < line
                  ? listingBreak("⋯")
                  : "",
            row,
            ...findings.map(({ kind, evidence }) =>
                element(
                    "div",
                    { className: "finding" },
                    element("b", {}, `${kind.replaceAll("_", " ")}: `),
                    evidence,
                ),
            ),
        ];
    });
    return [...remarks.map((text) => element("p", { className: "dim" }, text)), ...rows];
}

/**
 * @param {Explorer} explorer
 * @param {Code} code
 * @returns {Child[]}
 */
function instructionListing(explorer, code) {
    const { recording } = explorer;
    const [starts, lengths, loopDepths] = ["address", "length", "loop_depth"].map((name) =>
        recording.tables.numbers(`instructions.${name}`),
    );
    const costs = explorer.costs();
    const whole = costs.functions().total[code.index] || 1;
    const rows = rowsOf(recording, "instructions", code);
    const addresses = recording.tables.numbers("sites.address");
    /** @type {Map<number, number>} A call is known by an address inside it. */
    const rowAt = new Map();
    for (const row of rows) for (let i = 0; i < lengths[row]; i++) rowAt.set(starts[row] + i, row);
    const spots = costs.spotsOf(code, (site) => rowAt.get(addresses[site]) ?? -1);
    const unlisted = (spots.get(-1)?.total ?? 0) / whole;
    let lastPlace = "";
    const listed = rows.flatMap((row, index) => {
        const read = readRow(recording, "instructions", row);
        const before = rows[index - 1];
        const isApart = index > 0 && starts[before] + lengths[before] !== starts[row];
        const place = placeOf(read) === lastPlace ? "" : (lastPlace = placeOf(read));
        return [
            isApart ? listingBreak("⋯") : "",
            listingRow(
                (spots.get(row)?.total ?? 0) / whole,
                starts[row].toString(16),
                dim("│".repeat(Math.min(loopDepths[row], 4))),
                cutShort(read.text, 120),
                element("span", { className: "dim place" }, place),
            ),
        ];
    });
    const rest = `${formatPct(100 * unlisted)} is in instructions that the page does not hold.`;
    return [unlisted >= 0.0005 ? element("p", { className: "dim" }, rest) : "", ...listed];
}
