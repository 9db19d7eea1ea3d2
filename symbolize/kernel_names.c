#include "symbolize/kernel_names.h"

#include "base/files.h"
#include "base/ranges.h"
#include "base/text.h"
#include "symbolize/demangle.h"

// The file gives no sizes. Further than this from a symbol lies code that has none.
enum {
    LARGEST_FUNCTION_BYTES = 64 << 10
};

struct kernel_names {
    struct hp_name_source source;
    char *path, *text;
    hp_ranges ranges; // the value is the offset of the name in `text`
    struct hp_map functions;
};

// A line is `address type name`, then a tab and the module if there is one.
static void load(struct kernel_names *self)
{
    self->text = hp_read_file(NULL, "%s", self->path);
    for (char *rest = self->text, *line; (line = strsep(&rest, "\n"));) {
        char *after;
        uint64_t address = strtoull(line, &after, 16);
        if (!address || strnlen(after, 4) < 4 || !strchr("tTwW", after[1]))
            continue;
        char *name = after + 3;
        name[strcspn(name, "\t ")] = '\0';
        bool ends_code = hp_equal(name, "_etext") || hp_equal(name, "_einittext");
        if (!hp_starts_with(name, "__pfx_"))
            HP_PUSH(self->ranges, {address, address + (ends_code ? 0 : LARGEST_FUNCTION_BYTES),
                                   name - self->text});
    }
    hp_ranges_sort(&self->ranges);
}

static void name(struct hp_name_source *source, uint64_t address, struct hp_names *names)
{
    struct kernel_names *self = (struct kernel_names *)source;
    if (self->path) {
        load(self);
        free(HP_MOVE(self->path));
    }
    names->gap = HP_GAP_KERNEL_HIDDEN;
    const struct hp_range *range = hp_ranges_find(&self->ranges, address);
    if (!range)
        return;
    uint64_t function = hp_map_get(&self->functions, range->start, 0);
    if (!function) {
        function = HP_PUSH(names->functions,
                           {.name = hp_demangle(&names->strings, self->text + range->value).name}) +
                   1;
        hp_map_put(&self->functions, range->start, 0, function);
    }
    HP_PUSH(names->frames, {.file = "", .function = function - 1});
}

static void destroy(struct hp_name_source *source)
{
    struct kernel_names *self = (struct kernel_names *)source;
    free(self->path);
    free(self->text);
    free(self->ranges.items);
    hp_map_deinit(&self->functions);
    free(self);
}

struct hp_name_source *hp_kernel_names_create(const char *path)
{
    struct kernel_names *self = HP_NEW(struct kernel_names);
    self->source = (struct hp_name_source){name, destroy};
    self->path = hp_strdup(path);
    return &self->source;
}
