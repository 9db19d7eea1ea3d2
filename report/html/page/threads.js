// The tables of threads and of processes.
/* exported threadsSection, processesSection */
"use strict";

/**
 * @param {RunReport} report
 * @param {Explorer} explorer
 */
function threadsSection({ utilisation }, explorer) {
    if (!utilisation?.threads.length) return "";
    const { recording } = explorer;
    /** @type {Table<ThreadRow>} */
    const table = new Table("threads-order", "-Running", 10);
    const time = (/** @type {number | null | undefined} */ seconds) => formatAmount(seconds);
    const reported = new Map(utilisation.threads.map((row) => [row.tid, row]));

    /** @returns {ThreadRow[]} */
    function rowsInView() {
        const { range, tracks } = explorer.filter();
        return recording.tracks.flatMap((track) => {
            if (!(tracks?.has(track.index) ?? track.isShown)) return [];
            const whole = range ? undefined : reported.get(track.tid);
            if (track.firstSpan === track.spanEnd) return whole ?? [];
            const { running, runnable, blocked } = recording.timesOf(
                track,
                range ?? recording.extent,
            );
            if (!(running + runnable + blocked)) return [];
            const times = {
                run_seconds: running,
                preempted_seconds: runnable,
                blocked_seconds: blocked,
            };
            return { ...whole, ...track, ...times };
        });
    }

    address.follow(
        () => [explorer.filter()],
        () => {
            const { range } = explorer.filter();
            const seconds = range ? range.to - range.from : utilisation.window_seconds;
            /** @type {Column<ThreadRow>[]} */
            const slices = [
                figureColumn(
                    "Scheduled",
                    (row) => row.times_scheduled,
                    (count) => formatFigure(count, 0),
                ),
                figureColumn("Longest slice", (row) => row.longest_slice_seconds, time),
            ];
            table.fill(rowsInView(), [
                textColumn("Thread", (row) => row.name ?? "", undefined, "name"),
                figureColumn("Id", (row) => row.tid, String),
                textColumn("Process", (row) => row.process ?? ""),
                figureColumn("CPU", (row) => (100 * row.run_seconds) / seconds, formatPct),
                figureColumn("Running", (row) => row.run_seconds, time),
                figureColumn("Runnable", (row) => row.preempted_seconds, time),
                figureColumn("Blocked", (row) => row.blocked_seconds, time),
                ...(range ? [] : slices),
            ]);
        },
    );
    const remarks = utilisation.findings.filter(
        ({ text }) => text !== explorer.data.report?.waiting?.verdict,
    );
    return section(
        "threads",
        ["Threads", dim(`${utilisation.thread_count}`)],
        bullets(remarks.map(({ text }) => text)),
        table.view,
    );
}

/** @param {RunReport} report */
function processesSection({ processes, process_count, process_names }) {
    if (!processes || processes.length < 2) return "";
    const time = (/** @type {number | null | undefined} */ seconds) => formatAmount(seconds);
    const command = (/** @type {ProcessRow} */ { command, name }) =>
        command && command.length > 100
            ? element(
                  "details",
                  {},
                  element("summary", {}, `${name} … ${command.slice(-80)}`),
                  command,
              )
            : (command ?? name);
    const table = tableOf(
        "processes",
        processes,
        [
            figureColumn("CPU time", (row) => row.cpu_seconds, time),
            figureColumn("Id", (row) => row.pid, String),
            figureColumn(
                "Parent",
                (row) => row.parent,
                (pid) => formatFigure(pid, 0),
            ),
            figureColumn("Start", (row) => row.start_seconds, time),
            figureColumn("End", (row) => row.end_seconds, time),
            textColumn("Command", (row) => row.command ?? row.name, command, "name"),
        ],
        10,
    );
    const totals = (process_names ?? [])
        .slice(0, 8)
        .map(
            ({ name, count, cpu_seconds }) =>
                `${name} ${time(cpu_seconds)}${count > 1 ? ` in ${count}` : ""}`,
        );
    return section(
        "processes",
        ["Processes", dim(`${process_count}, over the whole run`)],
        facts(...totals),
        table,
    );
}
