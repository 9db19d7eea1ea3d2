#include "symbolize/kallsyms.h"

#include <pthread.h>

#include "base/files.h"
#include "base/ranges.h"
#include "base/text.h"

// The file gives no sizes. Further than this from a symbol lies code that has none.
enum {
    LARGEST_FUNCTION_BYTES = 64 << 10
};

struct hp_kallsyms {
    unsigned references;
    pthread_mutex_t loading;
    char *path; // NULL once loaded
    char *text;
    hp_ranges ranges; // the value pairs the offsets in `text` of the name and the module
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
    free(table->path);
    free(table->text);
    free(table->ranges.items);
    free(table);
}

// strtoull() takes several times as long, which shows in 10^5 lines.
static uint64_t take_hex(char **text)
{
    uint64_t value = 0;
    for (; **text > ' '; ++*text)
        value = value << 4 | ((**text & 0xf) + 9 * (**text >> 6));
    return value;
}

// A line is `address type name`, then a tab and `[module]` if there is one.
static void add_line(struct hp_kallsyms *table, char *line, char *end)
{
    uint64_t address = take_hex(&line);
    if (!address || end - line < 4 || !strchr("tTwW", line[1]))
        return;
    char *name = line + 3, *module = end, *tab = memchr(name, '\t', end - name);
    if (tab && end - tab > 2) {
        *tab = end[-1] = '\0';
        module = tab + 2;
    }
    bool ends_code = *name == '_' && (hp_equal(name, "_etext") || hp_equal(name, "_einittext"));
    HP_PUSH(table->ranges, {address, address + (ends_code ? 0 : LARGEST_FUNCTION_BYTES),
                            (uint64_t)(name - table->text) << 32 | (module - table->text)});
}

static void load(struct hp_kallsyms *table)
{
    pthread_mutex_lock(&table->loading);
    if (table->path) {
        table->text = hp_read_file(NULL, "%s", table->path);
        for (char *line = table->text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            add_line(table, line, end);
        }
        hp_ranges_sort(&table->ranges);
        free(HP_MOVE(table->path));
    }
    pthread_mutex_unlock(&table->loading);
}

static struct hp_kernel_symbol symbol_of(const struct hp_kallsyms *table,
                                         const struct hp_range *range)
{
    return (struct hp_kernel_symbol){range->start, table->text + (range->value >> 32),
                                     table->text + (uint32_t)range->value};
}

bool hp_kallsyms_find(struct hp_kallsyms *table, uint64_t address, struct hp_kernel_symbol *out)
{
    load(table);
    const struct hp_range *range = hp_ranges_find(&table->ranges, address);
    // The padding before a function never runs, but a call that ends the one before returns there.
    while (range && range > table->ranges.items &&
           hp_starts_with(symbol_of(table, range).name, "__pfx_"))
        range--;
    if (!range || address >= range->end)
        return false;
    *out = symbol_of(table, range);
    return true;
}

bool hp_kallsyms_has(struct hp_kallsyms *table, uint64_t address, const char *name,
                     const char *module)
{
    load(table);
    const struct hp_range *last = hp_ranges_floor(&table->ranges, address);
    for (size_t i = last ? last - table->ranges.items + 1 : 0;
         i-- && table->ranges.items[i].start == address;) {
        struct hp_kernel_symbol symbol = symbol_of(table, &table->ranges.items[i]);
        if (hp_equal(symbol.module, module) && (!name || hp_equal(symbol.name, name)))
            return true;
    }
    return false;
}
