#include "tests/measure/import/recording.h"

#include "cli/command.h"
#include "measure/import/perf.h"
#include "profile/selection.h"
#include "tests/support/shell.h"

void put_bytes(byte_vec *out, const void *bytes, size_t size)
{
    HP_RESERVE(*out, out->count + size);
    if (size)
        memcpy(out->items + out->count, bytes, size);
    out->count += size;
}

void put_uint(byte_vec *out, uint64_t value, size_t size)
{
    put_bytes(out, &value, size);
}

static void put_padded_text(byte_vec *out, const char *text)
{
    put_bytes(out, text, strlen(text));
    put_uint(out, 0, 8 - strlen(text) % 8);
}

void put_sized_text(byte_vec *out, const char *text)
{
    put_uint(out, strlen(text) / 8 * 8 + 8, 4);
    put_padded_text(out, text);
}

void put_record(byte_vec *out, uint32_t type, uint16_t misc, byte_vec *body)
{
    struct perf_event_header header = {type, misc, sizeof(header) + body->count};
    put_bytes(out, &header, sizeof(header));
    put_bytes(out, body->items, body->count);
    free(body->items);
    *body = (byte_vec){0};
}

void put_pipe_header(byte_vec *out)
{
    put_bytes(out, "PERFILE2", 8);
    put_uint(out, 16, 8);
}

void put_event(byte_vec *out, unsigned number, struct perf_event_attr attr)
{
    attr.size = sizeof(attr);
    attr.sample_type |= SAMPLE_FIELDS;
    attr.sample_id_all = 1;
    byte_vec body = {0};
    put_bytes(&body, &attr, sizeof(attr));
    put_uint(&body, FIRST_ID + number, 8);
    put_record(out, RECORD_ATTR, 0, &body);
}

void put_text_feature(byte_vec *out, uint64_t feature, const char *text)
{
    byte_vec body = {0};
    put_uint(&body, feature, 8);
    put_sized_text(&body, text);
    put_record(out, RECORD_FEATURE, 0, &body);
}

void put_side_record(byte_vec *out, uint32_t type, uint16_t misc, uint32_t pid, uint64_t time_ns,
                     byte_vec *body)
{
    put_uint(body, hp_pair(pid, pid), 8);
    put_uint(body, time_ns, 8);
    put_uint(body, FIRST_ID, 8);
    put_record(out, type, misc, body);
}

void put_map(byte_vec *out, uint16_t misc, uint32_t pid, uint64_t time_ns, struct hp_map_event map)
{
    byte_vec body = {0};
    const uint64_t words[] = {hp_pair(pid, pid), map.start, map.length, map.file_offset};
    put_bytes(&body, words, sizeof(words));
    put_padded_text(&body, map.path);
    put_side_record(out, PERF_RECORD_MMAP, misc, pid, time_ns, &body);
}

void put_sample(byte_vec *out, struct sample sample)
{
    uint32_t pid = sample.pid ? sample.pid : PID;
    byte_vec body = {0};
    const uint64_t words[] = {FIRST_ID + sample.event, sample.ip, hp_pair(pid, pid), sample.time_ns,
                              1000};
    put_bytes(&body, words, sizeof(words));
    if (sample.more) {
        put_bytes(&body, sample.more->items, sample.more->count);
        free(sample.more->items);
        *sample.more = (byte_vec){0};
    }
    put_record(out, PERF_RECORD_SAMPLE, sample.misc ? sample.misc : PERF_RECORD_MISC_USER, &body);
}

struct hp_error *import_bytes(const void *bytes, size_t size, struct hp_run **out)
{
    // A copy of the exact size, so that a sanitizer sees a read past the end.
    HP_AUTO_FREE uint8_t *copy = hp_memdup(bytes, size);
    struct hp_import_source source = {.name = "test.data", .bytes = copy, .size = size};
    return hp_perf_import(&source, &(struct hp_progress){0}, out);
}

struct hp_run *import_ok(const byte_vec *file)
{
    struct hp_run *run = NULL;
    assert_ok(import_bytes(file->items, file->count, &run));
    return run;
}

uint64_t samples_in(const struct hp_run *run, uint32_t event, const char *module)
{
    const struct hp_profile *profile = run->profile;
    uint64_t count = 0;
    HP_EACH (sample, profile->samples) {
        const char *name = profile->modules.items[hp_sample_location(profile, sample)->module].name;
        if (sample->event == event && (!module || hp_equal(name, module)))
            count += sample->count;
    }
    return count;
}

const char *run_warning(const struct hp_run *run, const char *part)
{
    static char text[2000];
    HP_EACH (note, run->notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &hp_cli_wording);
        snprintf(text, sizeof(text), "%s", sentence);
        if (strstr(text, part))
            return text;
    }
    return NULL;
}

void save_bytes(const char *path, const byte_vec *file)
{
    HP_SCOPED(hp_file_cleanup) FILE *out = fopen(path, "we");
    cr_assert(out && fwrite(file->items, 1, file->count, out) == file->count);
}
