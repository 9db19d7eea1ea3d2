#include "profile/call_tree.h"
#include "profile/hotspots.h"
#include "store/blob.h"
#include "store/payload.h"
#include "tests/store/made_runs.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

static hp_bytes encode(const struct hp_run *run)
{
    hp_bytes blob = {0};
    assert_ok(hp_blob_encode(run, &blob));
    return blob;
}

static void assert_refused(const void *bytes, size_t size, const char *cause)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error) struct hp_error *error = hp_blob_decode(bytes, size, &run);
    assert_contains(error ? error->message : "no error", cause);
}

Test(blob, keeps_every_field)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        HP_AUTO(hp_run) struct hp_run *run = random_run(seed, 1 + seed), *copy = NULL;
        if (seed % 10 == 9) {
            hp_profile_destroy(HP_MOVE(run->profile));
            hp_waits_destroy(HP_MOVE(run->waits));
            run->repeats.count = 0;
        }
        HP_AUTO_VEC hp_bytes blob = encode(run);
        assert_ok(hp_blob_decode(blob.items, blob.count, &copy));
        assert_same_run(run, copy);
    }
}

Test(blob, notices_any_cut_or_changed_byte)
{
    HP_AUTO(hp_run) struct hp_run *run = random_run(1, 4);
    HP_AUTO_VEC hp_bytes blob = encode(run);
    for (size_t i = 0; i < blob.count; i++) {
        HP_AUTO_FREE void *cut = hp_memdup(blob.items, i);
        assert_refused(cut, i, i < 8 ? "not a run" : "damaged");

        // A few bits of a zstd frame mean nothing.
        blob.items[i] ^= 4;
        HP_AUTO(hp_run) struct hp_run *copy = NULL;
        HP_AUTO(hp_error) struct hp_error *error = hp_blob_decode(blob.items, blob.count, &copy);
        if (!error)
            assert_same_run(run, copy);
        blob.items[i] ^= 4;
    }
}

Test(blob, names_a_newer_version_and_its_limit)
{
    static const char newer[] = "\x89HPRUN\r\n\x07\0\0\0";
    assert_refused(newer, sizeof(newer), "format version 7");
    // A zstd frame that claims to hold 4 GB.
    static const char huge[] = "\x89HPRUN\r\n\x01\0\0\0\x28\xb5\x2f\xfd\xa0\0\0\0\xf0\x01\0";
    assert_refused(huge, sizeof(huge), "limit of 512 MiB");
}

#define ASSERT_REFUSED_WITH(field, value, cause)                                                   \
    do {                                                                                           \
        HP_AUTO(hp_run) struct hp_run *run = random_run(2, 5);                                     \
        run->field = (value);                                                                      \
        HP_AUTO_VEC hp_bytes blob = encode(run);                                                   \
        assert_refused(blob.items, blob.count, cause);                                             \
    } while (0)

Test(blob, refuses_each_index_just_out_of_range)
{
    ASSERT_REFUSED_WITH(ending, HP_ENDING_INTERRUPTED + 1, "description");
    ASSERT_REFUSED_WITH(id[0], '/', "bad id");
    ASSERT_REFUSED_WITH(profile->modules.items[1].kind, HP_MODULE_WAIT + 1, "modules");
    ASSERT_REFUSED_WITH(profile->modules.items[1].gap, HP_GAP_COUNT, "modules");
    ASSERT_REFUSED_WITH(profile->functions.items[1].module, 6, "bad function");
    ASSERT_REFUSED_WITH(profile->frames.items[1].function, 5, "bad frame");
    ASSERT_REFUSED_WITH(profile->locations.items[1].module, 6, "bad location");
    ASSERT_REFUSED_WITH(profile->locations.items[1].first_frame, 5, "bad location");
    ASSERT_REFUSED_WITH(profile->locations.items[1].first_frame, UINT32_MAX, "bad location");
    ASSERT_REFUSED_WITH(profile->locations.items[1].frame_count, 0, "bad location");
    ASSERT_REFUSED_WITH(profile->stacks.items[3].parent, 3, "bad stack");
    ASSERT_REFUSED_WITH(profile->stacks.items[0].parent, 9, "bad stack");
    ASSERT_REFUSED_WITH(profile->stacks.items[3].location, 10, "bad stack");
    ASSERT_REFUSED_WITH(profile->samples.items[1].event, 5, "bad sample");
    ASSERT_REFUSED_WITH(profile->samples.items[1].thread, 5, "bad sample");
    ASSERT_REFUSED_WITH(profile->samples.items[1].stack, HP_STACK_TRUNCATED, "bad sample");
    ASSERT_REFUSED_WITH(profile->samples.items[1].stack, HP_STACK_ROOTS + 10, "bad sample");
    ASSERT_REFUSED_WITH(waits->causes.count, 4, "bad waits");
    ASSERT_REFUSED_WITH(waits->causes.items[1].holder, HP_STACK_ROOTS + 10, "bad waits");
    ASSERT_REFUSED_WITH(waits->samples.items[1].stack, HP_STACK_ROOTS, "bad waits");
    ASSERT_REFUSED_WITH(waits->samples.items[1].thread, 5, "bad waits");
    ASSERT_REFUSED_WITH(waits->moments.rows.items[1].sample, 5, "bad waits");
    ASSERT_REFUSED_WITH(profile->events.count, 0, "bad profile");
}

// The payload is changed under the checksum, as a hostile writer could. The sanitizers judge
// whether what is accepted can be used.
Test(blob, what_is_accepted_of_a_changed_payload_can_be_analysed)
{
    uint64_t state = 3;
    int accepted = 0, refused = 0;
    for (int round = 0; round < 5000; round++) {
        HP_AUTO(hp_run) struct hp_run *run = random_run(round % 7, 4), *copy = NULL;
        HP_AUTO_VEC hp_bytes payload = hp_payload_write(run);
        for (int changes = 1 + round % 3; changes--;)
            payload.items[random_below(&state, payload.count)] =
                random_below(&state, round % 2 ? 256 : 12);
        HP_AUTO_FREE void *exact = hp_memdup(payload.items, payload.count);
        HP_AUTO(hp_error) struct hp_error *error = hp_payload_read(exact, payload.count, &copy);
        refused += error && error->code == HP_ERROR_CORRUPT;
        if (error)
            continue;
        accepted++;
        free(hp_payload_write(copy).items);
        if (!copy->profile)
            continue;
        struct hp_selection all = {.profile = copy->profile};
        free(hp_hotspots_compute(&all).items);
        free(hp_module_shares_compute(&all).items);
        free(hp_call_tree_build(&all).items);
    }
    cr_assert(accepted > 500 && refused > 500 && accepted + refused == 5000, "%d accepted",
              accepted);
}

Test(blob, skips_a_part_that_a_later_release_adds)
{
    HP_AUTO(hp_run) struct hp_run *run = random_run(4, 3), *copy = NULL;
    HP_AUTO_VEC hp_bytes payload = hp_payload_write(run);
    hp_put_varint(&payload, 200);
    hp_put_block(&payload, "later", 5);
    assert_ok(hp_payload_read(payload.items, payload.count, &copy));
    assert_same_run(run, copy);
}

Test(blob, a_table_may_have_more_or_fewer_columns_than_the_reader_knows)
{
    const struct hp_column columns[] = {HP_COLUMN(hp_stack_node, parent, DELTA),
                                        HP_COLUMN(hp_stack_node, location, PLAIN)};
    const struct hp_stack_node nodes[] = {{9, 300}, {2, 7}};
    for (size_t written = 1; written <= 2; written++) {
        struct hp_layout layout = {"nodes", sizeof(*nodes), columns, .column_count = written};
        HP_AUTO_VEC hp_bytes bytes = {0};
        hp_columns_write(&layout, nodes, 2, NULL, &bytes);
        layout.column_count = 3 - written;
        HP_AUTO_FREE void *rows = NULL;
        size_t count = 0;
        assert_ok(hp_columns_read(&layout, hp_cursor_over(bytes.items, bytes.count), NULL, &rows,
                                  &count));
        cr_assert_eq(count, 2);
        cr_assert_arr_eq(rows, ((struct hp_stack_node[]){{9, 0}, {2, 0}}), sizeof(nodes));
    }
}
