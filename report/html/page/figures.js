// Figures and names as people read them.
/* exported formatAmount, formatPct, formatFigure, withSign, counted, placeOf, bareName, cutShort, shortName */
"use strict";

/**
 * Three significant digits of a time in seconds, or of a count.
 * @param {number | null | undefined} amount
 * @returns {string}
 */
function formatAmount(amount, isTime = true) {
    if (typeof amount !== "number" || Number.isNaN(amount)) return "–";
    if (Math.abs(amount) < 1e-13) return "0";
    if (!isTime) {
        let size = 0;
        for (; Math.abs(amount) >= 999.5 && size < 5; size++) amount /= 1000;
        return `${Number(amount.toPrecision(3))}${["", "k", "M", "G", "T", "P"][size]}`;
    }
    const units = ["s", "ms", "µs", "ns"];
    let unit = 0;
    for (; Math.abs(amount) < 0.9995 && unit + 1 < units.length; unit++) amount *= 1000;
    return `${Math.abs(amount) < 999.5 ? amount.toPrecision(3) : amount.toFixed(0)} ${units[unit]}`;
}

/** @param {number | null | undefined} value */
function formatFigure(value, decimals = 1) {
    return typeof value === "number" && Number.isFinite(value)
        ? value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "")
        : "–";
}

/** @param {number | null | undefined} pct */
function formatPct(pct) {
    return formatFigure(pct).replace(/\d$/, "$&%");
}

/** @param {string} figure */
function withSign(figure) {
    return /^\d/.test(figure) && figure !== "0" ? `+${figure}` : figure;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {{file: string | null, line: number | null}} place */
function placeOf({ file, line }) {
    return file && line ? `${file.slice(file.lastIndexOf("/") + 1)}:${line}` : "";
}

/**
 * With `instead` for each list of template arguments.
 * @param {string} name
 */
function bareName(name, instead = "") {
    let bare = "";
    let depth = 0;
    // Operators hold brackets of their own, and Rust starts a method with its type in brackets.
    for (const token of name.split(/(operator ?[<>=-]+|->|^<|[<>])/)) {
        if (token === "<" && bare) bare += depth++ ? "" : instead;
        else if (token === ">" && depth) depth--;
        else if (!depth) bare += token;
    }
    return bare;
}

/**
 * @param {string} text
 * @param {number} columns
 */
function cutShort(text, columns) {
    return text.length > columns ? `${text.slice(0, columns - 1)}…` : text;
}

/**
 * In at most `columns` characters. Arguments go first, and then qualifiers.
 * @param {string} name
 * @param {number} columns
 */
function shortName(name, columns) {
    if (name.length <= columns) return name;
    let short = bareName(name, "<…>");
    for (let cut; short.length > columns && (cut = /::|\.(?=[A-Za-z_(])/.exec(short));)
        if (/^[^ +(]+$/.test(short.slice(0, cut.index)) && !/\.so\b/.test(short))
            short = short.slice(cut.index + cut[0].length);
        else break;
    return cutShort(short, columns);
}
