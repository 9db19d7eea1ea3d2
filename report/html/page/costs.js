// The samples of an event, some threads and a range of time, added up as a report adds them.
/* exported Costs */
"use strict";

/**
 * @typedef {object} Amounts Seconds or counts, by node.
 * @property {Float64Array} self
 * @property {Float64Array} total
 * @property {Int32Array} leaves The nodes that have an amount of their own, in pre-order.
 */
/** @typedef {"self" | "total"} Measure */
/** @typedef {{range: TimeRange | null, tracks: Set<number> | null}} Filter */
/** @typedef {{code: Code, amount: number, site: number}} Edge With the hottest place of the call. */
/** @typedef {{code: Code, amount: number, site: number, callee: Code | null}} OwnCost */

/**
 * @param {Recording} recording
 * @param {Float64Array} self
 * @returns {Amounts}
 */
function withTotals({ parent }, self) {
    const total = self.slice();
    const leaves = [];
    for (let node = total.length - 1; node > 0; node--) {
        total[parent[node]] += total[node];
        if (self[node]) leaves.push(node);
    }
    return { self, total, leaves: new Int32Array(leaves).reverse() };
}

/**
 * @template Key
 * @param {Map<Key, number>} sums
 * @param {Key} key
 * @param {number} amount
 */
function addTo(sums, key, amount) {
    const sum = (sums.get(key) ?? 0) + amount;
    sums.set(key, sum);
    return sum;
}

class Costs {
    /** All that the target spent in the range, sampled or not, on every thread. */
    whole = 0;
    samples = 0;
    /** @type {Map<number, number>} By place, from 1, in the report's list. */
    findings = new Map();
    /** @type {Map<number, {seconds: number, tracks: Set<number>}>} */
    waits = new Map();

    /**
     * @param {Recording} recording
     * @param {Series[]} parts Two for the time on and off a CPU together.
     * @param {Filter} filter
     */
    constructor(recording, parts, filter) {
        this.recording = recording;
        this.parts = parts;
        this.isTime = parts[0].about.is_time;
        this.self = new Float64Array(recording.site.length);
        for (const series of parts) this.add(series, filter);
        const { total, leaves } = withTotals(recording, this.self);
        this.total = total;
        this.leaves = leaves;
    }

    /**
     * @param {Series} series
     * @param {Filter} filter
     */
    add(series, { range, tracks }) {
        const { scale, tick_seconds, is_wait, shows_missed } = series.about;
        const [from, to] = [range?.from ?? 0, range?.to ?? 0].map(
            (seconds) => Math.round((1e6 * seconds) / tick_seconds) / 1e6,
        );
        const sampled = { all: 0, inRange: 0, first: 0, firstInRange: 0 };
        for (let i = 0; i < series.node.length; i++) {
            const start = series.tick[i];
            const ticks = series.ticks[i];
            const share = !range
                ? 1
                : ticks > 1
                  ? Math.max(0, Math.min(to, start + ticks) - Math.max(from, start)) / ticks
                  : Number(start >= from && start < to);
            const amount = series.weight[i] * scale * share;
            sampled.all += series.weight[i] * scale;
            sampled.inRange += amount;
            if (!series.isRepeat[i]) {
                sampled.first += series.weight[i] * scale;
                sampled.firstInRange += amount;
            }
            if (!share || !series.node[i] || (tracks && !tracks.has(series.track[i]))) continue;
            this.self[series.node[i]] += amount;
            this.samples += series.count[i];
            const cause = series.cause[i];
            if (cause && !is_wait) addTo(this.findings, cause, amount);
            if (cause && is_wait) {
                const wait = this.waits.get(cause) ?? { seconds: 0, tracks: new Set() };
                this.waits.set(cause, wait);
                wait.seconds += amount;
                wait.tracks.add(series.track[i]);
            }
        }
        let missed = series.about.whole * scale - sampled.all;
        if (missed < 1e-9 * sampled.all) missed = 0;
        if (range && missed) missed *= this.missedShare(missed, range, sampled);
        this.whole += sampled.inRange + missed;
        if (shows_missed && !tracks) this.self[this.recording.missedNode] += missed;
    }

    /**
     * What no sample holds has no time of its own, but it was spent when threads ran unsampled.
     * @param {number} missed
     * @param {TimeRange} range
     * @param {{first: number, firstInRange: number}} sampled Of the repeat that has tracks.
     */
    missedShare(missed, range, sampled) {
        const { recording } = this;
        if (!this.isTime) return 0;
        const ran = (/** @type {TimeRange} */ within) =>
            recording.tracks.reduce(
                (sum, track) => sum + recording.timesOf(track, within).running,
                0,
            );
        const all = Math.max(ran(recording.extent) - sampled.first * recording.repeats, missed);
        return Math.min(
            1,
            Math.max(0, (ran(range) - sampled.firstInRange * recording.repeats) / all),
        );
    }

    /** @param {number} amount */
    pct(amount) {
        return this.whole ? (100 * amount) / this.whole : 0;
    }

    /** @param {number} amount */
    format(amount) {
        return formatAmount(amount, this.isTime);
    }

    /** @param {number} amount */
    share(amount) {
        return `${formatPct(this.pct(amount))} (${this.format(amount)})`;
    }

    /**
     * The amount of the stacks that hold one of some functions, each counted once.
     * @param {Code[]} functions
     */
    through(functions) {
        const nodes = this.recording.outermost(this.recording.nodesOf(functions, this));
        return nodes.reduce((sum, node) => sum + this.total[node], 0);
    }

    /** Self and total by function, and the site of its hottest line. Recursion counts once. */
    functions = remember(
        () => [],
        () => {
            const { functions, functionAt, end, site } = this.recording;
            const lineOf = this.recording.lineOfSite();
            const self = new Float64Array(functions.length);
            const total = new Float64Array(functions.length);
            const countedTo = new Int32Array(functions.length);
            const lineSelf = new Float64Array(lineOf.length);
            const lineTotal = new Float64Array(lineOf.length);
            for (let node = 1; node < site.length; node++) {
                const index = functionAt[node];
                self[index] += this.self[node];
                lineSelf[lineOf[site[node]]] += this.self[node];
                if (node < countedTo[index]) continue;
                countedTo[index] = end[node];
                total[index] += this.total[node];
                lineTotal[lineOf[site[node]]] += this.total[node];
            }
            const hottest = new Int32Array(functions.length).fill(-1);
            const lines = this.recording.tables.numbers("sites.line");
            this.recording.tables.numbers("sites.function").forEach((index, at) => {
                const score = self[index] ? lineSelf : lineTotal;
                if (lines[at] && score[at] > (score[hottest[index]] ?? 0)) hottest[index] = at;
            });
            return { self, total, hottest };
        },
    );

    /**
     * A function's callers and callees, the heaviest first. A sample counts once towards each.
     * @param {Code} code
     */
    callsOf(code) {
        const { functions, functionAt, parent, end, site } = this.recording;
        const lineOf = this.recording.lineOfSite();
        /** @type {Map<number, Edge & {countedTo: number, most: number, lines: Map<number, number>}>[]} */
        const sides = [new Map(), new Map()];
        for (let node = 1; node < site.length; node++) {
            const above = parent[node];
            const isCalled = functionAt[node] === code.index;
            if (isCalled === (functionAt[above] === code.index) || !above || !this.total[node])
                continue;
            const other = functionAt[isCalled ? above : node];
            const side = sides[isCalled ? 0 : 1];
            let edge = side.get(other);
            if (!edge) {
                const lines = new Map();
                edge = { code: functions[other], amount: 0, site: 0, countedTo: 0, most: 0, lines };
                side.set(other, edge);
            }
            if (node < edge.countedTo) continue;
            edge.countedTo = end[node];
            edge.amount += this.total[node];
            const atLine = addTo(edge.lines, lineOf[site[above]], this.total[node]);
            if (atLine > edge.most) Object.assign(edge, { most: atLine, site: site[above] });
        }
        const [callers, callees] = sides.map((side) =>
            [...side.values()].sort((a, b) => b.amount - a.amount),
        );
        return { callers, callees };
    }

    /**
     * A function's self and total amounts by what `keyOf` makes of each of its sites.
     * @param {Code} code
     * @param {(site: number) => number} keyOf
     */
    spotsOf(code, keyOf) {
        const { end, site } = this.recording;
        /** @type {Map<number, {self: number, total: number, countedTo: number}>} */
        const spots = new Map();
        for (const node of this.recording.nodesOf([code], this)) {
            const key = keyOf(site[node]);
            const spot = spots.get(key) ?? { self: 0, total: 0, countedTo: 0 };
            spots.set(key, spot);
            spot.self += this.self[node];
            if (node < spot.countedTo) continue;
            spot.countedTo = end[node];
            spot.total += this.total[node];
        }
        return spots;
    }

    /** The user's functions, each with the code of others under it, the costliest first. */
    ownCode = remember(
        () => [],
        () => {
            const { functions, functionAt, site } = this.recording;
            const { own, call } = this.recording.ownCalls();
            const lineOf = this.recording.lineOfSite();
            const atLine = new Float64Array(lineOf.length);
            /** @type {Map<number, OwnCost & {callees: Map<number, number>}>} */
            const costs = new Map();
            const leaves = this.leaves.filter((node) => own[node]);
            for (const node of leaves) {
                const code = functions[functionAt[own[node]]];
                const line = lineOf[site[own[node]]];
                let cost = costs.get(code.index);
                if (!cost) {
                    cost = { code, amount: 0, site: line, callee: null, callees: new Map() };
                    costs.set(code.index, cost);
                }
                cost.amount += this.self[node];
                if ((atLine[line] += this.self[node]) > atLine[cost.site]) cost.site = line;
            }
            for (const node of leaves) {
                const cost = costs.get(functionAt[own[node]]);
                if (!call[node] || cost?.site !== lineOf[site[own[node]]]) continue;
                const amount = addTo(cost.callees, functionAt[call[node]], this.self[node]);
                const most = cost.callees.get(cost.callee?.index ?? -1) ?? atLine[cost.site] / 3;
                if (amount >= most) cost.callee = functions[functionAt[call[node]]];
            }
            return [...costs.values()].sort((a, b) => b.amount - a.amount);
        },
    );
}
