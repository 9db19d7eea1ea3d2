// A flame graph's tree: the recording's nodes merged by function, towards callees or towards
// callers. It can be far larger than what is drawn, so it grows as that is asked for.
/* exported Graph, ALL, THIN */
"use strict";

// In place of a function's index: the root, and siblings that are too thin to draw apart.
const ALL = -1;
const THIN = -2;

class Frame {
    width = 0;
    /** @type {number[]} The nodes whose amounts it holds. */
    members = [];
    /** @type {number[]} Towards callers: how far each member's stack has been walked. */
    reached = [];
    /** @type {Frame[] | null} The widest first. */
    children = null;
    /** Of THIN: how many of its parent's children come before those that it stands for. */
    skipped = 0;

    /**
     * @param {number} index Of its function.
     * @param {Frame | null} parent
     */
    constructor(index, parent) {
        this.index = index;
        this.parent = parent;
    }
}

class Graph {
    /**
     * @param {Recording} recording
     * @param {Amounts} widths
     * @param {boolean} isInverted
     * @param {Code | undefined} around Its root, if that is not every stack.
     */
    constructor(recording, widths, isInverted, around) {
        this.recording = recording;
        this.widths = widths;
        this.isInverted = isInverted;
        /** @type {keyof Amounts} */
        this.measure = isInverted && !around ? "self" : "total";
        const root = (this.root = new Frame(around?.index ?? ALL, null));
        const { functionAt, end } = recording;
        if (around) {
            for (let node = 1; node < end.length; node++) {
                if (functionAt[node] !== around.index) continue;
                if (widths.total[node] > 0) root.members.push(node);
                node = end[node] - 1;
            }
        } else if (isInverted) {
            for (let node = 1; node < end.length; node++)
                if (widths.self[node] > 0) root.members.push(node);
        } else root.members.push(0);
        root.reached = root.members;
        root.width = this.sum(root, widths);
        this.slots = new Int32Array(recording.functions.length).fill(-1);
    }

    /**
     * @param {Frame} frame
     * @param {Amounts} amounts
     * @returns {number}
     */
    sum(frame, amounts, measure = this.measure) {
        if (frame.index === THIN)
            return this.childrenOf(frame).reduce((sum, child) => sum + this.sum(child, amounts), 0);
        const values = amounts[measure];
        return frame.members.reduce((sum, node) => sum + values[node], 0);
    }

    /** @param {Frame} frame */
    childrenOf(frame) {
        if (frame.children) return frame.children;
        const { functionAt, parent, end } = this.recording;
        const { slots } = this;
        const widths = this.widths[this.measure];
        /** @type {Frame[]} */
        const children = [];
        const place = (/** @type {number} */ member, /** @type {number} */ at) => {
            const index = functionAt[at];
            if (slots[index] < 0) slots[index] = children.push(new Frame(index, frame)) - 1;
            const child = children[slots[index]];
            child.members.push(member);
            child.width += widths[member];
            if (this.isInverted) child.reached.push(at);
        };
        const { members, reached } = frame;
        for (let i = 0; i < members.length; i++) {
            if (this.isInverted) {
                const next = frame.index === ALL ? members[i] : parent[reached[i]];
                if (next) place(members[i], next);
            } else {
                for (let node = members[i] + 1; node < end[members[i]]; node = end[node])
                    if (widths[node] > 0) place(node, node);
            }
        }
        for (const child of children) slots[child.index] = -1;
        return (frame.children = children.sort((a, b) => b.width - a.width));
    }

    /**
     * The children of `frame` from the `skipped`-th on, as one.
     * @param {Frame} frame
     * @param {number} skipped
     */
    rest(frame, skipped) {
        const rest = new Frame(THIN, frame.index === THIN ? frame.parent : frame);
        rest.skipped = frame.skipped + skipped;
        rest.children = this.childrenOf(frame).slice(skipped);
        rest.width = rest.children.reduce((sum, child) => sum + child.width, 0);
        return rest;
    }

    /**
     * A test of whether a frame, or any beyond it, is of a function with a flag.
     * @param {Uint8Array} flags By function.
     * @returns {(frame: Frame) => boolean}
     */
    seeker(flags) {
        const { functionAt, parent, end } = this.recording;
        // How many flagged nodes there are on the way to each, or else before it.
        const counts = new Int32Array(end.length + 1);
        for (let node = 1; node < end.length; node++)
            if (this.isInverted) counts[node] = counts[parent[node]] + flags[functionAt[node]];
            else
                counts[node + 1] =
                    counts[node] + (this.widths.total[node] > 0 ? flags[functionAt[node]] : 0);
        const holds = (/** @type {Frame} */ frame) =>
            this.isInverted
                ? frame.reached.some((node) => counts[node] > 0)
                : frame.members.some((node) => counts[end[node]] > counts[node]);
        return (frame) =>
            frame.index === THIN ? this.childrenOf(frame).some(holds) : holds(frame);
    }

    /**
     * For the address.
     * @param {Frame} frame
     */
    pathOf(frame) {
        const steps = [];
        for (let at = frame; at.parent; at = at.parent)
            steps.push(at.index === THIN ? `_${at.skipped}` : at.index.toString(36));
        return steps.reverse().join(".");
    }

    /**
     * As far along the path as this graph goes.
     * @param {string} path
     */
    frameAt(path) {
        let frame = this.root;
        for (const step of path.split(".")) {
            const children = this.childrenOf(frame);
            const skipped = /^_\d+$/.test(step) ? Number(step.slice(1)) : Infinity;
            const next =
                skipped < children.length
                    ? this.rest(frame, skipped)
                    : children.find((child) => child.index === parseInt(step, 36));
            if (!next) break;
            frame = next;
        }
        return frame;
    }
}
