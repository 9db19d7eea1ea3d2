#include "tests/report/views/fixture.h"

#include "base/clock.h"
#include "measure/keep.h"

const char *const awkward_names[6] = {
    "say \"a\", 'b'",
    "</script><script>document.body.id='ran'</script><!--",
    "=1+1",
    "\033[31mred\033]0;title\a",
    "bad\xff\xc3 utf",
    "@two\r\nlines; here",
};

struct hp_run *fixture_run(void)
{
    struct hp_run *run = hp_run_create("record", "./app", "app");
    run->cpu_seconds = run->wall_seconds = 1;
    run->rate_hz = 1000;
    run->stack_bytes = 32 << 10;
    struct hp_profile *profile = run->profile = hp_profile_create();
    hp_profile_add_event(profile, "cpu-clock");
    profile->events.items[0].seconds_per_weight = 1e-9;
    static const struct hp_module modules[] = {{.name = "app", .kind = HP_MODULE_PROGRAM},
                                               {.name = "libc.so.6", .kind = HP_MODULE_LIBRARY},
                                               {.name = "[kernel]", .kind = HP_MODULE_KERNEL}};
    for (size_t i = 0; i < HP_COUNT(modules); i++) {
        const char *name = hp_intern(&profile->strings, modules[i].name);
        HP_PUSH(profile->modules, {.name = name,
                                   .path = name,
                                   .build_id = hp_intern(&profile->strings, ""),
                                   .kind = modules[i].kind});
    }
    return run;
}

static uint32_t thread_named(struct hp_profile *profile, const char *name)
{
    name = hp_intern(&profile->strings, name);
    HP_EACH (thread, profile->threads)
        if (thread->name == name)
            return thread - profile->threads.items;
    return HP_PUSH(profile->threads, {100, 100 + profile->threads.count, name,
                                      .process_name = hp_intern(&profile->strings, "app")});
}

static struct hp_frame parse_frame(struct hp_profile *profile, char *text)
{
    uint32_t module = hp_starts_with(text, "k!") ? 2 : hp_starts_with(text, "lib!");
    text = module ? strchr(text, '!') + 1 : text;
    const char *name = strsep(&text, "#");
    struct hp_function function = {.name = name, .file = "/src/app.c", .line = 1, .module = module};
    return (struct hp_frame){hp_intern(&profile->strings, function.file),
                             text ? strtoul(text, NULL, 10) : 1,
                             hp_profile_add_function(profile, function)};
}

void fixture_add_to_event(struct hp_run *run, uint32_t event, const char *thread, const char *stack,
                          uint64_t count)
{
    struct hp_profile *profile = run->profile;
    bool truncated = hp_starts_with(stack, "?|");
    uint32_t node = truncated ? HP_STACK_TRUNCATED : HP_STACK_COMPLETE;
    HP_AUTO_FREE char *copy = hp_strdup(truncated ? stack + 2 : stack);
    HP_AUTO_VEC HP_VEC(struct hp_frame) frames = {0};
    for (char *rest = copy, *text; (text = strsep(&rest, "|"));) {
        struct hp_frame frame = parse_frame(profile, text + (*text == '^'));
        HP_PUSH(frames, frame);
        if (rest && *rest == '^')
            continue;
        uint32_t location =
            HP_PUSH(profile->locations, {profile->functions.items[frame.function].module,
                                         0x1000 + profile->locations.count, profile->frames.count,
                                         .frame_count = frames.count});
        while (frames.count)
            HP_PUSH(profile->frames, frames.items[--frames.count]);
        node = hp_profile_add_stack(profile, node, location);
    }
    hp_profile_add_sample(profile, (struct hp_sample){event, thread_named(profile, thread), node,
                                                      count, .weight = count * HP_NS_PER_MS});
}

void fixture_add(struct hp_run *run, const char *thread, const char *stack, uint64_t count)
{
    fixture_add_to_event(run, 0, thread, stack, count);
}

const char *fixture_store(struct hp_run *run)
{
    static char id[HP_RUN_ID_SIZE];
    hp_keep((struct hp_keeping){0}, run);
    cr_assert(run->stored);
    memcpy(id, run->id, sizeof(id));
    hp_run_destroy(run);
    return id;
}

const char *fixture_store_sample(void)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main#9", 50);
    fixture_add(run, "app", "main#10|parse#21|hash#31", 300);
    fixture_add(run, "app", "main#10|parse#22", 100);
    fixture_add(run, "app", "main#11|render#41|hash#32", 150);
    fixture_add(run, "pool-1", "worker#51|geo::query<int>#61|^dot#71", 250);
    fixture_add(run, "pool-1", "worker#52|lib!memcpy", 100);
    fixture_add(run, "pool-2", "worker#51|geo::query<int>#62", 50);
    return fixture_store(run);
}

const char *fixture_store_awkward(void)
{
    struct hp_run *run = fixture_run();
    for (size_t i = 0; i < HP_COUNT(awkward_names); i++) {
        const char *name = awkward_names[i];
        HP_AUTO_FREE char *stack = hp_format("main|%s", name), *before = run->command;
        fixture_add(run, name, stack, 100 + i);
        hp_json_add_string(run->labels, name, name);
        hp_warn(&run->notes, HP_NOTE_OTHER, "%s", name);
        run->command = hp_format("%s %s", before, name);
    }
    return fixture_store(run);
}
