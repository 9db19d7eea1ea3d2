#include "tests/report/threads/traces.h"

#include "sampler/import/perfetto/reader.h"

static void append_varint(byte_list *out, uint64_t value)
{
    do
        HP_PUSH(*out, (value & 0x7f) | (value > 0x7f) << 7);
    while (value >>= 7);
}

static void append_field(byte_list *out, uint64_t number, const void *bytes, size_t size)
{
    append_varint(out, number << 3 | 2);
    append_varint(out, size);
    for (size_t i = 0; i < size; i++)
        HP_PUSH(*out, ((const uint8_t *)bytes)[i]);
}

// Returns where it stopped: at the end, or at a closing bracket.
static char *encode(const char *text, bool packed, byte_list *out)
{
    char *next = (char *)text;
    while (*(next += strspn(next, " ")) && !strchr("}]", *next)) {
        uint64_t number = strtoull(next, &next, 10);
        HP_AUTO_VEC byte_list inner = {0};
        if (packed) {
            append_varint(out, number);
        } else if (*next == ':') {
            append_varint(out, number << 3);
            append_varint(out, strtoull(next + 1, &next, 0));
        } else if (*next == '\'') {
            size_t length = strcspn(++next, "'");
            append_field(out, number, next, length);
            next += length + 1;
        } else {
            cr_assert(*next == '{' || *next == '[', "bad notation at: %s", next);
            next = encode(next + 1, *next == '[', &inner) + 1;
            append_field(out, number, inner.items, inner.count);
        }
    }
    return next;
}

byte_list encode_trace(const char *notation)
{
    byte_list bytes = {0};
    encode(notation, false, &bytes);
    return bytes;
}

void append_packet(byte_list *trace, unsigned number, const void *bytes, size_t size)
{
    HP_AUTO_VEC byte_list packet = {0};
    append_field(&packet, number, bytes, size);
    append_field(trace, 1, packet.items, packet.count);
}

void write_bytes(const char *path, byte_list bytes)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen(path, "we");
    cr_assert(file && fwrite(bytes.items, 1, bytes.count, file) == bytes.count);
}

void write_trace(const char *path, const char *notation)
{
    HP_AUTO_VEC byte_list bytes = encode_trace(notation);
    write_bytes(path, bytes);
}

const struct hp_utilisation *read_trace(const char *notation)
{
    static struct hp_utilisation *last;
    hp_utilisation_destroy(HP_MOVE(last));
    HP_AUTO_VEC byte_list bytes = encode_trace(notation);
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    assert_ok(hp_perfetto_read(bytes.items, bytes.count, &notes, &last));
    return last;
}

const struct hp_thread_use *thread_called(const struct hp_utilisation *utilisation, uint32_t tid,
                                          const char *name)
{
    const struct hp_thread_use *found = NULL;
    HP_EACH (thread, utilisation->threads) {
        if (thread->tid == tid && thread->name && hp_equal(thread->name, name)) {
            cr_assert_null(found, "two threads %u are called %s", tid, name);
            found = thread;
        }
    }
    cr_assert(found, "no thread %u is called %s", tid, name);
    return found;
}

const char *process_of(const struct hp_utilisation *utilisation, const struct hp_thread_use *thread)
{
    static char text[100];
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    if (!process)
        return "none";
    snprintf(text, sizeof(text), "%u %s", process->pid, process->name ? process->name : "?");
    return text;
}
