// The recording as the address chooses to see it: an event, a range, threads, a function, a search.
/* exported Explorer */
"use strict";

/** @typedef {{name: string, title: string, unit: string, parts: Series[]}} EventChoice */

class Explorer {
    /** Brings the chosen function's panel into view. */
    reveal = () => {};

    /**
     * @param {PageData} data
     * @param {Recording} recording
     */
    constructor(data, recording) {
        this.data = data;
        this.recording = recording;
        this.changes = data.comparison && new Changes(recording, data.comparison);
        this.events = this.changes ? [] : this.listEvents();
        this.reported = this.events.find(({ name }) => name === data.report?.event);
        const opensOnWaits = data.waits_lead && !data.event_was_chosen;
        this.usual =
            this.events.find(({ name }) => opensOnWaits && name === "wall") ?? this.reported;
    }

    /** @returns {EventChoice[]} */
    listEvents() {
        const { series } = this.recording;
        const [first] = series;
        const waits = series.find(({ about }) => about.is_wait);
        const events = series.map((part) => {
            const { event, is_time } = part.about;
            const isCpu = part === first && is_time;
            const title = part === waits ? "Waiting" : isCpu ? "CPU" : event;
            const unit = part === waits ? "waiting" : isCpu ? "CPU time" : event;
            return { name: event, title, unit, parts: [part] };
        });
        if (waits && first.about.is_time)
            events.push({
                name: "wall",
                title: "Wall",
                unit: "thread time",
                parts: [first, waits],
            });
        const isWorthShowing = (/** @type {EventChoice} */ { name, parts }) =>
            name === this.data.report?.event || parts.some(({ node }) => node.length);
        return events.filter(isWorthShowing);
    }

    event(otherwise = this.usual) {
        return this.events.find(({ name }) => name === address.get("event")) ?? otherwise;
    }

    /** @type {() => Filter} */
    filter = remember(
        () => ["from", "to", "threads"].map((key) => address.get(key)),
        () => {
            const { extent, tracks } = this.recording;
            const [from, to] = ["from", "to"].map((key) => parseFloat(address.get(key)));
            const range = {
                from: from > extent.from ? from : extent.from,
                to: to < extent.to ? to : extent.to,
            };
            const isPart = range.from < range.to && (from > extent.from || to < extent.to);
            const chosen = address
                .get("threads")
                .split(".")
                .map((index) => parseInt(index))
                .filter((index) => tracks[index]);
            return { range: isPart ? range : null, tracks: chosen.length ? new Set(chosen) : null };
        },
    );

    isFiltered() {
        return Boolean(this.filter().range || this.filter().tracks);
    }

    /**
     * Its ends move to the nearest ticks, as those of a report do.
     * @param {TimeRange} range
     */
    chooseRange(range, amends = false) {
        const tick = this.recording.series[0]?.about.tick_seconds || 1e-6;
        const [from, to] = [range.from, range.to].map((seconds) => Math.round(seconds / tick));
        const text = (/** @type {number} */ ticks) => `${Number((ticks * tick).toFixed(6))}`;
        address.set({ from: text(from), to: text(Math.max(to, from + 1)) }, amends);
    }

    /** @type {() => Map<EventChoice, Costs>} */
    knownCosts = remember(
        () => [this.filter()],
        () => new Map(),
    );

    /** Of B, in a comparison. */
    costs(event = this.event()) {
        if (this.changes) return this.changes.b;
        if (!event) throw new Error("the run has no samples");
        const costs =
            this.knownCosts().get(event) ?? new Costs(this.recording, event.parts, this.filter());
        this.knownCosts().set(event, costs);
        return costs;
    }

    /**
     * An amount with its share, or what it was in A and is in B.
     * @param {(costs: Costs) => number} amountOf
     */
    figures(amountOf) {
        const costs = this.costs();
        if (!this.changes) return costs.share(amountOf(costs));
        const [a, b] = [amountOf(this.changes.a), amountOf(costs)];
        return `${costs.format(a)} → ${costs.format(b)} (${withSign(costs.format(b - a))})`;
    }

    /**
     * For the address: its name, and its place among others of that name.
     * @param {Code} code
     */
    keyOf(code) {
        const place = this.recording.byName.get(code.name)?.indexOf(code);
        return place ? `${code.name}\t${place}` : code.name;
    }

    /** @param {string} key Of the address. */
    functionIn(key) {
        const [name, place] = address.get(key).split("\t");
        return name ? this.recording.byName.get(name)?.[Number(place ?? 0)] : undefined;
    }

    /** The function that was chosen, or else the one that the answer points to. */
    shown() {
        return this.functionIn("function") ?? this.leading();
    }

    /** @type {() => Code | undefined} */
    leading = remember(
        () => [this.costs()],
        () => {
            const { report, comparison } = this.data;
            const named = report?.function ?? comparison?.own_code?.[0] ?? comparison?.functions[0];
            if (named) return this.recording.find(named);
            const costs = this.costs();
            const wait = this.event()?.parts.at(-1)?.about.is_wait
                ? report?.waits?.find((row, index) => row.function && costs.waits.has(index + 1))
                : undefined;
            if (wait) return this.recording.find({ name: wait.function, file: wait.file });
            const { self } = costs.functions();
            const hottest = self.reduce((best, amount, i) => (amount > self[best] ? i : best), 0);
            return costs.ownCode().at(0)?.code ?? this.recording.functions[hottest];
        },
    );

    /** @param {Code} code */
    choose(code) {
        address.set({ function: this.keyOf(code) });
        this.reveal();
    }

    /** The functions whose name holds the search in any letter case. */
    matches = remember(
        () => [address.get("search")],
        () => {
            if (!address.get("search")) return null;
            const wanted = new RegExp(
                address.get("search").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
                "i",
            );
            return this.recording.functions.filter(({ name }) => wanted.test(name));
        },
    );

    /** A box for the search, which the graph and the table share. */
    searchBox() {
        const label = "Search functions";
        const box = element("input", { type: "search", placeholder: label, ariaLabel: label });
        box.addEventListener("input", () =>
            address.set({ search: box.value }, Boolean(address.get("search") && box.value)),
        );
        address.follow(
            () => [address.get("search")],
            () => {
                if (box.value !== address.get("search")) box.value = address.get("search");
            },
        );
        return box;
    }

    /** @param {Code} code */
    link(code, columns = 72) {
        const distinction = this.recording.distinction(code);
        const link = button(shortName(code.name, columns), () => this.choose(code), {
            className: "link",
            title: code.signature,
        });
        if (distinction) link.append(dim(cutShort(bareName(distinction, "<…>"), columns)));
        return link;
    }

    /**
     * Plain text if no sample has the function.
     * @param {Parameters<Recording["find"]>[0]} row
     */
    linkTo(row) {
        const code = this.recording.find(row);
        return code ? this.link(code) : element("code", {}, row.name ?? "(no stack)");
    }
}
