// The view, which lives in the address so that Back, reloading and links work.
/* exported address, remember */
"use strict";

/**
 * A function that calls `make` again only when one of `inputs` has changed.
 * @template Value
 * @param {() => unknown[]} inputs
 * @param {() => Value} make
 * @returns {() => Value}
 */
function remember(inputs, make) {
    /** @type {{inputs: unknown[], value: Value} | null} */
    let last = null;
    return () => {
        const now = inputs();
        if (!last || last.inputs.some((input, index) => !Object.is(input, now[index])))
            last = { inputs: now, value: make() };
        return last.value;
    };
}

const address = {
    values: new URLSearchParams(location.hash.slice(1)),
    /** @type {(() => void)[]} */
    followers: [],

    /**
     * "" if it is not set.
     * @param {string} key
     */
    get(key) {
        return this.values.get(key) ?? "";
    },

    /**
     * "" removes a key. With `amends`, Back skips the view that this replaces.
     * @param {Record<string, string>} changes
     */
    set(changes, amends = false) {
        const before = this.values.toString();
        for (const [key, value] of Object.entries(changes))
            if (value) this.values.set(key, value);
            else this.values.delete(key);
        if (this.values.toString() === before) return;
        try {
            history[amends ? "replaceState" : "pushState"](null, "", `#${this.values}`);
        } catch {
            // A sandboxed frame has no history; the view still changes.
        }
        this.draw();
    },

    /** @param {string} key */
    toggle(key) {
        this.set({ [key]: this.get(key) ? "" : "1" });
    },

    /**
     * Has `draw` called once the page stands, and again whenever one of `inputs` changes.
     * @param {() => unknown[]} inputs
     * @param {() => void} draw
     */
    follow(inputs, draw) {
        this.followers.push(remember(inputs, draw));
    },

    draw() {
        tooltip.hide();
        for (const follower of this.followers) follower();
    },
};

addEventListener("popstate", () => {
    address.values = new URLSearchParams(location.hash.slice(1));
    address.draw();
});
