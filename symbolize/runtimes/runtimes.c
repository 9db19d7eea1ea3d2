#include "symbolize/runtimes/runtimes.h"

#include "base/clock.h"
#include "symbolize/runtimes/go/stacks.h"
#include "symbolize/runtimes/java/java.h"
#include "symbolize/runtimes/python/python.h"

static const struct hp_runtime_reader *const readers[] = {
    &hp_python_reader,
    &hp_java_reader,
    &hp_go_reader,
    NULL,
};

enum {
    MOST_EARLY_MAPPINGS = 16,
    LONGEST_ROUND_NS = 300000,
};

// What a file is the runtime of.
struct build {
    bool is_examined;
    const struct hp_runtime_reader *reader; // NULL for nearly all files
    void *state;
};

struct instance {
    const struct hp_runtime_reader *reader;
    uint32_t module;
    void *state;
};

// The runtimes of the program that a process runs.
struct program {
    uint64_t started_ns;
    uint64_t layout_id; // when its instances were looked for
    struct hp_remote *remote;
    HP_VEC(struct instance) instances;
};

struct hp_runtimes {
    struct hp_runtime_host host;
    struct hp_tasks *tasks;
    HP_VEC(struct build) builds;     // by module
    HP_VEC(struct program) programs; // by process
    hp_index_vec live;               // the programs that have instances
    struct program *prepared;
    int64_t round_began_ns;
    struct hp_registers *registers;
};

struct hp_runtimes *hp_runtimes_create(struct hp_tasks *tasks)
{
    struct hp_runtimes *runtimes = HP_NEW(struct hp_runtimes);
    *runtimes = (struct hp_runtimes){{tasks->modules, .round = 1}, .tasks = tasks};
    return runtimes;
}

static void forget_program(struct program *program)
{
    HP_EACH (instance, program->instances)
        instance->reader->detach(instance->state);
    free(program->instances.items);
    free(program->remote);
    *program = (struct program){0};
}

static void end_program(struct program *program)
{
    HP_EACH (instance, program->instances)
        if (instance->reader->conclude)
            instance->reader->conclude(instance->state);
    forget_program(program);
}

void hp_runtimes_finish(struct hp_runtimes *runtimes)
{
    HP_EACH (index, runtimes->live)
        end_program(&runtimes->programs.items[*index]);
    runtimes->live.count = 0;
    hp_blanks_apply(&runtimes->host.blanks, runtimes->host.modules->profile);
}

void hp_runtimes_destroy(struct hp_runtimes *runtimes)
{
    HP_EACH (program, runtimes->programs)
        forget_program(program);
    HP_EACH (build, runtimes->builds)
        if (build->reader)
            build->reader->forget(build->state);
    hp_runtime_host_deinit(&runtimes->host);
    free(runtimes->builds.items);
    free(runtimes->programs.items);
    free(runtimes->live.items);
    free(runtimes->registers);
    free(runtimes);
}

struct hp_runtime_host *hp_runtimes_host(struct hp_runtimes *runtimes)
{
    return &runtimes->host;
}

static const struct build *build_of(struct hp_runtimes *runtimes, struct hp_code_module *module)
{
    HP_FILL_UP(runtimes->builds, module->index + 1);
    struct build *build = &runtimes->builds.items[module->index];
    for (size_t i = 0; !build->is_examined && !build->reader && readers[i]; i++)
        if ((build->state = readers[i]->recognise(&runtimes->host, module)))
            build->reader = readers[i];
    build->is_examined = true;
    return build;
}

static bool has_instance(const struct program *program, uint32_t module)
{
    HP_EACH (instance, program->instances)
        if (instance->module == module)
            return true;
    return false;
}

static void find_instances(struct hp_runtimes *runtimes, const struct hp_process *process,
                           struct program *program)
{
    HP_EACH (range, process->ranges) {
        const struct hp_mapping *mapping = &process->mappings.items[range->value];
        struct hp_code_module *module = mapping->module;
        if (!module || !module->binary || module->binary->is_32_bit)
            continue;
        const struct build *build = build_of(runtimes, module);
        if (!build->reader || has_instance(program, module->index))
            continue;
        if (!program->remote) {
            program->remote = HP_NEW(struct hp_remote);
            *program->remote = hp_remote_of(process->pid);
            HP_PUSH(runtimes->live, program - runtimes->programs.items);
        }
        // The loader's first mapping of a library may span it all, at any offset.
        const struct hp_range *code =
            hp_ranges_floor(&module->binary->code, range->end - 1 - mapping->file_start);
        if (code)
            HP_PUSH(program->instances, {build->reader, module->index,
                                         build->reader->attach(build->state, program->remote,
                                                               mapping->file_start - code->value)});
    }
}

struct hp_registers *hp_runtimes_prepare(struct hp_runtimes *runtimes, struct hp_process *process)
{
    if (runtimes->host.modules->origin)
        return NULL;
    size_t index = process - runtimes->tasks->processes.items;
    HP_FILL_UP(runtimes->programs, index + 1);
    struct program *program = runtimes->prepared = &runtimes->programs.items[index];
    if (program->started_ns != process->started_ns)
        end_program(program);
    program->started_ns = process->started_ns;
    if (program->layout_id != hp_tasks_layout_id(runtimes->tasks, process))
        find_instances(runtimes, process, program);
    program->layout_id = process->layout_id;
    if (!program->instances.count)
        return NULL;
    if (!runtimes->registers)
        runtimes->registers = hp_alloc(HP_MOST_FRAMES, sizeof(*runtimes->registers));
    return runtimes->registers;
}

void hp_runtimes_notice(struct hp_runtimes *runtimes, uint32_t pid)
{
    struct hp_process *process = hp_tasks_find(runtimes->tasks, pid);
    // Later mappings can wait for a sample, and a process may have thousands.
    if (process && process->started_ns && process->mappings.count <= MOST_EARLY_MAPPINGS)
        hp_runtimes_prepare(runtimes, process);
}

void hp_runtimes_walk(struct hp_runtimes *runtimes, struct hp_walk *walk)
{
    int64_t now_ns = hp_now_ns();
    if (now_ns - runtimes->round_began_ns > LONGEST_ROUND_NS) {
        runtimes->host.round++;
        runtimes->round_began_ns = now_ns;
    }
    runtimes->prepared->remote->tid = walk->event->tid;
    HP_EACH (instance, runtimes->prepared->instances)
        instance->reader->walk(instance->state, walk);
}

bool hp_runtimes_are_live(const struct hp_runtimes *runtimes)
{
    return runtimes->live.count;
}

void hp_runtimes_end_round(struct hp_runtimes *runtimes)
{
    HP_EACH (index, runtimes->live)
        if (!runtimes->tasks->processes.items[*index].ranges.count)
            end_program(&runtimes->programs.items[*index]);
    HP_KEEP(index, runtimes->live, runtimes->programs.items[*index].remote);
}
