// Which frames of two runs' graph changed by more than noise.
/* exported Changes */
"use strict";

// A change within this many standard errors of the sampling is noise.
const NOISE_ERRORS = 3;

class Changes {
    /**
     * @param {Recording} recording
     * @param {Comparison} comparison
     */
    constructor(recording, comparison) {
        this.comparison = comparison;
        const [a, b] = recording.series.map(
            (series) => new Costs(recording, [series], { range: null, tracks: null }),
        );
        this.a = a;
        this.b = b;
        /** The larger of the two for each stack: room for what went and for what came. */
        this.both = withTotals(
            recording,
            a.self.map((amount, node) => Math.max(amount, b.self[node])),
        );

        const [bySelf, byOwn] = [comparison.functions, comparison.own_code ?? []].map(
            (rows) => new Set(rows.map((row) => recording.find(row)?.index)),
        );
        const { own } = recording.ownCalls();
        const { functionAt } = recording;
        /** The change in the functions that the answer, which knows the repeats, calls changed. */
        this.confirmed = withTotals(
            recording,
            a.self.map((amount, node) =>
                bySelf.has(functionAt[node]) || byOwn.has(functionAt[own[node]])
                    ? b.self[node] - amount
                    : 0,
            ),
        );
    }

    /**
     * A frame has changed if that is beyond the sampling error, and the answer bears it out: by
     * the functions under it, or by the total's interval.
     * @param {Box} box
     * @returns {Omit<Look, "label">}
     */
    lookOf({ graph, frame }) {
        const [a, b] = [graph.sum(frame, this.a), graph.sum(frame, this.b)];
        const [stepA, stepB] = [this.a, this.b].map(
            (costs) => costs.total[0] / (costs.samples || 1),
        );
        const { total, verdict } = this.comparison;
        const margin = (total.delta_high ?? Infinity) - (total.delta ?? 0);
        const isLikeTotal =
            total.direction === (b > a ? "regressed" : "improved") && Math.abs(b - a) > margin;
        const isClear =
            verdict !== "broken" &&
            Math.abs(b - a) > NOISE_ERRORS * Math.sqrt(a * stepA + b * stepB) &&
            (isLikeTotal ||
                (frame.index !== ALL && graph.sum(frame, this.confirmed) / (b - a) >= 0.5));
        if (!isClear) return { colour: "same", strength: 1 };
        const isLarge = Math.abs(b - a) >= Math.max(a, b) / 3;
        return {
            colour: `${b > a ? "slower" : "faster"}${isLarge ? "" : "-slightly"}`,
            strength: 1,
        };
    }
}
