// An event is a line, in which the process and the flags are optional:
//
//     render-41 (   40) [000] d..2 100.300000: sched_switch: prev_comm=render prev_pid=41 ...
#include "sampler/import/ftrace_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <sched.h>

#include "base/text.h"
#include "sampler/import/perfetto/replay.h"
#include "sampler/import/text_lines.h"

enum {
    STATE_SLEEPING = 1,
    STATE_DEAD = 0x10,
    BANNER_WITHIN_BYTES = 256,
    ZLIB_FIRST_BYTE = 0x78,
};

struct line {
    char *event, *fields;
    uint64_t tid, pid, cpu; // `pid` is 0 if unknown
    int64_t time_ns;        // -1 if the clock does not count seconds
};

struct reader {
    struct hp_text_lines lines;
    struct hp_utilisation *utilisation;
    struct hp_scan scan;
    struct hp_map told; // by tid: its pid plus one, once that is on the timeline
    bool starts_cpu;    // the next event is the first that a CPU's ring has kept
};

// Reads `task-tid (pid) `, which ends at `bracket`.
static bool parse_task(const char *text, const char *bracket, struct line *line)
{
    const char *at = bracket;
    while (at > text && isblank((unsigned char)at[-1]))
        at--;
    line->pid = 0;
    if (at > text && at[-1] == ')') {
        while (at > text && *--at != '(')
            continue;
        hp_scan_number(hp_scan_blanks(at + 1), &line->pid);
        while (at > text && isblank((unsigned char)at[-1]))
            at--;
    }
    while (at > text && isdigit((unsigned char)at[-1]))
        at--;
    return at > text && at[-1] == '-' && hp_scan_number(at, &line->tid) && line->tid <= INT32_MAX &&
           line->pid <= INT32_MAX;
}

// Reads ` flags time:`, and returns what follows.
static char *parse_time(char *at, struct line *line)
{
    for (int word = 0; word < 2; word++, at += strcspn(at, " \t")) {
        at = hp_scan_blanks(at);
        uint64_t ticks;
        char *end = hp_scan_seconds(at, &line->time_ns);
        if (!end && (end = hp_scan_number(at, &ticks)))
            line->time_ns = -1;
        if (end && *end == ':')
            return end + 1;
    }
    return NULL;
}

static bool parse_line(char *text, struct line *line)
{
    const char *limit = text + strnlen(text, BANNER_WITHIN_BYTES);
    for (char *at = text, *end; (at = memchr(at, '[', limit - at)); at++) {
        if (!(end = hp_scan_number(at + 1, &line->cpu)) || *end != ']' ||
            !parse_task(text, at, line) || !(end = parse_time(end + 1, line)))
            continue;
        line->event = hp_scan_blanks(end);
        end = line->event + strcspn(line->event, ": \t");
        line->fields = *end ? hp_scan_blanks(end + 1) : end;
        *end = '\0';
        return true;
    }
    return false;
}

static bool is_event(char *text)
{
    return parse_line(text, &(struct line){0});
}

// Where atrace's own lines end, or 0.
static size_t banner_bytes(struct hp_cursor head)
{
    static const char banner[] = "TRACE:\n";
    const uint8_t *found = head.left ? memmem(head.next, HP_MIN(head.left, BANNER_WITHIN_BYTES),
                                              banner, strlen(banner))
                                     : NULL;
    return found && !memchr(head.next, 0, found - head.next) && head.next[0] != '\n'
               ? found - head.next + strlen(banner)
               : 0;
}

bool hp_ftrace_text_recognises(struct hp_cursor head)
{
    static const char title[] = "# tracer:";
    struct hp_line_tally tally = hp_text_lines_try(head, is_event);
    return (tally.fitting && 10 * tally.fitting >= tally.all) || banner_bytes(head) ||
           (head.left >= strlen(title) && memcmp(head.next, title, strlen(title)) == 0);
}

// The value after `key`, which has its space and its equals sign. Names come before the numbers
// that are looked for, and may hold anything, so it is the last such.
static char *value_of(char *fields, const char *key)
{
    char *found = NULL;
    for (char *at = fields; (at = strstr(at, key)); at++)
        found = at + strlen(key);
    return found;
}

// Reads `NAME<tid_key>TID`, and returns what follows.
static char *read_task(struct reader *reader, char *text, const char *tid_key, uint32_t *name,
                       uint32_t *tid)
{
    uint64_t number;
    char *digits = text ? value_of(text, tid_key) : NULL,
         *end = digits ? hp_scan_number(digits, &number) : NULL;
    if (!end || number > INT32_MAX)
        return NULL;
    *name = hp_scan_name(&reader->scan, (uint8_t *)text, digits - strlen(tid_key) - text);
    *tid = number;
    return end;
}

static char *after(char *text, const char *prefix)
{
    return hp_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

// The kernel prints `prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2
// next_prio=120`, and trace-cmd `a:1 [120] S ==> b:2 [120]`.
static bool read_switch(struct reader *reader, char *fields, struct hp_trace_event *event)
{
    static const char arrow[] = " ==> ";
    char *previous = after(fields, "prev_comm="), *next = value_of(fields, arrow);
    if (!next)
        return false;
    *(next - strlen(arrow)) = '\0';
    char *state = value_of(fields, previous ? " prev_state=" : "] "),
         *end = previous ? read_task(reader, after(next, "next_comm="), " next_pid=", &event->name,
                                     &event->id)
                         : read_task(reader, next, ":", &event->name, &event->id);
    if (!state || !end || !*end)
        return false;
    event->kind = HP_TRACE_SWITCH;
    uint64_t number;
    event->state = hp_scan_number(state, &number) ? number
                   : *state == 'R'                ? 0
                   : strpbrk(state, "XZx")        ? STATE_DEAD
                                                  : STATE_SLEEPING;
    return read_task(reader, previous ? previous : fields, previous ? " prev_pid=" : ":",
                     &event->other_name, &event->other);
}

static bool read_number(char *text, uint32_t *out)
{
    uint64_t number = 0;
    bool is_read = text && hp_scan_number(text, &number) && number <= UINT32_MAX;
    *out = is_read ? number : *out;
    return is_read;
}

static bool read_new_task(struct reader *reader, const struct line *line,
                          struct hp_trace_event *event)
{
    char *name = strstr(line->fields, " comm="), *flags = value_of(line->fields, " clone_flags=");
    char *name_end = flags ? flags - strlen(" clone_flags=") : NULL;
    if (!name || !flags || name_end <= name ||
        !read_number(after(line->fields, "pid="), &event->id))
        return false;
    name += strlen(" comm=");
    event->name = hp_scan_name(&reader->scan, (uint8_t *)name, name_end - name);
    event->other = line->tid;
    if (event->id)
        event->kind =
            strtoull(flags, NULL, 16) & CLONE_THREAD ? HP_TRACE_NEW_THREAD : HP_TRACE_NEW_PROCESS;
    return true;
}

static bool read_rename(struct reader *reader, const struct line *line,
                        struct hp_trace_event *event)
{
    char *name = value_of(line->fields, " newcomm="), *end = name ? strstr(name, " oom_") : NULL;
    if (!end)
        return false;
    event->kind = HP_TRACE_RENAME;
    event->id = line->tid;
    read_number(after(line->fields, "pid="), &event->id);
    event->name = hp_scan_name(&reader->scan, (uint8_t *)name, end - name);
    return true;
}

// Returns false if the event is malformed.
static bool read_fields(struct reader *reader, const struct line *line,
                        struct hp_trace_event *event)
{
    bool ends = hp_equal(line->event, "sched_process_free");
    if (hp_equal(line->event, "sched_switch"))
        return read_switch(reader, line->fields, event);
    if (hp_equal(line->event, "task_newtask"))
        return read_new_task(reader, line, event);
    if (hp_equal(line->event, "task_rename"))
        return read_rename(reader, line, event);
    if (hp_equal(line->event, "cpu_frequency")) {
        event->kind = HP_TRACE_FREQUENCY;
        return read_number(after(line->fields, "state="), &event->state) &&
               read_number(value_of(line->fields, " cpu_id="), &event->id);
    }
    if ((ends || hp_equal(line->event, "sched_waking")) &&
        read_task(reader, after(line->fields, "comm="), " pid=", &event->name, &event->id))
        event->kind = ends ? HP_TRACE_END : HP_TRACE_WAKING;
    else if (hp_equal(line->event, "tracing_mark_write"))
        hp_scan_marker(hp_cursor_over(line->fields, strlen(line->fields)), line->tid, event);
    return true;
}

static void tell_process(struct reader *reader, const struct line *line)
{
    if (!line->pid || !line->tid || hp_map_get(&reader->told, line->tid, 0) == line->pid + 1)
        return;
    hp_map_put(&reader->told, line->tid, 0, line->pid + 1);
    hp_scan_add(&reader->scan, &(struct hp_trace_event){line->time_ns,
                                                        HP_NOT_FTRACE,
                                                        HP_TRACE_THREAD_SEEN,
                                                        {{.id = line->tid, .other = line->pid}}});
}

static struct hp_error *read_event(struct reader *reader, const struct line *line)
{
    struct hp_scan *scan = &reader->scan;
    if (line->time_ns < 0 || line->time_ns >= HP_LATEST_TIME_NS)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "the time in line %" PRIu64 " is not in seconds",
                                             reader->lines.number),
                             "record with the ftrace clock `boot`, `mono` or `global`");
    if (line->cpu >= HP_MOST_TRACE_CPUS)
        return hp_error_create(HP_ERROR_CORRUPT, "line %" PRIu64 " has a CPU past the limit of %d",
                               reader->lines.number, HP_MOST_TRACE_CPUS);
    struct hp_trace_event event = {.time_ns = line->time_ns, .source = line->cpu + 1};
    if (!read_fields(reader, line, &event)) {
        hp_text_lines_pass(&reader->lines);
        return NULL;
    }
    scan->cpu_seen[line->cpu] = true;
    if (reader->starts_cpu)
        scan->all_cpus_recorded_ns = line->time_ns;
    reader->starts_cpu = false;
    tell_process(reader, line);
    hp_scan_add(scan, &event);
    if (event.kind == HP_TRACE_END)
        hp_map_put(&reader->told, event.id, 0, 1);
    return NULL;
}

// What the tools print between events. Returns false for anything else.
static bool read_remark(struct reader *reader, char *text)
{
    static const char *const idle[] = {
        "#", "TRACE:", "capturing trace", "cpus=", "version = ", "CPU ", "=> "};
    reader->starts_cpu |= hp_starts_with(text, "#####") && strstr(text, "buffer started");
    if (hp_starts_with(text, "CPU:")) { // CPU:0 [LOST 12 EVENTS], or [12 EVENTS DROPPED]
        uint32_t lost = 1;
        char *bracket = strchr(text, '[');
        read_number(bracket ? strpbrk(bracket, "0123456789") : NULL, &lost);
        reader->scan.lost_at_end += lost;
        return true;
    }
    for (size_t i = 0; i < HP_COUNT(idle); i++)
        if (hp_starts_with(text, idle[i]))
            return true;
    return false;
}

// `atrace -z` compresses what follows its banner.
static struct hp_error *pass_banner(struct hp_infile *input)
{
    struct hp_cursor head;
    HP_TRY(hp_infile_peek(input, BANNER_WITHIN_BYTES + 2, &head));
    size_t size = banner_bytes(head);
    hp_take(&head, size);
    unsigned first = hp_take_u8(&head), second = hp_take_u8(&head);
    if (!size || first != ZLIB_FIRST_BYTE || (first << 8 | second) % 31 || second == ' ')
        return NULL;
    hp_infile_skip(input, size);
    return hp_infile_unpack_as(input, HP_DEFLATE);
}

static void reader_deinit(struct reader *reader)
{
    hp_text_lines_deinit(&reader->lines);
    hp_scan_deinit(&reader->scan);
    hp_utilisation_destroy(reader->utilisation);
    hp_map_deinit(&reader->told);
}

struct hp_error *hp_ftrace_text_read(struct hp_infile *input, hp_notes *notes,
                                     struct hp_utilisation **out)
{
    struct hp_utilisation *utilisation = HP_NEW(struct hp_utilisation);
    HP_SCOPED(reader_deinit)
    struct reader reader = {
        .lines.input = input, .utilisation = utilisation, .scan = hp_scan_of(utilisation)};
    reader.scan.lacks_process_names = true;
    HP_TRY(pass_banner(input));
    for (struct line line;;) {
        HP_TRY(hp_text_lines_next(&reader.lines));
        if (!reader.lines.text)
            break;
        if (parse_line(reader.lines.text, &line))
            HP_TRY(read_event(&reader, &line));
        else if (!read_remark(&reader, reader.lines.text))
            hp_text_lines_pass(&reader.lines);
    }
    HP_TRY(hp_replay(&reader.scan, utilisation));
    hp_replay_warn(utilisation, "record it with the event sched/sched_switch, or atrace's `sched`",
                   "raise ftrace's buffer_size_kb, or use `atrace -b KB`", notes);
    hp_text_lines_warn(&reader.lines, notes);
    *out = HP_MOVE(reader.utilisation);
    return NULL;
}
