// What was measured, before any choice of the reader's: functions, the call tree, tracks, samples.
/* exported Recording */
"use strict";

/**
 * @typedef {object} Code A function.
 * @property {number} index
 * @property {string} name
 * @property {string} signature
 * @property {string} module
 * @property {string} file
 * @property {number} line
 * @property {FrameKind} kind
 */

/**
 * @typedef {object} Track A thread.
 * @property {number} index
 * @property {number} pid
 * @property {number} tid
 * @property {string} name
 * @property {string} process
 * @property {boolean} isShown
 * @property {number} firstSpan
 * @property {number} spanEnd
 */

/** @typedef {{from: number, to: number}} TimeRange In seconds. */
/** @typedef {{running: number, runnable: number, blocked: number}} StateTimes */

/** The samples of one event, or of one side of a comparison. */
class Series {
    /**
     * @param {SeriesData} about
     * @param {Tables} tables
     * @param {number} index
     */
    constructor(about, tables, index) {
        const column = (/** @type {string} */ name) => tables.numbers(`samples${index}.${name}`);
        this.about = about;
        /** 0 for a sample that only counts towards the whole. */
        this.node = column("node");
        this.track = column("track");
        /** Its place, from 1, among the report's findings or waits. */
        this.cause = column("cause");
        this.tick = column("step");
        for (let i = 1; i < this.tick.length; i++) this.tick[i] += this.tick[i - 1];
        this.ticks = column("ticks");
        this.count = column("count");
        this.weight = column("weight");
        this.isRepeat = column("repeat");
    }
}

class Recording {
    /** @type {Map<string, Code[]>} */
    byName = new Map();

    /**
     * @param {PageData} data
     * @param {Tables} tables
     */
    constructor(data, tables) {
        this.tables = tables;
        this.series = (data.series ?? []).map((about, index) => new Series(about, tables, index));
        this.missedNode = data.missed_node ?? 0;
        this.repeats = data.report?.repeats?.count ?? 1;
        this.functions = this.readFunctions();

        // Nodes are in pre-order, so those under one reach up to its `end`. Node 0 is the root.
        this.site = Int32Array.from(tables.numbers("nodes.site"));
        const count = this.site.length;
        this.parent = new Int32Array(count);
        this.end = new Int32Array(count).fill(count);
        this.functionAt = new Int32Array(count).fill(-1);
        const climbs = tables.numbers("nodes.climb");
        const functionOfSite = tables.numbers("sites.function");
        for (let node = 1; node < count; node++) {
            let above = node - 1;
            for (let climb = climbs[node]; climb > 0; climb--, above = this.parent[above])
                this.end[above] = node;
            this.parent[node] = above;
            this.functionAt[node] = functionOfSite[this.site[node]];
        }
        // Each function's nodes are a list, which 0 ends.
        this.firstNode = new Int32Array(this.functions.length);
        this.nextNode = new Int32Array(count);
        for (let node = count - 1; node > 0; node--) {
            this.nextNode[node] = this.firstNode[this.functionAt[node]];
            this.firstNode[this.functionAt[node]] = node;
        }

        const seconds = (/** @type {string} */ name) =>
            tables.numbers(`spans.${name}`).map((microseconds) => microseconds / 1e6);
        this.spans = {
            start: seconds("gap"),
            length: seconds("length"),
            running: seconds("running"),
            runnable: seconds("runnable"),
            blocked: seconds("blocked"),
        };
        const { start, length } = this.spans;
        for (let i = 1; i < start.length; i++) start[i] += start[i - 1] + length[i - 1];
        this.tracks = this.readTracks();
        /** The time that the page covers, which is empty if the run has no times. */
        this.extent = this.findExtent(data.report?.stretch);
    }

    /**
     * @param {Stretch | undefined} stretch
     * @returns {TimeRange}
     */
    findExtent(stretch) {
        const { start, length } = this.spans;
        let to = start.reduce((last, at, i) => Math.max(last, at + length[i]), 0);
        for (const { tick, ticks, about } of this.series)
            for (let i = 0; i < tick.length; i++)
                to = Math.max(to, (tick[i] + ticks[i]) * about.tick_seconds);
        return { from: stretch?.from_seconds ?? 0, to: Math.min(to, stretch?.to_seconds ?? to) };
    }

    /** @returns {Code[]} */
    readFunctions() {
        const [signature, module, file, kind] = ["signature", "module", "file", "kind"].map(
            (name) => this.tables.texts(`functions.${name}`),
        );
        const line = this.tables.numbers("functions.line");
        return this.tables.texts("functions.name").map((name, index) => {
            const code = {
                index,
                name,
                signature: signature[index] || name,
                module: module[index],
                file: file[index],
                line: line[index],
                kind: /** @type {FrameKind} */ (kind[index]),
            };
            const namesakes = this.byName.get(name);
            if (namesakes) namesakes.push(code);
            else this.byName.set(name, [code]);
            return code;
        });
    }

    /** @returns {Track[]} */
    readTracks() {
        const [pid, tid, shown, spans] = ["pid", "tid", "shown", "spans"].map((name) =>
            this.tables.numbers(`tracks.${name}`),
        );
        const process = this.tables.texts("tracks.process");
        let spanEnd = 0;
        return this.tables.texts("tracks.name").map((name, index) => ({
            index,
            pid: pid[index],
            tid: tid[index],
            name: name || `thread ${tid[index]}`,
            process: process[index],
            isShown: shown[index] > 0,
            firstSpan: spanEnd,
            spanEnd: (spanEnd += spans[index]),
        }));
    }

    /**
     * The nodes of some functions that have an amount, in pre-order.
     * @param {Code[]} functions
     * @param {Amounts} amounts
     */
    nodesOf(functions, { total }) {
        const nodes = [];
        for (const { index } of functions)
            for (let node = this.firstNode[index]; node; node = this.nextNode[node])
                if (total[node] > 0) nodes.push(node);
        return new Int32Array(nodes).sort();
    }

    /**
     * Those of `nodes`, which are in pre-order, that are under none of the others.
     * @param {Int32Array} nodes
     */
    outermost(nodes) {
        const kept = new Int32Array(nodes.length);
        let count = 0;
        for (let i = 0; i < nodes.length; i++)
            if (!count || nodes[i] >= this.end[kept[count - 1]]) kept[count++] = nodes[i];
        return kept.subarray(0, count);
    }

    /** @param {number} site */
    placeOf(site) {
        const { tables } = this;
        return {
            file: tables.strings[tables.numbers("sites.file")[site]],
            line: tables.numbers("sites.line")[site],
        };
    }

    /** For each site, the first with its function, file and line. */
    lineOfSite = remember(
        () => [],
        () => {
            const [functions, files, lines, addresses] = [
                "function",
                "file",
                "line",
                "address",
            ].map((name) => this.tables.numbers(`sites.${name}`));
            /** @type {Map<string, number>} */
            const firsts = new Map();
            // Only an address can set two sites of one line apart.
            return Int32Array.from(addresses, (elfAddress, site) => {
                if (!elfAddress) return site;
                const key = `${functions[site]} ${files[site]} ${lines[site]}`;
                if (!firsts.has(key)) firsts.set(key, site);
                return firsts.get(key) ?? site;
            });
        },
    );

    /** For each node, the innermost of the user's own code at or above it, or 0; and its callee. */
    ownCalls = remember(
        () => [],
        () => {
            const own = new Int32Array(this.site.length);
            const call = new Int32Array(own.length);
            for (let node = 1; node < own.length; node++) {
                const { kind } = this.functions[this.functionAt[node]];
                const above = this.parent[node];
                if (kind === "own") own[node] = node;
                else if (kind !== "missing" && own[above]) {
                    own[node] = own[above];
                    call[node] = call[above] || node;
                }
            }
            return { own, call };
        },
    );

    /**
     * The function that a row of the answer speaks of.
     * @param {{name: string | null, signature?: string, module?: string, file?: string | null}} row
     */
    find({ name, signature, module, file }) {
        const likeness = (/** @type {Code} */ code) =>
            Number(code.signature === signature) +
            Number(code.module === module) +
            Number(code.file === file);
        const namesakes = [...(this.byName.get(name ?? "") ?? [])];
        return namesakes.sort((a, b) => likeness(b) - likeness(a)).at(0);
    }

    /**
     * What tells a function from others of its name; "" if there are none.
     * @param {Code} code
     */
    distinction(code) {
        const others = (this.byName.get(code.name) ?? []).filter((other) => other !== code);
        if (!others.length) return "";
        if (others.some((other) => other.signature === code.signature))
            return ` in ${placeOf(code) || code.module}`;
        const at = code.signature.indexOf(code.name);
        return at < 0 ? ` ${code.signature}` : code.signature.slice(at + code.name.length);
    }

    /**
     * A span that the range cuts counts in proportion.
     * @param {Track} track
     * @param {TimeRange} range
     * @returns {StateTimes}
     */
    timesOf(track, { from, to }) {
        const { start, length, running, runnable, blocked } = this.spans;
        const times = { running: 0, runnable: 0, blocked: 0 };
        for (let i = track.firstSpan; i < track.spanEnd; i++) {
            const share =
                (Math.min(to, start[i] + length[i]) - Math.max(from, start[i])) / length[i];
            if (!(share > 0)) continue;
            times.running += share * running[i];
            times.runnable += share * runnable[i];
            times.blocked += share * blocked[i];
        }
        return times;
    }
}
