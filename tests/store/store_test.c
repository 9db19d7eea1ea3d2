#include <math.h>

#include "tests/store/databases.h"
#include "tests/store/made_runs.h"
#include "tests/support/random.h"

DATABASE_SUITE(store);

static struct hp_error *load(const char *name, const struct hp_run_filter *filter,
                             struct hp_run **out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    struct hp_run_ref ref;
    HP_TRY(hp_store_open(NULL, false, &store));
    HP_TRY(hp_store_resolve(store, name, filter, &ref));
    return hp_store_load(store, &ref, out);
}

// `expected` is the id of the run, or a part of the error.
static void assert_loads(const char *name, const struct hp_run_filter *filter, const char *expected)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error) struct hp_error *error = load(name, filter, &run);
    assert_contains(error ? error->message : run ? run->id : NULL, expected);
}

TEST_BOTH(store, gives_back_what_it_was_given)
{
    for (uint64_t seed = 0; seed < 5; seed++) {
        HP_AUTO(hp_run) struct hp_run *run = random_run(seed, 1 + 200 * seed), *copy = NULL;
        HP_AUTO(hp_store) struct hp_store *store = NULL;
        assert_ok(hp_store_open(NULL, true, &store));
        assert_ok(hp_store_put(store, &run, 1));
        assert_ok(load(run->id, NULL, &copy));
        assert_same_run(run, copy);

        // Random bytes, which are not UTF-8, find the run exactly.
        struct hp_run_filter filter = {
            .process = run->process_name, .labels = run->labels, .with_metrics = true};
        HP_SCOPED(hp_run_list_deinit) hp_run_list found = {0};
        assert_ok(hp_store_find(store, &filter, &found));
        cr_assert(found.count == 1 && hp_equal(found.items[0]->id, run->id));
        const struct hp_run *outline = found.items[0];
        cr_assert(outline->started_ns == run->started_ns &&
                  outline->wall_seconds == run->wall_seconds);
        cr_assert(outline->metrics.count == 3 && isnan(outline->metrics.items[0].value) &&
                  outline->metrics.items[2].value == run->metrics.items[2].value);
    }
}

TEST_BOTH(store, resolves_ids_prefixes_and_last)
{
    assert_loads("last", NULL, "no run is stored");
    struct hp_run *sampled = random_run(1, 2);
    snprintf(sampled->id, sizeof(sampled->id), "ab12-1");
    put_run(sampled);
    put_run(plain_run("ab34-2", "new", 0, "{}"));
    put_run(plain_run("cd56-3", "old", 100, "{}"));

    assert_loads(NULL, NULL, "cd56-3");
    assert_loads(" Last ", &(struct hp_run_filter){.with_profile = true}, "ab12-1");
    assert_loads("last", &(struct hp_run_filter){.max_age_seconds = 60}, "ab34-2");
    assert_loads("last", &(struct hp_run_filter){.process = "other"}, "no matching run");
    assert_loads("AB3\r\n", &(struct hp_run_filter){.process = "other"}, "ab34-2");
    assert_loads("ab", NULL, "ambiguous");
    const char *unknown[] = {"", "%", "_b12", "ab12-12", "' OR '1'='1", "\xff"};
    for (size_t i = 0; i < HP_COUNT(unknown); i++)
        assert_loads(unknown[i], NULL, "not found");
}

TEST_BOTH(store, a_run_stored_again_replaces_itself)
{
    put_run(plain_run("aa", "app", 0, "{\"v\":\"1\"}"));
    put_run(plain_run("aa", "app", 0, "{\"v\":\"2\"}"));
    cr_assert_str_eq(run_sql("SELECT value, (SELECT count(*) FROM hotprof_blobs) "
                             "FROM hotprof_labels"),
                     "2|1\n");
    cr_assert_str_eq(shell_ok("hotprof list -L v=1 --json"), "[]\n");
}

TEST_BOTH(store, finds_a_label_longer_than_an_index_entry)
{
    uint64_t state = 1;
    static uint8_t noise[20000];
    random_fill(&state, noise, sizeof(noise));
    HP_AUTO_FREE char *text = hp_text_hex(noise, sizeof(noise));
    struct hp_run *run = plain_run("aa", text, 0, "{}");
    hp_json_add_string(run->labels, "long", text);
    hp_run_add_metric(run, text, 1, "");
    put_run(run);
    assert_contains(shell_ok("hotprof list -L long=%s -p %s --json", text, text), "\"aa\"");
}

static const char *const words[] = {"a", "b", "A", "a%"};

static const char *word(uint64_t *state)
{
    return words[random_below(state, 1 + random_below(state, HP_COUNT(words)))];
}

static void add_some_labels(uint64_t *state, cJSON *labels, int most)
{
    for (int count = random_below(state, most + 1); count--;) {
        const char *name = word(state);
        hp_json_add_string(labels, name, word(state));
    }
}

static bool matches(const struct hp_run *run, int hours, const struct hp_run_filter *filter)
{
    HP_EACH_JSON (label, filter->labels)
        if (!hp_equal(hp_json_text(run->labels, label->string), label->valuestring))
            return false;
    return (!filter->process || hp_equal(filter->process, run->process_name)) &&
           (!filter->with_utilisation || run->utilisation) &&

           (!filter->max_age_seconds || 3600 * hours < filter->max_age_seconds) &&
           3600 * hours >= filter->min_age_seconds;
}

static struct hp_run_filter random_filter(uint64_t *state, cJSON *labels)
{
    add_some_labels(state, labels, 2);
    struct hp_run_filter filter = {.labels = labels};
    filter.process = random_below(state, 2) ? NULL : word(state);
    filter.with_utilisation = !random_below(state, 4);
    filter.max_age_seconds = random_below(state, 2) ? 0 : 3600 * random_below(state, 900) + 1800;
    filter.min_age_seconds = random_below(state, 4) ? 0 : 3600 * random_below(state, 300) + 1800;
    filter.limit = random_below(state, 2) ? 0 : random_below(state, 30);
    return filter;
}

TEST_BOTH(store, searches_agree_with_looking_at_every_run)
{
    uint64_t state = 5;
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    for (int hours = 0; hours < 700; hours++) {
        struct hp_run *run = plain_run(NULL, word(&state), hours, "{}");
        add_some_labels(&state, run->labels, 4);
        run->utilisation = random_below(&state, 3) ? NULL : HP_NEW(struct hp_utilisation);
        hp_run_add_metric(run, word(&state), hours % 5 ? 1 : NAN, "%");
        HP_PUSH(runs, run);
    }
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    assert_ok(hp_store_open(NULL, true, &store));
    assert_ok(hp_store_put(store, runs.items, runs.count));

    for (int round = 0; round < 100; round++) {
        HP_AUTO(cJSON) cJSON *labels = cJSON_CreateObject();
        struct hp_run_filter filter = random_filter(&state, labels);
        HP_SCOPED(hp_run_list_deinit) hp_run_list found = {0};
        assert_ok(hp_store_find(store, &filter, &found));
        size_t next = 0;
        for (size_t i = 0; i < runs.count && (!filter.limit || next < filter.limit); i++) {
            if (!matches(runs.items[i], i, &filter))
                continue;
            const struct hp_run *got = next < found.count ? found.items[next++] : NULL;
            if (!got || !hp_equal(got->id, runs.items[i]->id) ||
                !cJSON_Compare(got->labels, runs.items[i]->labels, true))
                cr_assert_fail("round %d lacks run %zu", round, i);
        }
        cr_assert_eq(next, found.count, "round %d", round);
    }
}

TEST_BOTH(store, refuses_a_newer_schema_by_name)
{
    put_run(plain_run("aa", "app", 0, "{}"));
    run_sql("UPDATE hotprof_schema SET version = 41, written_by = 'hotprof 9.9'");
    const char *commands[] = {"list", "delete aa"};
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        struct outcome outcome = shell("hotprof %s", commands[i]);
        cr_assert_eq(outcome.status, 1);
        assert_contains(outcome.err, "schema version 41, written by hotprof 9.9");
    }
    assert_contains(shell_ok("hotprof --json -o - true"), "schema version 41");
    cr_assert_str_eq(run_sql("SELECT count(*) FROM hotprof_runs"), "1\n");
}

TEST_BOTH(store, shares_a_database_with_other_tables)
{
    run_sql("CREATE TABLE runs (name TEXT); INSERT INTO runs VALUES ('theirs');"
            "CREATE TABLE samples (n INTEGER); CREATE TABLE labels (n INTEGER);");
    put_run(plain_run("aa", "app", 0, "{}"));
    assert_contains(shell_ok("hotprof list && hotprof delete aa"), "Deleted 1 run.");
    cr_assert_str_eq(run_sql("SELECT * FROM runs"), "theirs\n");
}

TEST_BOTH(store, a_damaged_run_is_named_and_can_be_deleted)
{
    put_run(plain_run("aa", "app", 0, "{}"));
    run_sql("UPDATE hotprof_blobs SET data = substr(data, 1, 40)");
    assert_loads("aa", NULL, "run aa: the run is damaged");
    assert_contains(shell_ok("hotprof delete aa"), "Deleted 1 run.");
}
