// Building elements. Text only ever enters the page as text nodes.
/* exported element, shape, section, dim, button, bullets, facts, legend, bar, tooltip */
"use strict";

/** @typedef {Node | string} Child */

const logo = /** @type {Element} */ (document.getElementById("logo"));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}, ...children) {
    const created = Object.assign(document.createElement(tag), properties);
    created.append(...children);
    return created;
}

/**
 * An element of SVG.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function shape(tag, attributes, ...children) {
    const created = document.createElementNS(logo.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, `${value}`);
    created.append(...children);
    return created;
}

/**
 * @param {string} id
 * @param {Child | Child[]} title With whatever stands beside it.
 * @param {Child[]} children
 */
function section(id, title, ...children) {
    const [text, ...beside] = [title].flat();
    const head = element("div", { className: "head" }, element("h2", {}, text), ...beside);
    return element("section", { id }, head, ...children);
}

/** @param {Child[]} children */
function dim(...children) {
    return element("span", { className: "dim" }, ...children);
}

/**
 * @param {Child} label
 * @param {() => void} act
 * @param {Partial<HTMLButtonElement>} properties
 */
function button(label, act, properties = {}) {
    return element("button", { onclick: act, ...properties }, label);
}

/** @param {Child[]} lines */
function bullets(lines) {
    return lines.length ? element("ul", {}, ...lines.map((line) => element("li", {}, line))) : "";
}

/** @param {(Child | null | undefined | false | 0)[]} items Those that are empty are left out. */
function facts(...items) {
    const spans = items.map((item) => (item ? element("span", {}, item) : ""));
    return element("p", { className: "facts" }, ...spans);
}

/** @param {Record<string, string>} meanings By the class that gives the colour. */
function legend(meanings) {
    const keys = Object.entries(meanings).map(([className, meaning]) =>
        element("span", {}, element("i", { className }), meaning),
    );
    return element("span", { className: "legend" }, ...keys);
}

/** @param {[string, number][]} parts The class and the percentage of each. */
function bar(...parts) {
    const segments = parts.map(([className, pct]) => {
        const segment = element("i", { className });
        segment.style.width = `${Math.max(0, Math.min(100, pct || 0))}%`;
        return segment;
    });
    return element("span", { className: "bar" }, ...segments);
}

const tooltip = {
    box: element("div", { id: "tooltip", role: "status", hidden: true }),

    /**
     * Beside a point of the window.
     * @param {number} x
     * @param {number} y
     * @param {Child[]} lines
     */
    show(x, y, ...lines) {
        const { box } = this;
        box.replaceChildren(...lines.map((line) => element("div", {}, line)));
        box.hidden = false;
        box.style.left = "0";
        const room = document.documentElement.clientWidth - box.offsetWidth - 8;
        box.style.left = `${Math.max(4, Math.min(x + 12, room))}px`;
        const fits = y + 18 + box.offsetHeight < innerHeight;
        box.style.top = `${Math.max(4, fits ? y + 18 : y - 24 - box.offsetHeight)}px`;
    },

    hide() {
        this.box.hidden = true;
    },
};
