// Building elements and formatting figures. Text only ever enters the page as text nodes.
/* exported element, section, legend, formatAmount, formatPct, withSign */
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}, ...children) {
    const created = Object.assign(document.createElement(tag), properties);
    created.append(...children);
    return created;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {(Node | string)[]} children
 */
function section(id, title, ...children) {
    return element("section", { id }, element("h2", {}, title), ...children);
}

/** @param {Record<string, string>} meanings By the class that gives the colour. */
function legend(meanings) {
    const keys = Object.entries(meanings).map(([className, meaning]) =>
        element("span", {}, element("i", { className }), meaning),
    );
    return element("span", { className: "legend" }, ...keys);
}

/**
 * Three significant digits of a time in seconds, or of a count.
 * @param {number | null} amount
 */
function formatAmount(amount, isTime = true) {
    if (amount === null) return "–";
    if (amount === 0) return "0";
    if (!isTime)
        return amount.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
    const units = ["s", "ms", "µs", "ns"];
    let unit = 0;
    for (; Math.abs(amount) < 0.9995 && unit + 1 < units.length; unit++) amount *= 1000;
    return `${Math.abs(amount) < 999.5 ? amount.toPrecision(3) : amount.toFixed(0)} ${units[unit]}`;
}

/** @param {number | null} pct */
function formatPct(pct) {
    return pct === null ? "–" : `${pct.toFixed(1)}%`;
}

/** @param {string} figure */
function withSign(figure) {
    return /^\d/.test(figure) && figure !== "0" ? `+${figure}` : figure;
}
