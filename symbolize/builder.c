#include "symbolize/builder.h"

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "symbolize/demangle.h"
#include "symbolize/folding.h"
#include "symbolize/frame_pointer.h"
#include "symbolize/runtimes/runtimes.h"
#include "symbolize/shards/paths.h"
#include "symbolize/shards/shards.h"
#include "symbolize/skid.h"

enum {
    MOST_CHAIN_FRAMES = 1024,
    PREFETCHED_BYTES = 2048,
    ENTRY_CODE_BYTES = 64,
    LARGEST_LOCK_BYTES = 56, // a read-write lock of glibc's
};

// Frames, innermost first.
struct stack {
    const struct hp_code_site *sites[HP_MOST_FRAMES + MOST_CHAIN_FRAMES + 1];
    size_t count;
    enum hp_unwind_end end;
    uint64_t last_sp;               // of the outermost frame that was unwound
    uint64_t base;                  // as hp_builder_stack_base()
    uint32_t node;                  // in the profile
    size_t first_unwound;           // the index of the innermost user frame, if `registers`
    struct hp_registers *registers; // from there on, if a runtime is to see them; else NULL
    bool is_leaf_replaced;          // by a runtime
    bool is_outrun;                 // a precise sample lost callers that did not fit it
    bool is_unsettled;              // it is one for hp_skid_settle_in_kernel()
    struct hp_runtime_lock awaited;
};

struct hp_builder {
    struct hp_profile *profile;
    struct hp_modules modules;
    struct hp_tasks tasks;
    struct hp_sites sites;
    struct hp_paths paths;
    struct hp_stalls *stalls;
    struct hp_runtimes *runtimes;
    struct hp_process *process; // of the sample at hand
    uint32_t row;               // likewise
    struct stack stack;
    hp_index_vec unsettled_rows;
};

struct hp_builder *hp_builder_create(struct hp_profile *profile, bool live)
{
    struct hp_builder *builder = HP_NEW(struct hp_builder);
    builder->profile = profile;
    static const struct hp_origin unknown;
    builder->modules = (struct hp_modules){.profile = profile, .origin = live ? NULL : &unknown};
    builder->tasks.modules = &builder->modules;
    hp_sites_init(&builder->sites, &builder->modules);
    builder->modules.shards = hp_shards_create(&builder->tasks);
    builder->stalls = hp_stalls_create(&builder->sites, &builder->tasks);
    builder->runtimes = hp_runtimes_create(&builder->tasks);
    return builder;
}

void hp_builder_set_origin(struct hp_builder *builder, const struct hp_origin *origin)
{
    builder->modules.origin = origin;
}

void hp_builder_destroy(struct hp_builder *builder)
{
    if (!builder)
        return;
    hp_shards_destroy(HP_MOVE(builder->modules.shards));
    hp_paths_deinit(&builder->paths);
    hp_runtimes_destroy(builder->runtimes);
    hp_stalls_destroy(builder->stalls);
    hp_sites_deinit(&builder->sites);
    hp_tasks_deinit(&builder->tasks);
    hp_modules_deinit(&builder->modules);
    free(builder->unsettled_rows.items);
    free(builder);
}

static const struct hp_code_site *user_site(void *context, uint64_t address, bool is_return_address)
{
    struct hp_builder *builder = context;
    uint64_t offset = 0;
    struct hp_code_module *module =
        hp_tasks_resolve(&builder->tasks, builder->process, address, &offset);
    if (!module && is_return_address)
        return NULL;
    return hp_sites_find(&builder->sites, module ? module : hp_modules_unknown(&builder->modules),
                         offset, is_return_address);
}

static const struct hp_code_site *kernel_site(struct hp_builder *builder, uint64_t address,
                                              bool is_return_address)
{
    return hp_sites_find(&builder->sites, hp_modules_in_kernel(&builder->modules, address), address,
                         is_return_address);
}

static bool confirm(void *context, const struct hp_code_site *callee,
                    const struct hp_code_site *caller)
{
    return hp_sites_confirm(&((struct hp_builder *)context)->sites, callee, caller);
}

// Adds the part of the kernel's call chain that follows the mark `wanted`. Returns its length.
static size_t add_chain(struct hp_builder *builder, const struct hp_sample_event *sample,
                        uint64_t wanted)
{
    struct stack *stack = &builder->stack;
    struct hp_cursor chain = hp_cursor_over(sample->callchain, sample->callchain_length * 8);
    size_t added = 0;
    for (uint64_t context = sample->in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
         chain.left && added < MOST_CHAIN_FRAMES;) {
        uint64_t address = hp_take_u64(&chain);
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            context = address;
        } else if (context == wanted) {
            const struct hp_code_site *site = wanted == (uint64_t)PERF_CONTEXT_KERNEL
                                                  ? kernel_site(builder, address, added)
                                                  : user_site(builder, address, added);
            if (!site)
                break;
            if (added)
                stack->count += hp_sites_skipped(&builder->sites, stack->sites[stack->count - 1],
                                                 site, stack->sites + stack->count);
            stack->sites[stack->count++] = site;
            added++;
        }
    }
    return added;
}

static void add_user_frames(struct hp_builder *builder, const struct hp_sample_event *sample)
{
    struct stack *stack = &builder->stack;
    if (hp_process_lacks_user_stack(builder->process, sample))
        return;
    size_t first = stack->count;
    bool by_chain = !sample->stack_size && add_chain(builder, sample, PERF_CONTEXT_USER);
    if (!by_chain) {
        size_t count = 0;
        stack->first_unwound = stack->count;
        stack->registers = hp_runtimes_prepare(builder->runtimes, builder->process);
        const struct hp_code_lookup lookup = {user_site, confirm, builder, stack->registers};
        if (sample->user.known >> HP_RIP & 1)
            stack->end = hp_unwind_finding_frame_pointer(&builder->sites, sample, &lookup,
                                                         stack->sites + stack->count, &count,
                                                         &stack->last_sp);
        else
            stack->end = HP_UNWIND_STUCK;
        stack->count += count;
    } else if (!hp_sites_begins_stack(&builder->sites, stack->sites[stack->count - 1])) {
        stack->end = HP_UNWIND_STUCK;
    }
    if (stack->end == HP_UNWIND_COMPLETE || stack->count == first)
        return;
    if (hp_sites_is_newborn(&builder->sites, stack->sites[first], &sample->user)) {
        stack->count = first + 1;
        stack->end = HP_UNWIND_COMPLETE;
    } else if (stack->end == HP_UNWIND_STUCK) {
        hp_sites_count_cut(stack->sites[stack->count - 1], by_chain);
    }
}

// Puts the sampled instruction in place of the frame that it fits. Returns the frames to skip.
static size_t place_instruction(struct stack *stack, const struct hp_code_site *site,
                                struct hp_skid_fit fit)
{
    size_t end = HP_MAX(fit.end, fit.first + 1);
    stack->is_outrun = stack->count && (fit.end == fit.first || end < stack->count);
    if (stack->is_outrun || !stack->count)
        stack->end = HP_UNWIND_STUCK;
    stack->sites[fit.first] = site;
    stack->count = end;
    return fit.first;
}

static struct hp_skid_fit unwind_to_fit(struct hp_builder *builder,
                                        const struct hp_sample_event *sample,
                                        const struct hp_code_site *site, enum hp_skid_start start)
{
    struct stack *stack = &builder->stack;
    stack->count = 0;
    add_user_frames(builder, sample);
    return hp_skid_fit(&builder->sites, site, stack->sites, stack->count, start);
}

static size_t walk_user(struct hp_builder *builder, const struct hp_sample_event *sample)
{
    const struct hp_profile *profile = builder->profile;
    const struct hp_code_site *site = user_site(builder, sample->ip, false);
    if (!sample->is_precise || !sample->stack_size)
        return place_instruction(&builder->stack, site,
                                 unwind_to_fit(builder, sample, site, HP_START_SOUND));
    struct hp_sample_event interrupt = *sample;
    if ((interrupt.user.value[HP_RIP] = hp_chain_start(sample, PERF_CONTEXT_USER))) {
        bool is_sound =
            interrupt.user.value[HP_RIP] == sample->ip ||
            (sample->event < profile->events.count && profile->events.items[sample->event].is_ibs);
        struct hp_skid_fit fit = unwind_to_fit(builder, &interrupt, site,
                                               is_sound ? HP_START_SOUND : HP_START_INTERRUPT);
        if (is_sound || fit.end > fit.first + 1)
            return place_instruction(&builder->stack, site, fit);
    }
    return place_instruction(&builder->stack, site,
                             unwind_to_fit(builder, sample, site, HP_START_NOTED));
}

static void walk_kernel(struct hp_builder *builder, const struct hp_sample_event *sample)
{
    struct stack *stack = &builder->stack;
    const struct hp_code_site *site = kernel_site(builder, sample->ip, false);
    stack->is_unsettled = sample->is_precise && sample->callchain_length &&
                          hp_chain_start(sample, PERF_CONTEXT_KERNEL) != sample->ip;
    stack->count = stack->is_unsettled;
    add_chain(builder, sample, PERF_CONTEXT_KERNEL);
    stack->count = HP_MAX(stack->count, 1);
    stack->sites[0] = site;
}

// Fills in the builder's stack. Returns the index of its innermost frame.
static size_t walk(struct hp_builder *builder, const struct hp_sample_event *sample)
{
    struct stack *stack = &builder->stack;
    stack->count = 0;
    stack->last_sp = 0;
    stack->registers = NULL;
    stack->end = HP_UNWIND_COMPLETE;
    // Else each frame would wait for memory in turn.
    for (size_t i = 0; i < HP_MIN(sample->stack_size, PREFETCHED_BYTES); i += HP_CACHE_LINE_BYTES)
        hp_prefetch(sample->stack + i);
    if (sample->in_guest) {
        stack->sites[stack->count++] =
            hp_sites_find(&builder->sites, hp_modules_unknown(&builder->modules), 0, false);
        return 0;
    }
    if (!sample->in_kernel)
        return walk_user(builder, sample);
    walk_kernel(builder, sample);
    add_user_frames(builder, sample);
    return 0;
}

static void add_runtime_frames(struct hp_builder *builder, const struct hp_event *event,
                               size_t innermost)
{
    struct stack *stack = &builder->stack;
    size_t first = HP_MAX(innermost, stack->first_unwound);
    if (!stack->registers || first >= stack->count)
        return;
    if (first > stack->first_unwound)
        memmove(stack->registers, stack->registers + (first - stack->first_unwound),
                (stack->count - first) * sizeof(*stack->registers));
    const struct hp_code_site *leaf = stack->sites[innermost];
    struct hp_walk walk = {event,
                           stack->sites + first,
                           stack->registers,
                           stack->count - first,
                           stack->end,
                           .lookup = &(struct hp_code_lookup){user_site, confirm, builder, NULL}};
    const struct hp_code_site *outermost = stack->sites[stack->count - 1];
    hp_runtimes_walk(builder->runtimes, &walk);
    const struct hp_registers *last = &walk.registers[walk.count - 1];
    if (walk.sites[walk.count - 1] != outermost)
        stack->last_sp = last->known >> HP_RSP & 1 ? last->value[HP_RSP] : 0;
    stack->count = first + walk.count;
    stack->end = walk.end;
    stack->awaited = walk.awaited;
    stack->is_leaf_replaced = stack->sites[innermost] != leaf;
}

// Roots other than the C library's and a program's entry, such as a goroutine's, are of stacks that
// move.
static void note_root(struct hp_builder *builder, uint32_t module, uint64_t elf_vaddr, uint64_t sp)
{
    const struct hp_binary *binary = builder->modules.all.items[module]->binary;
    bool stays = builder->profile->modules.items[module].kind == HP_MODULE_LIBRARY ||
                 (binary && elf_vaddr - binary->entry < ENTRY_CODE_BYTES);
    builder->stack.base = stays ? sp : 0;
}

// Puts the user frames in the profile and leaves the kernel's in the stack, or returns false.
static bool walk_usual(struct hp_builder *builder, const struct hp_event *event)
{
    struct stack *stack = &builder->stack;
    if (hp_process_lacks_user_stack(builder->process, &event->sample) ||
        hp_runtimes_prepare(builder->runtimes, builder->process))
        return false;
    const struct hp_walk_job *walked =
        hp_shards_take(builder->modules.shards, event, builder->process);
    if (!walked)
        return false;
    stack->node = hp_paths_add(&builder->paths, &builder->sites, event->tid, walked);
    stack->end = walked->outcome == HP_WALKED_WHOLE ? HP_UNWIND_COMPLETE : HP_UNWIND_TOO_DEEP;
    hp_code_key root = walked->keys.items[walked->keys.count - 1];
    if (stack->end == HP_UNWIND_COMPLETE)
        note_root(builder, hp_key_module(root), hp_key_address(root), walked->last_sp);
    stack->count = 0;
    if (event->sample.in_kernel)
        walk_kernel(builder, &event->sample);
    return true;
}

// Leaves all frames in the stack, and returns the index of the innermost.
static size_t walk_any(struct hp_builder *builder, const struct hp_event *event)
{
    struct stack *stack = &builder->stack;
    size_t innermost = walk(builder, &event->sample);
    add_runtime_frames(builder, event, innermost);
    stack->node = stack->end == HP_UNWIND_COMPLETE ? HP_STACK_COMPLETE : HP_STACK_TRUNCATED;
    const struct hp_code_site *last = stack->sites[stack->count - 1];
    const struct hp_location *root = &builder->profile->locations.items[last->location];
    if (last->rule.kind == HP_RULE_ROOT)
        note_root(builder, root->module, root->address, stack->last_sp);
    return innermost;
}

// Returns the event's thread.
static uint32_t add_stack(struct hp_builder *builder, const struct hp_event *event)
{
    struct stack *stack = &builder->stack;
    uint32_t thread;
    builder->process = hp_tasks_sampled(&builder->tasks, event, &thread);
    stack->node = stack->base = 0;
    stack->is_leaf_replaced = stack->is_outrun = stack->is_unsettled = false;
    stack->awaited = (struct hp_runtime_lock){0};
    if (event->polled && !event->sample.user.known)
        return thread;
    size_t innermost = walk_usual(builder, event) ? 0 : walk_any(builder, event);
    for (size_t i = stack->count; i-- > innermost;)
        stack->node =
            hp_profile_add_stack(builder->profile, stack->node, stack->sites[i]->location);
    return thread;
}

static uint32_t add_sample(struct hp_builder *builder, const struct hp_event *event,
                           int64_t elapsed_ns)
{
    const struct hp_sample_event *sample = &event->sample;
    const struct stack *stack = &builder->stack;
    uint32_t thread = add_stack(builder, event), node = stack->node;
    size_t known_rows = builder->profile->samples.count;
    uint32_t row = builder->row =
        hp_profile_add_sample(builder->profile, (struct hp_sample){sample->event, thread, node, 1,
                                                                   .weight = sample->period});
    hp_stalls_add(builder->stalls, event, stack->is_leaf_replaced ? NULL : builder->process, row);
    hp_moments_add(&builder->profile->moments, elapsed_ns, row, 1, sample->period);
    if (stack->is_unsettled && row == known_rows)
        HP_PUSH(builder->unsettled_rows, row);
    struct hp_event_totals *totals = &builder->profile->events.items[sample->event];
    totals->squared_weights += (double)sample->period * sample->period;
    totals->too_deep_weight += stack->end == HP_UNWIND_TOO_DEEP ? sample->period : 0;
    totals->outrun_weight += stack->is_outrun && stack->end == HP_UNWIND_STUCK ? sample->period : 0;
    return builder->profile->stacks.items[node].location;
}

void hp_builder_preview(struct hp_builder *builder, const struct hp_event *event)
{
    hp_modules_for_mapping(&builder->modules, event);
}

void hp_builder_expect(struct hp_builder *builder, struct hp_event *const *events, size_t count)
{
    hp_shards_expect(builder->modules.shards, events, count);
}

uint32_t hp_builder_add(struct hp_builder *builder, const struct hp_event *event,
                        int64_t elapsed_ns)
{
    if (event->type == HP_EVENT_SAMPLE)
        return add_sample(builder, event, elapsed_ns);
    if (event->type == HP_EVENT_WAIT)
        add_stack(builder, event);
    else
        hp_tasks_apply(&builder->tasks, event);
    if (event->type == HP_EVENT_MAP && !event->map.in_kernel)
        hp_runtimes_notice(builder->runtimes, event->pid);
    return 0;
}

uint32_t hp_builder_locate(struct hp_builder *builder, const struct hp_event *event)
{
    uint32_t thread;
    builder->process = hp_tasks_sampled(&builder->tasks, event, &thread);
    return builder->stack.sites[walk_any(builder, event)]->location;
}

uint32_t hp_builder_stack(const struct hp_builder *builder)
{
    return builder->stack.node;
}

uint32_t hp_builder_row(const struct hp_builder *builder)
{
    return builder->row;
}

struct hp_runtime_lock hp_builder_awaited_lock(const struct hp_builder *builder)
{
    return builder->stack.awaited;
}

struct hp_runtime_host *hp_builder_runtime_host(struct hp_builder *builder)
{
    return hp_runtimes_host(builder->runtimes);
}

enum hp_haste hp_builder_haste(const struct hp_builder *builder)
{
    return hp_runtimes_are_live(builder->runtimes) ? HP_AT_ONCE
           : builder->sites.has_generated_code     ? HP_AT_EACH_PASS
                                                   : HP_AT_LEISURE;
}

uint32_t hp_builder_thread(struct hp_builder *builder, uint32_t pid, uint32_t tid)
{
    uint32_t thread;
    hp_tasks_sampled(&builder->tasks,
                     &(struct hp_event){.pid = pid, .tid = tid, .sample.in_kernel = true}, &thread);
    return thread;
}

// A futex lies a little way into its lock, and that offset says nothing.
char *hp_builder_name_data(struct hp_builder *builder, uint64_t address)
{
    struct hp_data_place place = hp_stalls_find_static(builder->stalls, builder->process, address);
    if (place.kind != HP_DATA_VARIABLE)
        return hp_format("%#jx", (uintmax_t)address);
    const char *name = hp_demangle(&builder->profile->strings, place.name).name;
    return place.offset < LARGEST_LOCK_BYTES ? hp_strdup(name)
                                             : hp_format("%s+%ju", name, (uintmax_t)place.offset);
}

uint64_t hp_builder_stack_base(const struct hp_builder *builder)
{
    return builder->stack.base;
}

struct hp_stalls *hp_builder_stalls(const struct hp_builder *builder)
{
    return builder->stalls;
}

void hp_builder_pause(struct hp_builder *builder)
{
    hp_runtimes_end_round(builder->runtimes);
    hp_tasks_sweep(&builder->tasks);
    hp_stalls_end_round(builder->stalls);
    hp_sites_end_round(&builder->sites);
}

void hp_builder_finish(struct hp_builder *builder)
{
    hp_runtimes_finish(builder->runtimes);
    hp_stalls_end(builder->stalls);
    hp_sites_finish(&builder->sites);
    HP_EACH (row, builder->unsettled_rows)
        hp_skid_settle_in_kernel(builder->profile, *row);
    hp_stalls_charge(builder->stalls);
    hp_folding_resolve(&builder->modules);
}
