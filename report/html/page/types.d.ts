// The data that html.c puts in the page. Reports are described in docs/reports.md.

type FrameKind = "own" | "library" | "kernel" | "missing";

/** One run's call tree. */
interface StacksData {
    /** Name, module and kind. */
    frames: [string, string, FrameKind][];
    /** Parent, frame and self weight of each node from 1 on; 0 is the root, and parents come first. */
    nodes: number[];
    whole: number;
    weight_per_sample: number;
    /** From a weight to seconds, or to the event's count. */
    scale: number;
    is_time: boolean;
}

interface FunctionRow {
    name: string;
    signature: string;
    module: string;
    file: string | null;
    line: number | null;
    self_pct: number;
    total_pct: number;
    self_seconds: number | null;
    total_seconds: number | null;
}

interface Finding {
    kind: string;
    function: string;
    file: string | null;
    line: number | null;
    pct: number;
    evidence: string;
    fix: string;
}

interface TopdownMetric {
    name: string;
    level: number;
    value: number | null;
    unit: string;
    reason?: string;
    over_threshold?: boolean;
}

interface Topdown {
    pmu?: string;
    model_title?: string;
    estimate?: string;
    metrics?: TopdownMetric[];
    other_cores?: Topdown[];
}

interface ThreadRow {
    name: string | null;
    tid: number;
    process: string | null;
    run_seconds: number;
    preempted_seconds: number | null;
    blocked_seconds: number | null;
    cpu_pct: number;
    times_scheduled: number;
    longest_slice_seconds: number | null;
}

interface Utilisation {
    window_seconds: number;
    thread_count: number;
    findings: { text: string }[];
    threads: ThreadRow[];
}

interface Stretch {
    from_seconds: number;
    to_seconds: number;
}

interface Wait {
    function: string | null;
    file: string | null;
    line: number | null;
    kind: string;
    object: string | null;
    holder: string | null;
    holder_was?: { kind: string | null };
    seconds: number;
    threads: number;
    idle: boolean;
}

interface RunReport {
    run_id: string;
    command: string;
    labels: Record<string, string>;
    exit_status: number | null;
    signal: string | null;
    event: string | null;
    samples: number;
    cpu_seconds: number | null;
    wall_seconds: number | null;
    quality: Record<string, number> | null;
    warnings: string[];
    stretch?: Stretch;
    selection?: { thread: string | null; process: string | null };
    function?: { name: string };
    functions: FunctionRow[];
    findings?: Finding[];
    attribution?: string;
    limited_by?: string;
    waiting?: { verdict: string | null };
    waits?: Wait[];
    topdown?: Topdown | null;
    utilisation?: Utilisation;
}

interface Change {
    a: number | null;
    b: number | null;
    delta: number | null;
    delta_low: number | null;
    delta_high: number | null;
    delta_pct: number | null;
}

interface Comparison {
    verdict: string;
    a: { run_id: string; command: string };
    b: { run_id: string; command: string; stretch?: Stretch };
    unit: string;
    intervals_cover: string;
    total: Change;
    functions: (Change & { name: string; module: string })[];
    warnings: string[];
}

interface PageData {
    report?: RunReport;
    comparison?: Comparison;
    stacks: StacksData[];
}
