#include "tma/guide/guide.h"

#include <ctype.h>

#include "base/string_table.h"

#include "tests/report/topdown/fixture.h"
#include "tests/support/random.h"
#include "tma/model.h"

SCRATCH_SUITE(guide);

static const char *path_of(const char *typed)
{
    const struct hp_guide_topic *topic = hp_guide_find(typed);
    return topic ? topic->path : "(unknown)";
}

Test(guide, covers_every_metric_of_every_model)
{
    struct hp_string_table seen = {0};
    for (size_t i = 0; hp_tma_model_name(i); i++) {
        HP_AUTO(hp_tma_model) struct hp_tma_model *model = NULL;
        assert_ok(hp_tma_model_load(hp_tma_model_name(i), &model));
        HP_EACH (metric, model->metrics) {
            size_t known = seen.by_id.count;
            if (hp_string_id(hp_intern(&seen, metric->path)) < known)
                continue;
            const struct hp_guide_topic *topic = hp_guide_find(metric->path);
            const struct hp_guide_topic *by_name = hp_guide_find(metric->name);
            cr_expect(topic && hp_equal(topic->path, metric->path) &&
                          topic->level == metric->level && by_name &&
                          by_name->entry == topic->entry,
                      "%s of %s is not in the guide", metric->path, model->name);
        }
    }
    cr_assert_gt(seen.by_id.count, 300);
    hp_string_table_deinit(&seen);
}

static void check_sentences(const char *path, const hp_guide_lines *lines)
{
    cr_assert_gt(lines->count, 0, "%s lacks causes or hints", path);
    HP_EACH (line, *lines)
        cr_assert(hp_ends_with(*line, "."), "%s: %s", path, *line);
}

Test(guide, every_entry_has_its_own_meaning_with_causes_and_hints)
{
    HP_EACH (topic, *hp_guide_topics()) {
        cr_assert(hp_ends_with(topic->entry->meaning, "."), "%s", topic->path);
        check_sentences(topic->path, &topic->entry->causes);
        check_sentences(topic->path, &topic->entry->hints);
        HP_EACH (other, *hp_guide_topics())
            if (other->entry != topic->entry &&
                hp_equal(other->entry->meaning, topic->entry->meaning))
                cr_assert_fail("%s and %s mean the same", topic->path, other->path);
    }
}

Test(guide, takes_names_as_people_type_them)
{
    const char *dram[] = {"dram_bound",
                          "DRAM Bound",
                          " dram-bound\r\n",
                          "TMA_DRAM_BOUND",
                          "memory_bound.dram_bound",
                          "Backend_Bound -> Memory_Bound -> DRAM_Bound"};
    for (size_t i = 0; i < HP_COUNT(dram); i++)
        cr_assert_str_eq(path_of(dram[i]), "Backend_Bound.Memory_Bound.DRAM_Bound");
    cr_assert_str_eq(path_of("ipc"), "Info_Thread_IPC");
    cr_assert_str_eq(path_of("Info.Core.IPC"), "Info_Core_IPC");
    cr_assert_str_eq(path_of("l1_bound"), "Backend_Bound.Memory_Bound.L1_Bound");
    cr_assert_str_eq(path_of("backend_bound_by_cpu"), "Backend_Bound.Core_Bound");
    cr_assert_str_eq(path_of("Cisc"), "Frontend_Bound.IFetch_Bandwidth.Cisc");
    cr_assert_str_eq(path_of("CISC"), "Retiring.Heavy_Operations.Microcode_Sequencer.CISC");
    const char *unknown[] = {"", "...", "tma_", "Bound", "Retiring.DRAM_Bound", "DRAM_Boundé"};
    for (size_t i = 0; i < HP_COUNT(unknown); i++)
        cr_assert_str_eq(path_of(unknown[i]), "(unknown)");
}

Test(guide, any_case_and_separators_find_the_same_path)
{
    uint64_t seed = 9;
    const hp_guide_topic_list *topics = hp_guide_topics();
    for (int round = 0; round < 100; round++) {
        const char *path = topics->items[random_below(&seed, topics->count)].path;
        HP_AUTO_FREE char *typed = hp_strdup(path);
        for (char *c = typed; *c; c++)
            *c = !isalnum(*c)             ? " -_./"[random_below(&seed, 5)]
                 : random_below(&seed, 2) ? toupper(*c)
                                          : tolower(*c);
        cr_assert_str_eq(path_of(typed), path, "%s", typed);
    }
}

Test(guide, explain_answers_and_suggests)
{
    const cJSON *entry = shell_json("hotprof explain 'l3 bound' --json");
    cr_assert_str_eq(hp_json_text(entry, "metric"), "Backend_Bound.Memory_Bound.L3_Bound");
    cr_assert_str_eq(hp_json_text(entry, "parent"), "Backend_Bound.Memory_Bound");
    cr_assert_eq(hp_json_number(entry, "level"), 3);
    const char *text = shell_ok("hotprof explain L3_Bound | tr -s ' \\n' ' '");
    assert_contains(text, hp_json_text(entry, "description"));
    assert_contains(text, hp_json_get(entry, "typical_causes")->child->valuestring);
    assert_contains(text, hp_json_get(entry, "tuning_hints")->child->valuestring);

    assert_fails(shell("hotprof explain DRAM_Bonud"), 1, "did you mean DRAM_Bound");
    assert_fails(shell("hotprof explain sharing"), 1, "False_Sharing");
    assert_fails(shell("hotprof explain Retiring.DRAM_Bound"), 1, "did you mean DRAM_Bound");
    assert_fails(shell("hotprof explain $(printf %%0100000d 0)"), 1, "Unknown metric");
    assert_fails(shell("hotprof explain"), 2, "give one of");
    cr_assert_gt(
        cJSON_GetArraySize(hp_json_get(shell_json("hotprof explain --list --json"), "metrics")),
        300);
    assert_contains(shell_ok("hotprof explain --list"), "\nSMT_Contention\n");
    assert_contains(shell_ok("hotprof explain --method"), "critical path");
}
