#include "symbolize/kallsyms.h"

#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>

#include "base/files.h"
#include "base/text.h"
#include "symbolize/binary.h"
#include "symbolize/cache.h"

enum {
    // The file gives no sizes. Further than this from a symbol lies code that has none.
    LARGEST_FUNCTION_BYTES = 64 << 10,
    HEAD_BYTES = 2048,
};

// Whole lines in order of address. A line is `address type name`, then a tab and `[module]` if
// there is one. There are 10^5, and few are ever wanted, so the text itself is bisected.
struct lines {
    const char *start, *end;
};

struct hp_kallsyms {
    unsigned references;
    char *path;
    pthread_mutex_t loading; // each of the two parts is read-only once it is loaded
    bool has_core, has_modules;
    struct lines core, modules;
    struct hp_mapped_bytes mapped;
    char *text, *sorted_modules;
    size_t text_size;
};

struct hp_kallsyms *hp_kallsyms_create(const char *path)
{
    struct hp_kallsyms *table = HP_NEW(struct hp_kallsyms);
    *table = (struct hp_kallsyms){
        .references = 1, .loading = PTHREAD_MUTEX_INITIALIZER, .path = hp_strdup(path)};
    return table;
}

struct hp_kallsyms *hp_kallsyms_share(struct hp_kallsyms *table)
{
    table->references++;
    return table;
}

void hp_kallsyms_release(struct hp_kallsyms *table)
{
    if (!table || --table->references)
        return;
    hp_mapped_bytes_deinit(&table->mapped);
    free(table->path);
    free(table->text);
    free(table->sorted_modules);
    free(table);
}

static struct lines whole_lines(const char *text, size_t size)
{
    const char *last = text ? memrchr(text, '\n', size) : NULL;
    return (struct lines){text, last ? last + 1 : text};
}

// The start of the line that holds `place`.
static const char *line_around(struct lines lines, const char *place)
{
    const char *before = lines.start ? memrchr(lines.start, '\n', place - lines.start) : NULL;
    return before ? before + 1 : lines.start;
}

static const char *next_line(const char *line)
{
    return (const char *)rawmemchr(line, '\n') + 1;
}

static uint64_t address_of(const char *line)
{
    return isxdigit((unsigned char)*line) ? strtoull(line, NULL, 16) : 0;
}

// The first line that is of a module, or lies above `address`.
static const char *bisect(struct lines lines, uint64_t address, bool stop_at_modules)
{
    while (lines.start < lines.end) {
        const char *line = line_around(lines, lines.start + (lines.end - lines.start) / 2);
        const char *next = next_line(line);
        if (address_of(line) > address || (stop_at_modules && memchr(line, '\t', next - line)))
            lines.end = line;
        else
            lines.start = next;
    }
    return lines.start;
}

static struct lines core_of(const char *text, size_t size)
{
    struct lines all = whole_lines(text, size);
    return (struct lines){all.start, bisect(all, UINT64_MAX, true)};
}

static uint64_t last_address(struct lines lines)
{
    return lines.start < lines.end ? address_of(line_around(lines, lines.end - 1)) : 0;
}

// The kernel takes a tenth of a second to print its symbols, but those outside modules do not
// change until it boots again.
static void load_running_core(struct hp_kallsyms *table)
{
    char head[HEAD_BYTES];
    HP_AUTO_FD int fd = open(table->path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, head, sizeof(head));
    if (size <= 0 || !last_address(whole_lines(head, size))) { // hidden from this user
        table->has_modules = true;
        return;
    }
    HP_AUTO_FREE char *boot = hp_read_file(NULL, "/proc/sys/kernel/random/boot_id");
    HP_AUTO_FREE char *identity = hp_format("%s%.*s", boot ? boot : "", (int)size, head);
    const struct hp_cache_key key = {"kallsyms", identity, strlen(identity)};
    if (boot)
        table->mapped = hp_cache_load(&key);
    if (table->mapped.bytes)
        return;
    table->text = hp_read_file(&table->text_size, "%s", table->path);
    table->core = core_of(table->text, table->text_size);
    if (boot && table->core.start < table->core.end)
        hp_cache_save(&key, &(struct iovec){table->text, table->core.end - table->core.start}, 1);
}

static void load_core(struct hp_kallsyms *table)
{
    if (hp_equal(table->path, HP_KALLSYMS_PATH)) {
        load_running_core(table);
    } else {
        HP_AUTO_FD int fd = hp_open_regular(-1, table->path);
        table->mapped = hp_mapped_bytes_open(fd);
        table->has_modules = true;
    }
    if (table->mapped.bytes)
        table->core = core_of(table->mapped.bytes, table->mapped.size);
}

static void load_modules(struct hp_kallsyms *table)
{
    if (!table->text && !(table->text = hp_read_file(&table->text_size, "%s", table->path)))
        return;
    const char *first = core_of(table->text, table->text_size).end;
    const char *end = whole_lines(table->text, table->text_size).end;
    HP_AUTO_VEC hp_ranges order = {0};
    for (const char *line = first; line < end; line = next_line(line))
        HP_PUSH(order, {.start = address_of(line), .value = line - first});
    hp_ranges_sort(&order);
    char *out = table->sorted_modules = hp_alloc(end - first + 1, 1);
    HP_EACH (entry, order) {
        const char *line = first + entry->value;
        out = mempcpy(out, line, next_line(line) - line);
    }
    table->modules = (struct lines){table->sorted_modules, out};
}

// Modules lie above the kernel proper.
static struct lines lines_for(struct hp_kallsyms *table, uint64_t address)
{
    HP_LOCK(&table->loading);
    if (!table->has_core)
        load_core(table);
    table->has_core = true;
    bool in_module = address >= last_address(table->core) + LARGEST_FUNCTION_BYTES;
    if (in_module && !table->has_modules)
        load_modules(table);
    table->has_modules |= in_module;
    struct lines lines = in_module ? table->modules : table->core;
    return lines;
}

// Returns whether the symbol is code.
static bool parse(const char *line, struct hp_kernel_symbol *out)
{
    const char *end = next_line(line) - 1, *space = memchr(line, ' ', end - line);
    out->start = address_of(line);
    *out->name = *out->module = '\0';
    if (!space || end - space < 4)
        return false;
    const char *name = space + 3, *tab = memchr(name, '\t', end - name);
    snprintf(out->name, sizeof(out->name), "%.*s", (int)((tab ? tab : end) - name), name);
    if (tab && end - tab > 3)
        snprintf(out->module, sizeof(out->module), "%.*s", (int)(end - tab - 3), tab + 2);
    return strchr("tTwW", space[1]);
}

bool hp_kallsyms_find(struct hp_kallsyms *table, uint64_t address, struct hp_kernel_symbol *out)
{
    struct lines lines = lines_for(table, address);
    for (const char *line = bisect(lines, address, false); line > lines.start;) {
        line = line_around(lines, line - 1);
        bool is_code = parse(line, out);
        if (!out->start || address - out->start >= LARGEST_FUNCTION_BYTES)
            break;
        if (is_code && !hp_starts_with(out->name, "__pfx_")) // the padding before a function
            return !hp_equal(out->name, "_etext") && !hp_equal(out->name, "_einittext");
    }
    return false;
}

bool hp_kallsyms_has(struct hp_kallsyms *table, uint64_t address, const char *name,
                     const char *module)
{
    struct lines lines = lines_for(table, address);
    for (const char *line = bisect(lines, address, false); address && line > lines.start;) {
        struct hp_kernel_symbol symbol;
        line = line_around(lines, line - 1);
        parse(line, &symbol);
        if (symbol.start != address)
            break;
        if (hp_equal(symbol.module, module) && (!name || hp_equal(symbol.name, name)))
            return true;
    }
    return false;
}
