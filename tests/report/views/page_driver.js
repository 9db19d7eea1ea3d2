// Appended to a page under test: uses it as a person would, and prints what was on the screen
// after each step, as JSON.
"use strict";

/** @param {string} selector */
function all(selector) {
    return /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
}

/**
 * @param {string} selector
 * @param {string} text
 */
function click(selector, text) {
    all(selector)
        .find((found) => found.textContent?.trim() === text)
        ?.click();
}

/**
 * @param {string} selector
 * @param {string} value
 * @param {string} event
 */
function enter(selector, value, event) {
    for (const control of all(selector)) {
        control.value = value;
        control.dispatchEvent(new Event(event));
    }
}

/** @param {HTMLElement} part */
function widthPct(part) {
    const whole = part.parentElement?.getBoundingClientRect().width ?? NaN;
    return Math.round((100 * part.getBoundingClientRect().width) / whole);
}

function snapshot() {
    const boxes = all(".boxes div").map(
        (box) =>
            `${Math.round(box.offsetTop / 19)} ${box.textContent} ${widthPct(box)}% ${box.className}`,
    );
    return {
        boxes: `|${boxes.join("|")}|`,
        functions: all("#functions .link")
            .map((link) => link.textContent)
            .join("|"),
        bars: all(".bar i")
            .map((part) => `${part.className} ${widthPct(part)}%`)
            .join("|"),
        text: document.body.innerText,
    };
}

function drive() {
    /** @type {Record<string, () => void>} */
    const steps = {
        opened: () => all("details").forEach((details) => details.setAttribute("open", "")),
        zoomed: () => click(".boxes div", "parse"),
        reset: () => click("button", "Reset zoom"),
        searched: () => enter("input[type=search]", "HAS", "input"),
        escaped: () => document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" })),
        after_only: () => enter("select", "b", "change"),
        inverted: () => click("label", "Invert"),
        by_name: () => click("th", "Function"),
        by_total: () => click("th", "Total"),
        by_total_again: () => click("th", "Total"),
    };
    const seen = Object.entries(steps).map(([name, step]) => {
        step();
        return [name, snapshot()];
    });
    const outcome = {
        ...Object.fromEntries(seen),
        injected: document.body.id,
        requests: performance.getEntriesByType("resource").length,
    };
    document.documentElement.replaceChildren(
        `OUTCOME:${encodeURIComponent(JSON.stringify(outcome))}`,
    );
}

drive();
