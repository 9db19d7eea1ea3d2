// The top of the page: what ran, any failure, the conclusion and the filters in force. Also the keys.
/* exported heading, failures, conclusion, filterBar, listenForKeys */
"use strict";

const KEYS = {
    Tab: "go to the next control, graph or link",
    "← ↑ ↓ →": "in a graph, move between frames",
    Enter: "zoom into the frame, or follow a link",
    Escape: "undo the search, the zoom, the merge and the filters, one by one",
    "/": "search functions",
    "g, t, f": "go to the graph, the timeline, the function",
    "← →": "in the timeline, move the range; with Shift, its end",
    i: "invert the graph",
    m: "merge the graph at the function",
    e: "switch to the next event",
    "?": "show these keys",
};

const keysDialog = element(
    "dialog",
    { id: "keys", ariaLabel: "Keys" },
    element("h2", {}, "Keys"),
    element(
        "dl",
        {},
        ...Object.entries(KEYS).flatMap(([keys, effect]) => [
            element("dt", {}, element("kbd", {}, keys)),
            element("dd", {}, effect),
        ]),
    ),
    element("form", { method: "dialog" }, element("button", {}, "Close")),
);

/**
 * @param {string} title
 * @param {Parameters<typeof facts>} items
 */
function heading(title, ...items) {
    document.title = `hotprof: ${title}`;
    const theme = button(
        "Theme",
        () => {
            const isDark = document.documentElement.className === "dark";
            address.set({ theme: isDark ? "light" : "dark" }, true);
        },
        { title: "Switch between light and dark" },
    );
    const keys = button("Keys ", () => keysDialog.showModal());
    keys.append(element("kbd", {}, "?"));
    return element(
        "header",
        {},
        element(
            "div",
            { className: "head" },
            logo,
            element("h1", { tabIndex: title.length > 200 ? 0 : -1 }, title),
            keys,
            theme,
        ),
        facts(...items),
        keysDialog,
    );
}

/** @param {RunData[]} runs */
function failures(runs) {
    return runs.map(({ failed, signal, exit_status }, index) => {
        const who = runs.length > 1 ? "AB"[index] : "The program";
        const how = signal
            ? `: it was killed by ${signal}`
            : exit_status
              ? `: it exited with status ${exit_status}`
              : "";
        return failed
            ? element("p", { className: "failure", role: "alert" }, `${who} failed${how}.`)
            : "";
    });
}

/**
 * @param {string | null | undefined} text
 * @param {string} tone
 */
function conclusion(text, tone = "") {
    return text ? element("p", { id: "diagnosis", className: `is-${tone}` }, text) : "";
}

/** @param {Explorer} explorer */
function filterBar(explorer) {
    const view = element("div", { id: "filters", role: "status" });
    const chip = (/** @type {string} */ text, /** @type {Record<string, string>} */ undo) =>
        button(`${text} ✕`, () => address.set(undo), {
            className: "chip",
            title: "Remove this filter",
        });
    address.follow(
        () => [explorer.filter(), explorer.event()],
        () => {
            const { range, tracks } = explorer.filter();
            const names = [...(tracks ?? [])].map((index) => explorer.recording.tracks[index].name);
            const event = explorer.event();
            const costs = event && explorer.costs();
            view.hidden = !explorer.isFiltered();
            view.replaceChildren(
                "Showing",
                range
                    ? chip(`${formatAmount(range.from)} to ${formatAmount(range.to)}`, {
                          from: "",
                          to: "",
                          magnify: "",
                      })
                    : "",
                tracks
                    ? chip(names.length > 2 ? counted(names.length, "thread") : names.join(", "), {
                          threads: "",
                      })
                    : "",
                dim(
                    costs
                        ? `Shares are of ${costs.format(costs.whole)} of ${event.unit}, on all threads. `
                        : "",
                    "The diagnosis and Missing are of the whole run.",
                ),
            );
        },
    );
    return view;
}

function undoOne() {
    /** @type {Record<string, string>[]} */
    const steps = [
        { search: "" },
        { zoom: "" },
        { around: "" },
        { from: "", to: "", magnify: "", threads: "" },
        { function: "" },
    ];
    address.set(steps.find((step) => Object.keys(step).some((key) => address.get(key))) ?? {});
}

function listenForKeys() {
    const find = (/** @type {string} */ selector) =>
        /** @type {HTMLElement | null} */ (document.querySelector(selector));
    /** @type {Map<string, () => void>} */
    const actions = new Map([
        ["Escape", undoOne],
        ["/", () => find("#flame input")?.focus()],
        ["g", () => find("#flame .flame")?.focus()],
        ["t", () => find(".overview")?.focus()],
        ["f", () => find("#function")?.focus()],
        ["i", () => find("#invert")?.click()],
        ["m", () => find("#merge")?.click()],
        [
            "e",
            () => (find("#events [aria-pressed=true] + button") ?? find("#events button"))?.click(),
        ],
        ["?", () => keysDialog.showModal()],
    ]);
    addEventListener("keydown", (event) => {
        const action = actions.get(event.key);
        const isTyping =
            event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
        if (!action || keysDialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
        if (isTyping && event.key !== "Escape") return;
        event.preventDefault();
        action();
    });
}
