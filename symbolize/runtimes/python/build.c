#include "symbolize/runtimes/python/build.h"

#include "base/files.h"
#include "base/text.h"
#include "symbolize/runtimes/exports.h"

enum export {
    LOOP,
    RUNTIME,
    CODE_TYPE,
    VERSION, // since 3.11
    SINCE_3_10,
    SINCE_3_9,
    EXPORT_COUNT
};

enum {
    LARGEST_LOOP_BYTES = 1 << 20,
    JUMP_BYTES = 6, // a conditional one, with a distance of 32 bits
    LEAST_COLD_JUMPS = 8,
    FINAL_RELEASE = 0xf,
};

static const char *const export_names[EXPORT_COUNT] = {"_PyEval_EvalFrameDefault",
                                                       "_PyRuntime",
                                                       "PyCode_Type",
                                                       "Py_Version",
                                                       "Py_Is",
                                                       "PyCMethod_New"};

static uint32_t read_constant(const struct hp_binary *binary, uint64_t elf_vaddr)
{
    const hp_ranges *kinds[] = {&binary->data, &binary->code};
    uint32_t value;
    for (size_t i = 0; i < HP_COUNT(kinds); i++)
        HP_EACH (segment, *kinds[i])
            if (elf_vaddr - segment->value - segment->start < segment->end - segment->start &&
                pread(binary->fd, &value, sizeof(value), elf_vaddr - segment->value) ==
                    sizeof(value))
                return value;
    return 0;
}

static void read_version(struct hp_python_build *build, const struct hp_binary *binary,
                         const struct hp_range *exports)
{
    uint32_t hex = exports[VERSION].start ? read_constant(binary, exports[VERSION].start) : 0;
    unsigned minor = hex                         ? hex >> 16 & 0xff
                     : exports[SINCE_3_10].start ? 10
                     : exports[SINCE_3_9].start  ? 9
                                                 : 0;
    snprintf(build->version, sizeof(build->version), minor ? "3.%u" : "before 3.9", minor);
    build->is_known = (!hex || (hex >> 24 == 3 && (hex >> 4 & 0xf) == FINAL_RELEASE)) &&
                      build->runtime && build->code_type &&
                      hp_python_layout_of(minor, &build->layout);
}

static int by_start(const void *a, const void *b)
{
    return HP_ORDER(((const struct hp_range *)a)->start, ((const struct hp_range *)b)->start);
}

// The cold part has no symbol once the file is stripped. It is where the loop's branches lead.
static struct hp_range find_cold_part(struct hp_modules *modules, struct hp_code_module *module,
                                      struct hp_range loop)
{
    size_t size = HP_MIN(loop.end - loop.start, LARGEST_LOOP_BYTES);
    HP_AUTO_FREE uint8_t *code = hp_alloc(size + 1, 1);
    hp_binary_read_code(module->binary, loop.start, code, size);
    HP_AUTO_VEC hp_ranges targets = {0};
    for (size_t end = JUMP_BYTES; end <= size; end++) {
        int32_t distance;
        memcpy(&distance, code + end - sizeof(distance), sizeof(distance));
        uint64_t target = loop.start + end + distance;
        if (code[end - JUMP_BYTES] == 0x0f && code[end - JUMP_BYTES + 1] >> 4 == 8 &&
            target - loop.start >= size && hp_binary_has_code_at(module->binary, target))
            HP_PUSH(targets, {.start = target});
    }
    if (targets.count < LEAST_COLD_JUMPS)
        return (struct hp_range){0};
    HP_SORT(targets, by_start);
    struct hp_range part = hp_code_rules_extent(hp_module_rules(modules, module),
                                                targets.items[targets.count / 2].start);
    size_t inside = 0;
    HP_EACH (target, targets)
        inside += target->start >= part.start && target->start < part.end;
    return 2 * inside > targets.count ? part : (struct hp_range){0};
}

struct hp_python_build *hp_python_build_create(struct hp_runtime_host *host,
                                               struct hp_code_module *module)
{
    const char *name = hp_basename(module->binary->path);
    bool is_named = hp_starts_with(name, "python") || hp_starts_with(name, "libpython");
    struct hp_range exports[EXPORT_COUNT];
    if ((!is_named && (strstr(name, ".so") || *name == '[')) ||
        !hp_find_exports(host->modules, module, export_names, EXPORT_COUNT, exports))
        return NULL;
    struct hp_python_build *build = HP_NEW(struct hp_python_build);
    *build = (struct hp_python_build){host,
                                      module->index,
                                      hp_runtime_module(host, "[python]", HP_RUNTIME_PYTHON),
                                      .is_only_python = is_named,
                                      .loop = exports[LOOP],
                                      .runtime = exports[RUNTIME].start,
                                      .code_type = exports[CODE_TYPE].start};
    read_version(build, module->binary, exports);
    build->cold_loop = find_cold_part(host->modules, module, build->loop);
    return build;
}

void hp_python_build_destroy(struct hp_python_build *build)
{
    hp_python_scopes_deinit(&build->scopes);
    free(build);
}
