#include "symbolize/runtimes/java/java.h"

#include "base/text.h"
#include "symbolize/runtimes/exports.h"
#include "symbolize/runtimes/java/frames.h"
#include "symbolize/runtimes/java/positions.h"

enum {
    MOST_LAYOUT_TRIES = 3,
    NOTABLY_INEXACT_ONE_IN = 20
};

struct build {
    struct hp_runtime_host *host;
    struct hp_range exports[HP_JVM_EXPORT_COUNT];
    uint64_t compiled_samples, inexact_samples;
};

struct instance {
    struct build *build;
    struct hp_runtime_host *host;
    uint64_t exports[HP_JVM_EXPORT_COUNT];
    unsigned layout_tries;
    bool is_ready, looked_early;
    struct hp_java_positions positions;
    struct hp_jvm jvm;
    struct hp_java_methods methods;
    struct hp_java_code code;
};

static void *recognise(struct hp_runtime_host *host, struct hp_code_module *module)
{
    struct build build = {.host = host};
    return hp_starts_with(hp_module_in_profile(host->modules, module)->name, "libjvm.") &&
                   hp_find_exports(host->modules, module, hp_jvm_exports, HP_JVM_EXPORT_COUNT,
                                   build.exports)
               ? hp_memdup(&build, sizeof(build))
               : NULL;
}

static void *attach(void *shared, struct hp_remote *remote, uint64_t bias)
{
    struct build *build = shared;
    struct instance *java = HP_NEW(struct instance);
    java->build = build;
    java->host = build->host;
    java->jvm.remote = remote;
    for (size_t i = 0; i < HP_JVM_EXPORT_COUNT; i++)
        java->exports[i] = build->exports[i].start + bias;
    return java;
}

static void detach(void *instance)
{
    struct instance *java = instance;
    hp_java_code_deinit(&java->code);
    hp_java_methods_deinit(&java->methods);
    free(java);
}

// The launcher loads the JVM on its first thread, and starts it on another. The sooner that is
// seen, the less has been compiled without exact positions.
static void look_early(struct instance *java, const struct hp_event *event)
{
    if (java->looked_early || !java->host->is_launched || event->tid == event->pid)
        return;
    java->looked_early = true;
    struct hp_jvm jvm = {.remote = java->jvm.remote};
    if (hp_jvm_read_layout(&jvm, java->exports))
        hp_java_positions_find(&java->positions, &jvm, true);
}

static void count_position(struct instance *java, const struct hp_walk *walk)
{
    uint64_t pc = walk->registers->value[HP_RIP];
    struct hp_java_place place;
    if (walk->event->type != HP_EVENT_SAMPLE || hp_java_is_interpreted(&java->code, pc) ||
        !hp_java_code_has(&java->code, pc) || !hp_java_place_at(&java->code, pc, false, &place) ||
        !place.is_method)
        return;
    struct build *build = java->build;
    build->compiled_samples++;
    build->inexact_samples +=
        !hp_java_positions_are_exact(&java->positions, place.compilation, walk->event->time_ns);
    uint32_t *traits =
        &java->host->modules->profile->modules.items[java->methods.module].evidence.traits;
    *traits &= ~HP_TRAIT_INEXACT_POSITIONS;
    if (build->inexact_samples * NOTABLY_INEXACT_ONE_IN >= build->compiled_samples)
        *traits |= HP_TRAIT_INEXACT_POSITIONS;
}

// The tables are filled in by the time that generated code runs.
static bool get_ready(struct instance *java, const struct hp_walk *walk)
{
    const struct hp_profile *profile = java->host->modules->profile;
    bool has_generated_code = false;
    for (size_t i = 0; i < walk->count; i++)
        has_generated_code |=
            profile->modules.items[hp_runtime_location(java->host, walk->sites[i])->module].kind ==
            HP_MODULE_JIT;
    if (has_generated_code && !java->methods.jvm && java->layout_tries < MOST_LAYOUT_TRIES) {
        java->layout_tries++;
        if (hp_jvm_read_layout(&java->jvm, java->exports))
            hp_java_methods_init(&java->methods, java->host, &java->jvm);
        if (java->methods.jvm && !java->positions.is_known)
            hp_java_positions_find(&java->positions, &java->jvm, java->host->is_launched);
    }
    return java->is_ready = java->methods.jvm && hp_java_code_init(&java->code, &java->methods);
}

static void walk_stack(void *instance, struct hp_walk *walk)
{
    struct instance *java = instance;
    look_early(java, walk->event);
    if (!java->is_ready && !get_ready(java, walk))
        return;
    count_position(java, walk);
    for (size_t i = 0; i < walk->count; i++)
        if (hp_java_code_has(&java->code, walk->registers[i].value[HP_RIP]) &&
            !(i = hp_java_walk(&java->code, walk, i)))
            return;
}

const struct hp_runtime_reader hp_java_reader = {recognise, free, attach, detach,
                                                 .walk = walk_stack};
