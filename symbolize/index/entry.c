#include "symbolize/index/entry.h"

#include <elfutils/libdwfl.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/text.h"

// A build id does not tell a file from a copy that strip, dwz or objcopy has rewritten.
struct identity {
    uint64_t words[5];
};

static struct identity identity_of(const struct stat *status)
{
    return (struct identity){{status->st_dev, status->st_ino, status->st_size,
                              hp_timespec_ns(status->st_mtim), hp_timespec_ns(status->st_ctim)}};
}

static void add_identity(struct hp_cache_entry *entry, struct identity identity)
{
    for (size_t i = 0; i < HP_COUNT(identity.words); i++)
        HP_PUSH(entry->key, identity.words[i]);
}

// Of this program: its build id, or failing that its file's. Zero if it cannot be read.
static struct identity program;

static void identify_program(void)
{
    int fd = hp_open_regular(-1, "/proc/self/exe");
    HP_AUTO(hp_binary) struct hp_binary *binary = fd < 0 ? NULL : hp_binary_create(fd, "");
    if (binary && binary->build_id.size) {
        program.words[0] = binary->build_id.size;
        memcpy(program.words + 1, binary->build_id.bytes, HP_BUILD_ID_MAX);
    } else if (binary) {
        program = identity_of(&binary->status);
    }
}

void hp_cache_entry_init(struct hp_cache_entry *entry, const struct hp_binary *binary,
                         const char *kind)
{
    *entry = (struct hp_cache_entry){0};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!binary->build_id.size || !hp_cache_is_wanted() || pthread_once(&once, identify_program) ||
        !program.words[1])
        return;
    HP_AUTO_FREE char *hex = hp_text_hex(binary->build_id.bytes, binary->build_id.size);
    entry->name = hp_format("%s.%s", hex, kind);
    add_identity(entry, program);
    for (const char *digit = dwfl_version(NULL); *digit; digit++)
        HP_PUSH(entry->key, (unsigned char)*digit);
    HP_PUSH(entry->key, binary->code.count);
    HP_EACH (segment, binary->code) {
        HP_PUSH(entry->key, segment->start + segment->value);
        HP_PUSH(entry->key, segment->end + segment->value);
    }
}

void hp_cache_entry_deinit(struct hp_cache_entry *entry)
{
    hp_mapped_bytes_deinit(&entry->loaded);
    free(entry->name);
    free(entry->key.items);
    free(entry->sources.items);
}

void hp_cache_entry_depend(struct hp_cache_entry *entry, int fd, const struct stat *status)
{
    HP_PUSH(entry->sources, {fd, entry->key.count});
    add_identity(entry, identity_of(status));
}

static struct hp_cache_key key_of(const struct hp_cache_entry *entry)
{
    return (struct hp_cache_key){entry->name, entry->key.items,
                                 entry->key.count * sizeof(*entry->key.items)};
}

struct hp_cursor hp_cache_entry_load(struct hp_cache_entry *entry)
{
    const struct hp_cache_key key = key_of(entry);
    if (entry->name)
        entry->loaded = hp_cache_load(&key);
    return hp_cursor_over(entry->loaded.bytes, entry->loaded.size);
}

bool hp_cache_entry_fits(const struct hp_cache_entry *entry, size_t size)
{
    return entry->name && hp_cache_has_room(size);
}

void hp_cache_entry_save(const struct hp_cache_entry *entry, const struct iovec *parts,
                         size_t count)
{
    if (!entry->name)
        return;
    HP_EACH (source, entry->sources) {
        struct stat status;
        if (fstat(source->fd, &status) < 0)
            return;
        struct identity now = identity_of(&status);
        if (memcmp(now.words, entry->key.items + source->place, sizeof(now.words)) != 0)
            return;
    }
    const struct hp_cache_key key = key_of(entry);
    hp_cache_save(&key, parts, count);
}
