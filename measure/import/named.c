#include "measure/import/named.h"

#include <math.h>

#include "base/files.h"
#include "base/system_files.h"
#include "base/text.h"
#include "profile/own_code.h"
#include "sampler/import/perf_header.h"
#include "symbolize/demangle.h"

enum {
    MOST_FRAMES = 8192,
    MOST_ROWS = 1 << 25,
};

struct hp_named hp_named_start(const char *source_name)
{
    struct hp_run *run = hp_run_create("import", source_name, hp_basename(source_name));
    run->profile = hp_profile_create();
    run->wall_seconds = run->cpu_seconds = NAN;
    run->unsampled_unknown = run->kernel_unseen_unknown = true;
    return (struct hp_named){.run = run, .profile = run->profile};
}

void hp_named_deinit(struct hp_named *named)
{
    hp_run_destroy(named->run);
    hp_map_deinit(&named->modules);
    hp_map_deinit(&named->chains);
    hp_map_deinit(&named->locations);
    hp_map_deinit(&named->threads);
    hp_map_deinit(&named->events);
}

static const char *intern(struct hp_named *named, const char *text)
{
    return hp_intern(&named->profile->strings, text);
}

uint32_t hp_named_event(struct hp_named *named, const char *name)
{
    name = intern(named, name);
    return HP_FIND_OR_PUSH(&named->events, hp_string_id(name), 0, named->profile->events,
                           {.name = name});
}

uint32_t hp_named_thread(struct hp_named *named, struct hp_thread thread)
{
    thread.name = intern(named, thread.name);
    thread.process_name = thread.process_name ? intern(named, thread.process_name) : thread.name;
    return HP_FIND_OR_PUSH(&named->threads, hp_pair(thread.pid, thread.tid),
                           hp_pair(hp_string_id(thread.name), hp_string_id(thread.process_name)),
                           named->profile->threads, thread);
}

static uint32_t add_module(struct hp_named *named, const char *path, const char *build_id,
                           enum hp_module_kind kind)
{
    path = intern(named, path);
    build_id = intern(named, build_id);
    return HP_FIND_OR_PUSH(
        &named->modules, hp_pair(hp_string_id(path), hp_string_id(build_id)), kind,
        named->profile->modules,
        {.name = intern(named, kind == HP_MODULE_JIT ? "[jit]" : hp_basename(path)),
         .path = path,
         .build_id = build_id,
         .kind = kind,
         .gap = kind == HP_MODULE_JIT ? HP_GAP_NO_JIT_MAP : HP_GAP_STRIPPED});
}

uint32_t hp_named_module_of_kind(struct hp_named *named, enum hp_module_kind kind)
{
    return add_module(named,
                      kind == HP_MODULE_KERNEL ? "[kernel]"
                      : kind == HP_MODULE_JIT  ? "[jit]"
                                               : "[unknown]",
                      NULL, kind);
}

uint32_t hp_named_module(struct hp_named *named, const char *path, const char *build_id)
{
    const char *name = hp_basename(path);
    bool is_kernel = hp_starts_with(name, "[kernel") || hp_starts_with(name, "vmlinux") ||
                     hp_ends_with(name, ".ko") || strstr(name, ".ko.");
    bool is_jit = hp_equal(name, "[jit]") || hp_starts_with(name, "jitted-") ||
                  (hp_starts_with(name, "perf-") && hp_ends_with(name, ".map"));
    return add_module(named, path, build_id,
                      is_kernel                     ? HP_MODULE_KERNEL
                      : is_jit                      ? HP_MODULE_JIT
                      : hp_equal(name, "[unknown]") ? HP_MODULE_UNKNOWN
                      : hp_is_system_library(path)  ? HP_MODULE_LIBRARY
                                                    : HP_MODULE_PROGRAM);
}

bool hp_is_stand_in(const char *name)
{
    if (!name || !*name)
        return true;
    if (hp_starts_with(name, "0x"))
        return !name[2 + strspn(name + 2, "0123456789abcdefABCDEF")];
    return *name == '[' && hp_ends_with(name, "]") && !strchr(name, ' ');
}

static uint32_t add_function(struct hp_named *named, uint32_t module,
                             const struct hp_named_frame *frame)
{
    struct hp_function function = {.name = frame->function,
                                   .signature = frame->signature,
                                   .file = frame->first_file,
                                   .line = frame->first_line,
                                   .module = module,
                                   .unnamed = hp_is_stand_in(frame->function)};
    const char *place = named->profile->modules.items[module].name;
    HP_AUTO_FREE char *stand_in = NULL;
    if (!function.name || !*function.name || hp_equal(function.name, "[unknown]")) {
        stand_in = hp_format(*place == '[' ? "%s" : "[%s]", place);
        function.name = stand_in;
    } else if (*function.name == '_' && !hp_ends_with(function.name, "@plt")) {
        struct hp_demangled demangled = hp_demangle(&named->profile->strings, function.name);
        function.name = demangled.name;
        function.signature = function.signature ? function.signature : demangled.signature;
    }
    uint32_t index = hp_profile_add_function(named->profile, function);
    struct hp_function *added = &named->profile->functions.items[index];
    if (!*added->file && frame->file) // a line in it is the best clue to whose code it is
        added->file = intern(named, frame->file);
    return index;
}

uint32_t hp_named_location(struct hp_named *named, uint32_t module, uint64_t address,
                           const struct hp_named_frame *frames, size_t count)
{
    static const struct hp_named_frame unnamed;
    struct hp_profile *profile = named->profile;
    uint32_t first = profile->frames.count, chain = 0; // a number for each list of frames
    for (size_t i = 0; i < HP_MAX(count, 1); i++) {
        const struct hp_named_frame *frame = count ? &frames[i] : &unnamed;
        const char *file = intern(named, frame->file);
        uint32_t function = add_function(named, module, frame);
        HP_PUSH(profile->frames, {file, frame->line, function});
        uint64_t what = hp_pair(chain, function), where = hp_pair(hp_string_id(file), frame->line);
        if (!(chain = hp_map_get(&named->chains, what, where)))
            hp_map_put(&named->chains, what, where, chain = named->chains.entries.count + 1);
    }
    uint32_t location =
        HP_FIND_OR_PUSH(&named->locations, chain, address, profile->locations,
                        {module, address, first, .frame_count = profile->frames.count - first});
    if (profile->locations.items[location].first_frame != first)
        profile->frames.count = first;
    return location;
}

struct hp_error *hp_named_add(struct hp_named *named, struct hp_named_sample sample)
{
    struct hp_profile *profile = named->profile;
    if (HP_MAX(sample.count, sample.weight) > INT64_MAX - named->total)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "its values add up to more than 2^63");
    if (HP_MAX(profile->stacks.count, profile->samples.count) > MOST_ROWS ||
        profile->events.count > HP_PERF_MOST_EVENTS)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "it has more than %d stacks or %d events",
                               MOST_ROWS, HP_PERF_MOST_EVENTS);
    named->total += HP_MAX(sample.count, sample.weight);

    size_t depth = HP_MIN(sample.locations->count, MOST_FRAMES);
    uint32_t stack = sample.is_truncated || !depth || depth < sample.locations->count
                         ? HP_STACK_TRUNCATED
                         : HP_STACK_COMPLETE;
    if (!depth)
        stack = hp_profile_add_stack(
            profile, stack,
            hp_named_location(named, hp_named_module_of_kind(named, HP_MODULE_UNKNOWN), 0, NULL,
                              0));
    while (depth)
        stack = hp_profile_add_stack(profile, stack, sample.locations->items[--depth]);
    uint32_t row = hp_profile_add_sample(profile, (struct hp_sample){sample.event, sample.thread,
                                                                     stack, .count = sample.count,
                                                                     .weight = sample.weight});

    if (sample.count)
        profile->events.items[sample.event].squared_weights +=
            (double)sample.weight * sample.weight / sample.count;
    named->has_untimed |= !sample.time_ns;
    if (named->has_untimed)
        return NULL;
    named->first_ns = named->first_ns ? named->first_ns : sample.time_ns;
    named->last_ns = HP_MAX(named->last_ns, sample.time_ns);
    hp_moments_add(&profile->moments, HP_MAX(sample.time_ns - named->first_ns, 0), row,
                   sample.count, sample.weight);
    return NULL;
}

const char *hp_busiest_process(const struct hp_profile *profile, size_t event)
{
    HP_AUTO_FREE double *weights = hp_alloc(profile->strings.by_id.count, sizeof(*weights));
    const char *busiest = NULL;
    HP_EACH (sample, profile->samples) {
        const struct hp_thread *thread = &profile->threads.items[sample->thread];
        if (sample->event != event || !thread->pid || !*thread->process_name)
            continue;
        double weight = weights[hp_string_id(thread->process_name)] += sample->weight;
        if (!busiest || weight > weights[hp_string_id(busiest)])
            busiest = thread->process_name;
    }
    return busiest;
}

struct hp_error *hp_named_finish(struct hp_named *named, struct hp_run **out)
{
    struct hp_run *run = named->run;
    struct hp_profile *profile = named->profile;
    if (!profile->events.count)
        return hp_error_create(HP_ERROR_CORRUPT, "it holds no whole sample");
    hp_profile_mark_own(profile);
    if (named->has_untimed)
        hp_moments_deinit(&profile->moments);
    else if (named->first_ns)
        run->wall_seconds = (named->last_ns - named->first_ns) / 1e9;
    if (profile->events.items->seconds_per_weight)
        run->cpu_seconds =
            hp_profile_whole_weight(profile, 0) * profile->events.items->seconds_per_weight;
    const char *process = hp_busiest_process(profile, 0);
    if (process) {
        free(run->process_name);
        run->process_name = hp_strdup(process);
        hp_json_add_string(run->labels, "comm", process);
    }
    *out = HP_MOVE(named->run);
    return NULL;
}
