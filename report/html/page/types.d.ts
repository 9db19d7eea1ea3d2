// The data that pages.c puts in the page. The answers in it are described in docs/.

type FrameKind = "own" | "library" | "kernel" | "wait" | "missing";

interface SeriesData {
    event: string;
    is_time: boolean;
    is_wait?: boolean;
    /** From a weight to seconds, or to the event's count. */
    scale: number;
    /** All the weight, sampled or not. */
    whole: number;
    /** Whether what was not sampled can be drawn, since no threads or stacks were chosen. */
    shows_missed: boolean;
    tick_seconds: number;
}

interface Place {
    file: string | null;
    line: number | null;
}

/** Percentages by top-down node. */
type Slots = Record<string, number | null>;

interface FunctionRow extends Place {
    name: string;
    signature: string;
    module: string;
    self_pct: number;
    topdown?: Slots | null;
    topdown_margin?: Slots | null;
    topdown_unreliable?: string[];
}

interface Finding extends Place {
    kind: string;
    function: string;
    evidence: string;
    fix: string;
}

interface Wait extends Place {
    function: string | null;
    kind: string;
    object: string | null;
    holder: string | null;
    holder_was?: { kind: string | null };
    callers: string[];
    seconds: number;
    threads: number;
    idle: boolean;
}

interface MemoryRow extends Place {
    name: string;
    address: string;
    served_by?: string;
    [rate: string]: unknown;
}

interface Topdown {
    model_title?: string;
    estimate?: string;
    counted_pct?: number | null;
    user_only?: boolean;
    metrics?: { name: string; level: number; value: number | null }[];
    other_cores?: Topdown[];
}

interface TreeNode {
    name: string;
    path: string;
    level: number;
    value: number | null;
    unit: string;
    reason: string | null;
    of_slots: boolean;
    useful: boolean;
    critical: boolean;
    over_threshold: boolean;
    unreliable: boolean;
    meaning: string | null;
    hints: string[];
}

/** The top-down values of one kind of core. */
interface Tree {
    pmu: string;
    title: string;
    nodes: TreeNode[];
    others: TreeNode[];
}

interface TopdownChange {
    metric_name: string;
    core?: string;
    value_a: number | null;
    delta: number | null;
    direction: string | null;
}

interface ThreadRow {
    name: string | null;
    tid: number;
    process: string | null;
    run_seconds: number;
    preempted_seconds: number | null;
    blocked_seconds: number | null;
    times_scheduled?: number;
    longest_slice_seconds?: number | null;
}

interface ProcessRow {
    pid: number;
    parent: number | null;
    name: string;
    command: string | null;
    cpu_seconds: number | null;
    start_seconds: number | null;
    end_seconds: number | null;
}

interface Stretch {
    from_seconds: number;
    to_seconds: number;
}

interface Benchmark {
    name: string;
    status: string;
    reason: string | null;
    median_ns: number | null;
    ci_low_ns?: number | null;
    ci_high_ns?: number | null;
    cpu_ns?: number;
    outliers?: number;
    batches?: number;
    page_faults?: number | null;
    context_switches?: number | null;
    items_per_second?: number | null;
    bytes_per_second?: number | null;
    optimised_away?: boolean;
    counters?: Record<
        "cycles" | "instructions" | "ipc" | "branch_misses" | "cache_misses",
        number | null
    > | null;
    topdown?: Topdown | null;
    profile?: { functions: FunctionRow[] };
}

interface BenchChange {
    name: string;
    verdict: string;
    direction: string | null;
    old_ns: number | null;
    new_ns: number | null;
    ratio: number | null;
    ratio_low: number | null;
    ratio_high: number | null;
    by_mean: boolean;
    reason?: string;
}

interface RunReport {
    diagnosis: string | null;
    labels: Record<string, string>;
    ending: string;
    event: string | null;
    frequency: number | null;
    samples: number;
    cpu_seconds: number | null;
    wall_seconds: number | null;
    warnings: string[];
    stretch?: Stretch;
    selection?: { thread: string | null; process: string | null };
    function?: FunctionRow;
    repeats?: { count: number; cpu_seconds_stddev: number; wall_seconds_stddev: number };
    functions: FunctionRow[];
    findings?: Finding[];
    attribution?: string;
    waiting?: { verdict: string | null; wait_count: number };
    waits?: Wait[];
    memory?: { filtered: boolean; lines: MemoryRow[] };
    processes?: ProcessRow[];
    process_count?: number;
    process_names?: { name: string; count: number; cpu_seconds: number | null }[];
    topdown?: Topdown | null;
    benchmarks?: Benchmark[];
    utilisation?: {
        window_seconds: number;
        thread_count: number;
        findings: { text: string }[];
        threads: ThreadRow[];
    };
}

interface Change {
    a: number | null;
    b: number | null;
    delta: number | null;
    delta_low: number | null;
    delta_high: number | null;
    delta_pct: number | null;
    margin_pct: number | null;
    direction: string | null;
}

interface FunctionChange extends Change {
    name: string;
    module: string;
}

interface Comparison {
    verdict: string;
    pairing: string;
    a: { repeats: number };
    b: { repeats: number } & Pick<RunReport, "stretch" | "selection">;
    unit: string;
    intervals_cover: string;
    total: Change;
    wall_seconds: Change;
    peak_bytes: Change;
    own_code?: FunctionChange[];
    functions: FunctionChange[];
    waiting_functions: FunctionChange[];
    warnings: string[];
}

interface RunData {
    run_id: string;
    command: string;
    failed: boolean;
    exit_status: number | null;
    signal: string | null;
    repetitions: { name: string; time_ns: number[] }[];
}

interface PageData {
    /** One, or A and B. */
    runs: RunData[];

    // The answer. Profiled benchmarks have a report too.
    report?: RunReport;
    comparison?: Comparison;
    bench?: {
        benchmarks: Benchmark[];
        baseline?: { benchmarks: Benchmark[] };
        changes?: BenchChange[];
        direction?: string | null;
        wall_seconds: number;
        warnings: string[];
    };
    topdown_comparison?: { changes: TopdownChange[]; warnings: string[] };

    series?: SeriesData[];
    missed_node?: number;
    gaps?: { title: string; pct: number | null }[];
    module?: string | null;
    without_source?: boolean;
    event_was_chosen?: boolean;
    waits_lead?: boolean;
    verdict?: string;
    trees?: Tree[];
    trees_before?: Tree[];
    threshold?: number;
    times?: { cpu_seconds: number | null; wall_seconds: number | null }[];
}
