// The timeline: the chosen event over time, and each thread's states. It chooses the event, the
// range and the threads for the rest of the page.
/* exported timelineSection */
"use strict";

const OVERVIEW_PIXELS = 40;
const TRACK_PIXELS = 14;
const FIRST_TRACKS = 48;
const LEAST_DRAG_PIXELS = 4;
/** @type {FrameKind[]} */
const STACKED_KINDS = ["own", "library", "kernel", "missing", "wait"];
/** @type {(keyof StateTimes)[]} */
const STATES = ["running", "runnable", "blocked"];

class Timeline {
    shownTracks = FIRST_TRACKS;
    /** @type {{tracks: Track[], toggle: HTMLButtonElement, canvas?: HTMLCanvasElement, figure: HTMLElement}[]} */
    lanes = [];
    /** @type {number | null} Where a drag began. */
    anchor = null;

    overview = element("canvas", { className: "overview", tabIndex: 0, role: "application" });
    axis = element("div", { className: "axis" });
    width = watchWidth(this.axis);
    overviewTitle = dim();
    list = element("div", { className: "tracks" });
    shade = element("i");
    shading = element("div", { className: "shade" }, this.shade);
    ends = ["From", "To"].map((end) =>
        element("input", {
            type: "number",
            step: "any",
            min: "0",
            ariaLabel: `${end}, in seconds`,
        }),
    );
    magnify = button("Magnify", () => address.toggle("magnify"), {
        title: "Let the range fill the timeline",
    });

    /** @param {Explorer} explorer */
    constructor(explorer) {
        this.explorer = explorer;
        this.recording = explorer.recording;
        const { extent, spans } = this.recording;
        this.hasTimes = extent.to > extent.from;
        this.overview.ariaLabel =
            "Timeline. Left and Right move the range, and with Shift its end. Delete clears it.";
        const [from, to] = this.ends;
        const range = element("span", { className: "range" }, from, "to", to, "s");
        const body = element(
            "div",
            { className: "timeline" },
            element("div", { className: "lane", hidden: !this.hasTimes }, dim(), this.axis),
            element(
                "div",
                { className: "lane", hidden: !this.hasTimes },
                this.overviewTitle,
                this.overview,
            ),
            this.list,
            this.shading,
        );
        const states = { running: "running", runnable: "runnable", blocked: "blocked" };
        const repeats = this.recording.repeats > 1 && spans.start.length;
        const hint = !this.hasTimes
            ? "This run has no times. Choose threads by name."
            : `Drag to choose a range; choose threads by name.${repeats ? " Tracks show the first repeat." : ""}`;
        this.view = section(
            "timeline",
            [
                this.hasTimes ? "Timeline" : "Threads",
                this.eventSwitch(),
                ...(this.hasTimes ? [range, this.magnify] : []),
            ],
            body,
            element(
                "div",
                { className: "foot" },
                dim(hint),
                spans.start.length ? legend(states) : "",
            ),
        );
        this.listTracks();
        this.listen(body);
        const painted = () => [this.window().from, this.window().to, this.width(), palette()];
        address.follow(
            () => [...painted(), explorer.event(), address.get("threads")],
            () => this.paintOverview(),
        );
        address.follow(
            () => [...painted(), this.lanes, spans.start.length || explorer.event()],
            () => this.paintTracks(),
        );
        address.follow(
            () => [explorer.filter(), explorer.event(), address.get("magnify"), this.lanes],
            () => this.showChoice(),
        );
    }

    eventSwitch() {
        const { explorer } = this;
        if (explorer.events.length < 2) return "";
        const choices = explorer.events.map(({ name, title }) =>
            button(title, () => address.set({ event: name, zoom: "" })),
        );
        address.follow(
            () => [explorer.event()],
            () =>
                choices.forEach((choice, index) => {
                    choice.ariaPressed = `${explorer.events[index] === explorer.event()}`;
                }),
        );
        return element(
            "span",
            { id: "events", className: "switch", role: "group", ariaLabel: "Event" },
            ...choices,
        );
    }

    window() {
        return (address.get("magnify") && this.explorer.filter().range) || this.recording.extent;
    }

    /**
     * By track: the time that it ran in the range, or without states the event's amount.
     * @param {TimeRange | null} range
     */
    activity(range) {
        const { recording } = this;
        if (recording.spans.start.length)
            return recording.tracks.map(
                (track) => recording.timesOf(track, range ?? recording.extent).running,
            );
        const amounts = recording.tracks.map(() => 0);
        for (const { track, tick, weight, about } of this.explorer.event()?.parts ?? [])
            track.forEach((index, i) => {
                const time = tick[i] * about.tick_seconds;
                if (!range || (time >= range.from && time < range.to))
                    amounts[index] += weight[i] * about.scale;
            });
        return amounts;
    }

    /** The busiest tracks, by process in the order of their starts. */
    listTracks() {
        const activity = this.activity(null);
        const { start } = this.recording.spans;
        const startOf = (/** @type {Track} */ track) =>
            track.firstSpan < track.spanEnd ? start[track.firstSpan] : Number.MAX_VALUE;
        const all = this.recording.tracks.filter((track) => track.isShown);
        const shown = all
            .sort((a, b) => activity[b.index] - activity[a.index])
            .slice(0, this.shownTracks)
            .sort((a, b) => startOf(a) - startOf(b) || a.tid - b.tid);
        this.lanes = [];
        this.list.replaceChildren();
        for (const pid of new Set(shown.map((track) => track.pid))) {
            const tracks = all.filter((track) => track.pid === pid);
            const process = tracks[0].process || tracks[0].name;
            const isAlone = tracks.length === 1;
            if (!isAlone) this.addLane(process, `process ${pid}`, tracks, "process");
            for (const track of shown.filter((each) => each.pid === pid))
                this.addLane(
                    isAlone ? process : track.name,
                    `${track.tid}`,
                    [track],
                    isAlone ? "" : "member",
                );
        }
        if (shown.length === all.length) return;
        const more = () => {
            this.shownTracks *= 4;
            this.listTracks();
            address.draw();
        };
        this.list.append(
            button(`Show more (the busiest ${shown.length} of ${all.length})`, more, {
                className: "more",
            }),
        );
    }

    /**
     * @param {string} name
     * @param {string} id
     * @param {Track[]} tracks
     * @param {"" | "process" | "member"} role
     */
    addLane(name, id, tracks, role) {
        const flip = () => {
            const chosen = new Set(this.explorer.filter().tracks);
            const were = tracks.every(({ index }) => chosen.has(index));
            for (const { index } of tracks) chosen[were ? "delete" : "add"](index);
            address.set({ threads: [...chosen].join(".") });
        };
        const toggle = button(name, flip, { title: `${name} (${id})` });
        toggle.append(dim(` ${id}`));
        const figure = element("span", { className: "figure" });
        const canvas = role === "process" || !this.hasTimes ? undefined : element("canvas");
        canvas?.addEventListener("pointermove", (event) => this.describe(event, tracks[0]));
        this.lanes.push({ tracks, toggle, canvas, figure });
        const label = element("span", { className: "label" }, toggle, figure);
        this.list.append(element("div", { className: `lane ${role}` }, label, canvas ?? ""));
    }

    /** @param {PointerEvent} event */
    timeAt({ clientX }) {
        const { from, to } = this.window();
        const x = clientX - this.axis.getBoundingClientRect().left;
        return from + (to - from) * Math.min(1, Math.max(0, x / this.width()));
    }

    /** @param {HTMLElement} body */
    listen(body) {
        const { explorer } = this;
        const dragged = (/** @type {PointerEvent} */ event) => {
            const ends = [this.anchor ?? 0, this.timeAt(event)];
            return { from: Math.min(...ends), to: Math.max(...ends) };
        };
        // A filter shortens the lists above, and the timeline must not move under the pointer.
        this.view.addEventListener("pointerenter", () => {
            for (
                let above = this.view.previousElementSibling;
                above instanceof HTMLElement;
                above = above.previousElementSibling
            )
                above.style.minHeight = `${above.getBoundingClientRect().height}px`;
        });
        body.addEventListener("pointerdown", (event) => {
            if (event.button || !(event.target instanceof HTMLCanvasElement)) return;
            this.anchor = this.timeAt(event);
            body.setPointerCapture(event.pointerId);
            tooltip.hide();
        });
        body.addEventListener("pointermove", (event) => {
            if (this.anchor !== null) this.showRange(dragged(event));
        });
        body.addEventListener("pointerup", (event) => {
            if (this.anchor === null) return;
            const range = dragged(event);
            const { from, to } = this.window();
            this.anchor = null;
            if (((range.to - range.from) / (to - from)) * this.width() >= LEAST_DRAG_PIXELS)
                explorer.chooseRange(range);
            else if (!address.get("magnify")) address.set({ from: "", to: "" });
            this.showChoice();
        });
        body.addEventListener("pointercancel", () => {
            this.anchor = null;
            this.showChoice();
        });
        body.addEventListener("pointerout", () => tooltip.hide());
        this.overview.addEventListener("keydown", (event) => this.press(event));
        for (const end of this.ends)
            end.addEventListener("change", () => {
                const [from, to] = this.ends.map((input) => input.valueAsNumber);
                const { extent } = this.recording;
                explorer.chooseRange({
                    from: from || extent.from,
                    to: to > (from || 0) ? to : extent.to,
                });
            });
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        if (event.key === "Delete") return address.set({ from: "", to: "", magnify: "" });
        const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        const { extent } = this.recording;
        const { range } = this.explorer.filter();
        const step = (this.window().to - this.window().from) / 20;
        let { from, to } = range ?? { from: extent.from, to: extent.from + 2 * step };
        if (range) {
            const least = event.shiftKey ? (from - to) / 2 : extent.from - from;
            const shift = Math.max(least, Math.min(direction * step, extent.to - to));
            to += shift;
            from += event.shiftKey ? 0 : shift;
        }
        this.explorer.chooseRange({ from, to }, Boolean(range));
    }

    /**
     * What a thread was doing under the pointer.
     * @param {PointerEvent} event
     * @param {Track} track
     */
    describe(event, track) {
        const { recording } = this;
        const time = this.timeAt(event);
        const reach = (this.window().to - this.window().from) / this.width() / 2;
        const times = recording.timesOf(track, { from: time - reach, to: time + reach });
        const state = STATES.reduce((most, each) => (times[each] > times[most] ? each : most));
        const isWaiting = times[state] > 0 && state !== "running";
        const series = recording.series.find(({ about }) => about.is_wait === isWaiting);
        const names = [];
        if (series) {
            const tick = series.about.tick_seconds;
            const margin = Math.max(reach, isWaiting ? 0 : 1e-3);
            const row = series.tick.findIndex(
                (start, i) =>
                    series.track[i] === track.index &&
                    !series.isRepeat[i] &&
                    start * tick <= time + margin &&
                    (start + series.ticks[i]) * tick >= time - margin,
            );
            const leaf = series.node[row] ?? 0;
            for (const node of new Set([recording.ownCalls().own[leaf], leaf]))
                if (node)
                    names.push(shortName(recording.functions[recording.functionAt[node]].name, 60));
        }
        const title = `${track.name} at ${formatAmount(time)}${times[state] ? `: ${state}` : ""}`;
        tooltip.show(
            event.clientX,
            event.clientY,
            element("b", {}, title),
            element("code", {}, names.join(" → ")),
        );
    }

    /**
     * Adds the event's samples to the histogram that `histogramOf` gives for their track.
     * @param {(track: number) => Histogram | undefined} histogramOf
     */
    addSamples(histogramOf) {
        const { functions, functionAt } = this.recording;
        const period = 1 / (this.explorer.data.report?.frequency ?? Infinity);
        for (const { node, track, tick, ticks, weight, about } of this.explorer.event()?.parts ??
            [])
            for (let i = 0; i < node.length; i++) {
                if (!node[i]) continue;
                const layer = STACKED_KINDS.indexOf(functions[functionAt[node[i]]].kind);
                const length = Math.max(
                    ticks[i] * about.tick_seconds,
                    about.is_wait ? 0 : 4 * period,
                );
                const middle = (tick[i] + ticks[i] / 2) * about.tick_seconds;
                histogramOf(track[i])?.add(
                    layer,
                    middle - length / 2,
                    length,
                    weight[i] * about.scale,
                );
            }
    }

    paintOverview() {
        if (!this.hasTimes) return;
        const { from, to } = this.window();
        const { tracks } = this.explorer.filter();
        const event = this.explorer.event();
        const histogram = new Histogram(
            event ? STACKED_KINDS : STATES,
            this.window(),
            this.width(),
        );
        if (event)
            this.addSamples((track) => (!tracks || tracks.has(track) ? histogram : undefined));
        else
            for (const track of this.recording.tracks)
                if (tracks?.has(track.index) ?? track.isShown) this.addSpans(histogram, track, 1);
        histogram.paint(this.overview, OVERVIEW_PIXELS);
        this.shading.style.width = `${this.width()}px`;
        this.overviewTitle.textContent = event?.unit ?? "CPU time";

        const rough = ((to - from) * 90) / this.width();
        const decade = 10 ** Math.floor(Math.log10(rough));
        const step = decade * ([1, 2, 5].find((size) => size * decade >= rough) ?? 10);
        this.axis.replaceChildren();
        for (let n = Math.ceil(from / step); n * step < to - rough * 0.6; n++) {
            const [scale, unit] = to < 1 ? [1e3, "ms"] : [1, "s"];
            const mark = element(
                "span",
                {},
                `${Number((n * step * scale).toPrecision(9))} ${unit}`,
            );
            mark.style.left = `${(100 * (n * step - from)) / (to - from)}%`;
            this.axis.append(mark);
        }
    }

    /**
     * @param {Histogram} histogram
     * @param {Track} track
     */
    addSpans(histogram, track, states = STATES.length) {
        const { spans } = this.recording;
        for (let i = track.firstSpan; i < track.spanEnd; i++)
            for (let layer = 0; layer < states; layer++)
                histogram.add(layer, spans.start[i], spans.length[i], spans[STATES[layer]][i]);
    }

    /** A thread whose states are unknown shows its samples. */
    paintTracks() {
        /** @type {Map<number, Histogram>} */
        const sampled = new Map();
        const paints = [];
        for (const { canvas, tracks } of this.lanes) {
            if (!canvas) continue;
            const [track] = tracks;
            const hasStates = track.firstSpan < track.spanEnd;
            const histogram = new Histogram(
                hasStates ? STATES : STACKED_KINDS,
                this.window(),
                this.width(),
            );
            if (hasStates) this.addSpans(histogram, track);
            else sampled.set(track.index, histogram);
            const isTime = hasStates || this.explorer.event()?.parts[0].about.is_time;
            paints.push(() =>
                histogram.paint(
                    canvas,
                    TRACK_PIXELS,
                    isTime ? histogram.secondsPerColumn : undefined,
                ),
            );
        }
        if (sampled.size) this.addSamples((track) => sampled.get(track));
        for (const paint of paints) paint();
    }

    /** @param {TimeRange | null} range */
    showRange(range) {
        const { from, to } = this.window();
        this.shade.hidden = !range;
        if (!range) return;
        this.shade.style.left = `${(100 * (range.from - from)) / (to - from)}%`;
        this.shade.style.width = `${(100 * (range.to - range.from)) / (to - from)}%`;
    }

    showChoice() {
        const { range, tracks: chosen } = this.explorer.filter();
        const isMagnified = Boolean(range && address.get("magnify"));
        this.showRange(isMagnified ? null : range);
        this.magnify.disabled = !range;
        this.magnify.ariaPressed = `${isMagnified}`;
        const { from, to } = range ?? this.recording.extent;
        [from, to].forEach((end, index) => {
            this.ends[index].value = `${Number(end.toFixed(range ? 6 : 3))}`;
        });
        const activity = this.activity(range);
        const isTime =
            this.recording.spans.start.length > 0 || this.explorer.event()?.parts[0].about.is_time;
        for (const { tracks, toggle, figure, canvas } of this.lanes) {
            const isChosen = tracks.every(({ index }) => chosen?.has(index));
            toggle.ariaPressed = `${isChosen}`;
            canvas?.classList.toggle("unchosen", Boolean(chosen) && !isChosen);
            const amount = tracks.reduce((sum, { index }) => sum + activity[index], 0);
            figure.textContent = formatAmount(amount, isTime);
        }
    }
}

/** @param {Explorer} explorer */
function timelineSection(explorer) {
    const { tracks, extent } = explorer.recording;
    const hasChoice = extent.to > extent.from || tracks.length > 1 || explorer.events.length > 1;
    return hasChoice ? new Timeline(explorer).view : "";
}
