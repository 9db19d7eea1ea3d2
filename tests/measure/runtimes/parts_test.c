// What the runtimes' readers make of text, of damaged tables, and of memory that is noise.
#include <fcntl.h>

#include "base/files.h"
#include "report/text/style.h"
#include "symbolize/runtimes/go/stacks.h"
#include "symbolize/runtimes/go/table.h"
#include "symbolize/runtimes/java/code.h"
#include "symbolize/runtimes/node/names.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(runtime_parts);

Test(runtime_parts, labels_of_v8)
{
    static const struct {
        const char *label, *name, *file;
        uint32_t line;
    } cases[] = {{"JS:~open /a b/c.js:12:3", "open", "/a b/c.js", 12},
                 {"JS:o*'open /a b/c.js:12:3", "open", "/a b/c.js", 12},
                 {"JS:open node:fs:7:1", "open", "node:fs", 7},
                 {"JS:^get size file:///a%20b.mjs:4:9", "get size", "/a b.mjs", 4},
                 {"LazyCompile:* /c.js:5", "(anonymous)", "/c.js", 5},
                 {"Eval:~ /c.js:1:1", "(top level)", "/c.js", 1}};
    HP_SCOPED(hp_string_table_deinit) struct hp_string_table strings = {0};
    struct hp_function function;
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        cr_assert(hp_node_function(&strings, cases[i].label, &function));
        cr_assert_str_eq(function.name, cases[i].name);
        cr_assert_str_eq(function.file, cases[i].file);
        cr_assert_eq(function.line, cases[i].line);
    }
    cr_assert_not(hp_node_function(&strings, "py::open:/c.py", &function));
}

Test(runtime_parts, only_what_may_start_go_pays_for_its_chain)
{
    write_file("alone.c", "int main(void) { return 0; }");
    write_file("script", "#!/bin/sh\n");
    shell_ok("cc -o alone alone.c");
    elf_version(EV_CURRENT);
    cr_assert_not(hp_go_may_run("alone"));
    cr_assert(hp_go_may_run("script") && hp_go_may_run("/bin/sh") && hp_go_may_run("/usr/bin/env"));
}

Test(runtime_parts, a_short_name_keeps_its_method)
{
    HP_AUTO_FREE char *name = hp_short_name("java.util.concurrent.ConcurrentHashMap.merge", 26);
    cr_assert_str_eq(name, "…ConcurrentHashMap.merge");
}

// Returns how many of the addresses tried have a name.
static size_t read_go(char *image, size_t size, uint64_t *seed)
{
    Elf *elf = elf_memory(image, size);
    GElf_Shdr text;
    cr_assert(hp_elf_section(elf, ".text", &text));
    struct hp_go_table *table = hp_go_table_create(elf);
    size_t named = 0;
    for (size_t i = 0; i < 300; i++) {
        struct hp_go_frame frames[HP_GO_MOST_INLINED];
        uint64_t address = text.sh_addr + random_below(seed, text.sh_size);
        size_t count = hp_go_frames_at(table, address, frames);
        struct hp_go_function function;
        cr_assert_eq(hp_go_function_at(table, address, &function), count > 0);
        if (count) {
            cr_assert(function.start <= address && address < function.end);
            cr_assert_eq(frames[count - 1].name, function.name);
            hp_go_frame_bytes(table, &function, address);
        }
        for (size_t frame = 0; frame < count; frame++)
            cr_assert(*frames[frame].name && strlen(frames[frame].file) < size);
        named += count > 0;
    }
    hp_go_table_destroy(table);
    elf_end(elf);
    return named;
}

Test(runtime_parts, a_damaged_go_table_is_read_within_bounds)
{
    require_tool("go");
    shell_ok("go build -ldflags='-s -w' -o app \"$WORKLOADS/runtimes/switches.go\"");
    size_t size;
    HP_AUTO_FREE char *image = hp_read_file(&size, "app");
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, size);
    GElf_Shdr parts[4];
    // The table, its header, the trees of inlined calls, and the module's data.
    const char *const names[] = {".gopclntab", ".gopclntab", ".rodata", ".noptrdata"};
    for (size_t i = 0; i < HP_COUNT(parts); i++)
        cr_assert(hp_elf_section(elf, names[i], &parts[i]));
    parts[1].sh_size = 72;
    elf_end(elf);
    uint64_t seed = 1;
    cr_assert_gt(read_go(image, size, &seed), 290);
    for (size_t round = 0; round < 200; round++) {
        HP_AUTO_FREE char *copy = hp_memdup(image, size);
        const GElf_Shdr *part = &parts[round % HP_COUNT(parts)];
        for (uint64_t changes = 1 + part->sh_size * round / 8000; changes--;)
            random_fill(&seed, copy + part->sh_offset + random_below(&seed, part->sh_size), 1);
        read_go(copy, size, &seed);
    }
}

enum {
    NOISE_WORDS = 8192
};

struct noise {
    struct hp_remote remote;
    uint64_t words[NOISE_WORDS];
};

static size_t read_noise(struct hp_remote *remote, uint64_t address, void *bytes, size_t size)
{
    const struct noise *noise = (const struct noise *)remote;
    address %= sizeof(noise->words);
    size = HP_MIN(size, sizeof(noise->words) - address);
    memcpy(bytes, (const char *)noise->words + address, size);
    return size;
}

// Every address can be read, and every field lies anywhere.
Test(runtime_parts, a_jvm_of_noise_is_read_within_bounds)
{
    static const uint64_t pieces[] = {
        0, 1, 3, 0x646f6874656d6e, 0x2828282828282828, 0x4c5b4c5b28284c28};
    static struct noise noise = {.remote.read = read_noise};
    size_t found = 0;
    for (uint64_t round = 0, seed = 1; round < 150; round++) {
        for (size_t i = 0; i < NOISE_WORDS; i++) {
            uint64_t kind = random_below(&seed, 12);
            noise.words[i] = kind < HP_COUNT(pieces) ? pieces[kind]
                             : kind < 11             ? 8 * random_below(&seed, NOISE_WORDS)
                                                     : random_next(&seed);
        }
        struct hp_jvm jvm = {&noise.remote, .version = 17 + round % 8};
        cr_assert_not(hp_jvm_read_layout(&jvm, noise.words));
        for (size_t i = 0; i < HP_JVM_FACT_COUNT; i++) {
            jvm.facts[i] = 8 + 8 * random_below(&seed, 6);
            jvm.widths[i] = i >= HP_JVM_FIRST_OPTIONAL && round % 2 ? 0 : 8;
        }
        HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
        struct hp_modules modules = {.profile = profile};
        struct hp_runtime_host host = {&modules, .round = 1};
        struct hp_java_methods methods;
        struct hp_java_code code = {0};
        hp_java_methods_init(&methods, &host, &jvm);
        hp_java_code_init(&code, &methods);
        HP_PUSH(code.heaps, {0, sizeof(noise.words), 0, 3});
        for (size_t i = 0; i < 300; i++, host.round++) {
            struct hp_java_place place;
            uint64_t address = 8 * random_below(&seed, NOISE_WORDS);
            found += hp_java_place_at(&code, address, i % 2, &place);
            found += hp_java_method_at(&methods, address) != NULL;
        }
        hp_java_code_deinit(&code);
        hp_java_methods_deinit(&methods);
        hp_runtime_host_deinit(&host);
        hp_modules_deinit(&modules);
    }
    cr_assert_gt(found, 100, "the noise leads nowhere, and so tests nothing");
}
