// The call tree of one run, or of two laid over each other, and its inversion.
/* exported mergeStacks, invertStacks, matchingCost */
"use strict";

/** @typedef {{name: string, module: string, kind: FrameKind}} Frame */

/** Seconds, or the event's count, in the earlier run and in the later one. A single run is `b`. */
class Cost {
    a = 0;
    b = 0;
    /** The larger of the two for each stack, summed: room for what went and for what came. */
    both = 0;

    /** @param {Cost} other */
    add(other) {
        this.a += other.a;
        this.b += other.b;
        this.both += other.both;
    }
}

class StackNode {
    self = new Cost();
    total = new Cost();
    /** @type {Map<Frame, StackNode> | null} */
    byFrame = null;
    /** @type {(() => void) | null} Adds the children when they are first wanted. */
    expand = null;

    /**
     * @param {Frame} frame
     * @param {StackNode | null} parent
     */
    constructor(frame, parent) {
        this.frame = frame;
        this.parent = parent;
    }

    /** @param {Frame} frame */
    child(frame) {
        this.byFrame ??= new Map();
        let child = this.byFrame.get(frame);
        if (!child) this.byFrame.set(frame, (child = new StackNode(frame, this)));
        return child;
    }

    children() {
        this.expand?.();
        this.expand = null;
        return this.byFrame ? [...this.byFrame.values()] : [];
    }
}

/**
 * Every node under `root`, parents first.
 * @param {StackNode} root
 */
function descendants(root) {
    const nodes = root.children();
    for (const node of nodes) for (const child of node.children()) nodes.push(child);
    return nodes;
}

/**
 * Two runs' functions are matched by name alone, since their binaries may differ in name.
 * @param {StacksData[]} runs
 */
function mergeStacks(runs) {
    const root = new StackNode({ name: "all", module: "", kind: "missing" }, null);
    /** @type {Map<string, Frame>} */
    const known = new Map();
    runs.forEach((run, index) => {
        const side = index + 1 < runs.length ? "a" : "b";
        const frames = run.frames.map(([name, module, kind]) => {
            const key = runs.length > 1 ? name : `${name}\n${module}`;
            const frame = known.get(key) ?? { name, module, kind };
            known.set(key, frame);
            return frame;
        });
        const nodes = [root];
        for (let i = 0; i < run.nodes.length; i += 3) {
            const node = nodes[run.nodes[i]].child(frames[run.nodes[i + 1]]);
            node.self[side] += run.nodes[i + 2] * run.scale;
            nodes.push(node);
        }
    });
    for (const node of descendants(root).reverse()) {
        node.self.both = Math.max(node.self.a, node.self.b);
        node.total.add(node.self);
        node.parent?.total.add(node.total);
    }
    return root;
}

/**
 * The tree from the sampled functions out to their callers. It can be far larger than `root`'s,
 * so it grows as it is drawn.
 * @param {StackNode} root
 */
function invertStacks(root) {
    /** @typedef {{at: StackNode, cost: Cost}} Walk A stack, on its way from leaf to root. */
    /**
     * @param {StackNode} node
     * @param {Walk[]} walks
     */
    function grow(node, walks) {
        /** @type {Map<StackNode, Walk[]>} */
        const onward = new Map();
        for (const { at, cost } of walks) {
            if (!at.parent) continue;
            const child = node.child(at.frame);
            child.total.add(cost);
            if (!node.parent) child.self.add(cost);
            const next = onward.get(child) ?? [];
            onward.set(child, next);
            next.push({ at: at.parent, cost });
        }
        for (const [child, next] of onward) child.expand = () => grow(child, next);
    }
    const inverted = new StackNode(root.frame, null);
    inverted.total = root.total;
    const leaves = descendants(root).filter((node) => node.self.both > 0);
    grow(
        inverted,
        leaves.map((at) => ({ at, cost: at.self })),
    );
    return inverted;
}

/**
 * The cost of the stacks that hold a matching frame, each counted once.
 * @param {StackNode} root
 * @param {(frame: Frame) => boolean} matches
 */
function matchingCost(root, matches) {
    const cost = new Cost();
    const pending = root.children();
    for (const node of pending) {
        if (matches(node.frame)) cost.add(node.total);
        else for (const child of node.children()) pending.push(child);
    }
    return cost;
}
