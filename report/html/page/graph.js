// A flame graph's tree: the recording's nodes merged by function, towards callees or towards
// callers. It can be far larger than what is drawn, so it grows as that is asked for.
/* exported Graph, ALL, THIN */
"use strict";

// In place of a function's index: the root, and siblings that are too thin to draw apart.
const ALL = -1;
const THIN = -2;

/**
 * The largest of some rising numbers that is below a limit, or 0.
 * @param {Int32Array} numbers
 * @param {number} limit
 */
function lastBelow(numbers, limit) {
    let low = 0;
    for (let high = numbers.length; low < high;) {
        const middle = (low + high) >> 1;
        if (numbers[middle] < limit) low = middle + 1;
        else high = middle;
    }
    return low ? numbers[low - 1] : 0;
}

class Frame {
    width = 0;
    /** Its part of the graph's members. */
    first = 0;
    end = 0;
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
     * Room for childrenOf(), which all graphs share: each function's child, and the next steps.
     * @type {Record<"slots" | "members" | "reached", Int32Array> | undefined}
     */
    static scratch;

    /** The nodes whose amounts the frames hold. Each frame has a stretch of them. */
    members = new Int32Array();
    /** For each member, the node of its frame's function. Towards callers that is above it. */
    reached = new Int32Array();
    used = 0;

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
        /** @type {Measure} */
        this.measure = isInverted && !around ? "self" : "total";
        const root = (this.root = new Frame(around?.index ?? ALL, null));
        const nodes = around
            ? recording.outermost(recording.nodesOf([around], widths))
            : isInverted
              ? widths.leaves
              : Int32Array.of(0);
        this.reserve(nodes.length);
        this.members.set(nodes);
        this.reached.set(nodes);
        this.used = root.end = nodes.length;
        root.width = this.sum(root, widths);
        this.scratch = Graph.scratch ??= {
            slots: new Int32Array(recording.functions.length).fill(-1),
            members: new Int32Array(recording.end.length),
            reached: new Int32Array(recording.end.length),
        };
    }

    /** @param {number} count Of further members. */
    reserve(count) {
        if (this.used + count <= this.members.length) return;
        for (const key of /** @type {const} */ (["members", "reached"])) {
            const larger = new Int32Array(4 * (this.used + count) + 4096);
            larger.set(this[key].subarray(0, this.used));
            this[key] = larger;
        }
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
        let sum = 0;
        for (let i = frame.first; i < frame.end; i++) sum += values[this.members[i]];
        return sum;
    }

    /**
     * Puts in the scratch where each of a frame's stacks goes next, and returns their number.
     * @param {Frame} frame
     */
    stepFrom(frame) {
        const { parent, end } = this.recording;
        const { members, reached } = this.scratch;
        const { total } = this.widths;
        let count = 0;
        for (let i = frame.first; i < frame.end; i++) {
            const member = this.members[i];
            if (this.isInverted) {
                members[count] = member;
                reached[count] = frame.index === ALL ? member : parent[this.reached[i]];
                if (reached[count]) count++;
            } else {
                for (let node = member + 1; node < end[member]; node = end[node])
                    if (total[node] > 0) members[count] = reached[count++] = node;
            }
        }
        return count;
    }

    /** @param {Frame} frame */
    childrenOf(frame) {
        if (frame.children) return frame.children;
        const { functionAt } = this.recording;
        const steps = this.scratch;
        const { slots } = steps;
        const widths = this.widths[this.measure];
        const count = this.stepFrom(frame);
        /** @type {Frame[]} */
        const children = [];
        // A counting sort by function, in which `end` is first a child's size.
        for (let i = 0; i < count; i++) {
            const index = functionAt[steps.reached[i]];
            if (slots[index] < 0) slots[index] = children.push(new Frame(index, frame)) - 1;
            children[slots[index]].end++;
            children[slots[index]].width += widths[steps.members[i]];
        }
        this.reserve(count);
        for (const child of children) {
            child.first = this.used;
            this.used += child.end;
            child.end = child.first;
        }
        for (let i = 0; i < count; i++) {
            const place = children[slots[functionAt[steps.reached[i]]]].end++;
            this.members[place] = steps.members[i];
            this.reached[place] = steps.reached[i];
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
     * A test of whether a frame, or any beyond it, is of one of some functions.
     * @param {Code[]} functions
     * @returns {(frame: Frame) => boolean}
     */
    seeker(functions) {
        const { recording, isInverted } = this;
        const { end } = recording;
        const all = recording.nodesOf(functions, this.widths);
        const nodes = isInverted ? recording.outermost(all) : all;
        const holds = (/** @type {Frame} */ frame) => {
            for (let i = frame.first; i < frame.end; i++) {
                const node = this.reached[i];
                const last = lastBelow(nodes, isInverted ? node + 1 : end[node]);
                if (last && (isInverted ? node < end[last] : last >= node)) return true;
            }
            return false;
        };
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
