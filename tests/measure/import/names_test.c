// The parsers and short cuts behind names, each against a plain model.
#include <fcntl.h>
#include <inttypes.h>

#include "symbolize/binary.h"
#include "symbolize/cfi.h"
#include "symbolize/cfi_program.h"
#include "symbolize/jit_map.h"
#include "symbolize/kallsyms.h"
#include "symbolize/unwind_ranges.h"
#include "tests/support/random.h"
#include "tests/support/report.h"

SCRATCH_SUITE(names);

enum {
    JIT_BASE = 0x7f00ab0000,
    JIT_BYTES = 512
};

static const char *pick(uint64_t *seed, const char *const *choices, size_t count)
{
    return choices[random_below(seed, count)];
}
#define PICK(seed, ...)                                                                            \
    pick(seed, (const char *const[]){__VA_ARGS__}, HP_COUNT(((const char *const[]){__VA_ARGS__})))

// `model` has the latest name of each byte.
static void write_jit_line(FILE *out, uint64_t *seed, const char **model)
{
    if (!random_below(seed, 5)) {
        fputs(PICK(seed, "\n", "  \r\n", "# comment\n", "7f00ab0010\n", "7f00ab0010 20\n",
                   "7f00ab0010 zz name\n", "7f00ab0010 -1 name\n", "start size name\n"),
              out);
        return;
    }
    const char *name =
        PICK(seed, "f", "JS:*fib a.js:1:13", "Lcom/A;::b", "dead beef", "\xff</script>");
    uint64_t start = random_below(seed, JIT_BYTES),
             size = random_below(seed, JIT_BYTES - start + 1) % 64;
    const char *indent = PICK(seed, "", " "), *gap = PICK(seed, " ", "\t", "   ");
    if (random_below(seed, 2))
        fprintf(out, "%s%" PRIx64 "%s%" PRIx64, indent, JIT_BASE + start, gap, size);
    else
        fprintf(out, "%s0x%016" PRIX64 "%s0x%" PRIX64, indent, JIT_BASE + start, gap, size);
    fprintf(out, "%s%s%s", gap, name, PICK(seed, "\n", "\r\n", " \n", "\r"));
    for (uint64_t i = start; i < start + size; i++)
        model[i] = name;
}

Test(names, a_jit_map_gives_the_latest_name_however_it_is_typed_and_flushed)
{
    uint32_t pid = 0x40000000 + getpid(); // above any real one
    for (uint64_t trial = 0, seed = 5; trial < 100; trial++) {
        const char *model[JIT_BYTES] = {0};
        HP_AUTO_FREE char *text = NULL;
        size_t size = 0;
        FILE *lines = open_memstream(&text, &size);
        fputs(trial % 4 ? "" : "\uFEFF", lines);
        for (uint64_t left = 1 + random_below(&seed, 40); left; left--)
            write_jit_line(lines, &seed, model);
        if (trial % 3)
            fputc('\n', lines);
        fclose(lines);
        size -= trial % 3 == 0; // no final line end

        struct hp_jit_map *map = hp_jit_map_create(pid, 0, false, (struct hp_jit_heritage){0});
        HP_AUTO_FD int fd =
            open(hp_jit_map_path(map), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        for (size_t done = 0, piece; done < size; done += piece) {
            piece = 1 + random_below(&seed, size - done);
            cr_assert_eq(write(fd, text + done, piece), (ssize_t)piece);
            hp_jit_map_refresh(map);
        }
        if (trial % 3 == 0)
            hp_jit_map_close(map);
        unlink(hp_jit_map_path(map));
        for (size_t i = 0; i < JIT_BYTES; i++) {
            const char *found = hp_jit_map_name(map, hp_jit_map_label(map, JIT_BASE + i));
            cr_assert_str_eq(found ? found : "", model[i] ? model[i] : "", "trial %" PRIu64, trial);
        }
        hp_jit_map_destroy(map);
    }
}

Test(names, kallsyms_gives_the_function_at_or_before_an_address)
{
    enum {
        SYMBOLS = 300
    };
    uint64_t seed = 6, starts[SYMBOLS + 1] = {0xffffffff81000000};
    FILE *out = fopen("kallsyms", "we");
    cr_assert(out);
    fputs("0000000000000000 A fixed_percpu_data\n", out);
    for (int i = 0; i < SYMBOLS; i++) {
        starts[i + 1] = starts[i] + 32 + random_below(&seed, 300);
        fprintf(out, "%016" PRIx64 " t __pfx_f%d\n%016" PRIx64 " %c f%d\n", starts[i] - 16, i,
                starts[i], "tTW"[i % 3], i);
    }
    fprintf(out, "%016" PRIx64 " T _etext\nffffffffc0000000 t stale\t[xfs]\n", starts[SYMBOLS]);
    fclose(out);

    struct hp_kallsyms *table = hp_kallsyms_create("kallsyms");
    struct hp_kernel_symbol symbol;
    for (int i = 0; i < SYMBOLS; i++) {
        HP_AUTO_FREE char *name = hp_format("f%d", i);
        for (int end = 0; end < 2; end++) {
            cr_assert(hp_kallsyms_find(table, starts[i + end] - end, &symbol));
            cr_assert_str_eq(symbol.name, name);
        }
        cr_assert(hp_kallsyms_has(table, starts[i], name, ""));
        cr_assert(!hp_kallsyms_has(table, starts[i] + 1, name, "") &&
                  !hp_kallsyms_has(table, starts[i], "g", ""));
    }
    cr_assert(!hp_kallsyms_find(table, starts[0] - 1, &symbol));
    cr_assert(!hp_kallsyms_find(table, starts[SYMBOLS], &symbol));
    cr_assert(!hp_kallsyms_find(table, 0xffffffffc0000001, &symbol));
    hp_kallsyms_release(table);
}

Test(names, a_cached_kernel_table_is_used_unless_damaged_or_of_another_boot)
{
    unsetenv("XDG_CACHE_HOME");
    require_root();
    const char *command = "hotprof --no-store -o report.json dd if=/dev/zero of=/dev/null bs=1M "
                          "count=2000 status=none && cat report.json";
    cr_assert_gt(total_pct(shell_json("%s", command), "vfs_read"), 30);
    static const char *const edits[] = {
        "", "s/ vfs_read$/ vfs_reed/",
        "s/$(cat /proc/sys/kernel/random/boot_id)/00000000-0000-0000-0000-000000000000/"};
    for (size_t i = 0; i < HP_COUNT(edits); i++) {
        shell_ok(
            "LC_ALL=C sed -i \"%s\" .cache/hotprof/kallsyms && ln -f .cache/hotprof/kallsyms old",
            edits[i]);
        cr_assert_gt(total_pct(shell_json("%s", command), "vfs_read"), 30);
        bool is_kept = shell("test old -ef .cache/hotprof/kallsyms").status == 0;
        cr_assert_eq(is_kept, !*edits[i], "%s", edits[i]);
    }
}

Test(names, every_layout_of_unwind_tables_and_dwarf_gives_the_same_report)
{
    static const char *const layouts[] = {"-gz", "-fuse-ld=gold", "-static -gz"};
    for (size_t i = 0; i < HP_COUNT(layouts); i++) {
        HP_AUTO_FREE char *flags = hp_format("-O2 -g %s", layouts[i]);
        build_workload("halves.c", flags);
        const cJSON *report = shell_json("hotprof -o report.json ./app 200 && cat report.json");
        cr_assert_gt(total_pct(report, "main"), 90, "%s", flags);
        assert_near(hp_json_number(row_named(hp_json_get(report, "functions"), "heavy"), "line"), 8,
                    0);

        HP_AUTO_FD int fd = open("app", O_RDONLY | O_CLOEXEC);
        Elf *elf = hp_elf_begin(fd);
        struct hp_unwind_ranges *ranges = hp_unwind_ranges_create(elf);
        char *size;
        uint64_t start = strtoull(shell_ok("nm -S app | grep ' heavy$'"), &size, 16);
        struct hp_cfi_program found;
        cr_assert(hp_unwind_ranges_find(ranges, start + 1, &found));
        cr_assert(found.extent.start == start &&
                  found.extent.end == start + strtoull(size, NULL, 16));
        cr_assert(!hp_unwind_ranges_find(ranges, 1, &found));
        hp_unwind_ranges_destroy(ranges);
        elf_end(elf);
    }
}

Test(names, stacks_pass_through_builtins_that_have_no_prologue)
{
    shell_ok("cc -O1 -g -fno-omit-frame-pointer $SOURCE/tests/measure/import/workloads/builtins.c "
             "-o app");
    const cJSON *report = shell_json("hotprof -o report.json ./app && cat report.json");
    cr_assert_gt(total_pct(report, "Builtins_Call"), 80);
    cr_assert_gt(total_pct(report, "main"), 80);
}

Test(names, our_own_reading_of_unwind_tables_agrees_with_libdw)
{
    const char *paths[] = {".bin/hotprof", shell_ok("realpath -z $(cc -print-file-name=libc.so.6)"),
                           shell_ok("realpath -z $(cc -print-file-name=libstdc++.so.6)")};
    for (size_t i = 0; i < HP_COUNT(paths); i++) {
        HP_AUTO_FD int fd = open(paths[i], O_RDONLY | O_CLOEXEC);
        Elf *elf = hp_elf_begin(fd);
        GElf_Shdr text;
        cr_assert(hp_elf_section(elf, ".text", &text), "%s", paths[i]);
        Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
        struct hp_unwind_ranges *ranges = hp_unwind_ranges_create(elf);
        HP_SCOPED(hp_arena_deinit) struct hp_arena arena = {0};
        int agreed = 0;
        for (uint64_t trial = 0, seed = 7; trial < 20000; trial++) {
            uint64_t vaddr = text.sh_addr + random_below(&seed, text.sh_size);
            struct hp_cfi_program program;
            struct hp_unwind_rule ours, theirs;
            struct hp_range valid;
            if (!hp_unwind_ranges_find(ranges, vaddr, &program) ||
                !hp_cfi_program_run(&program, vaddr, &ours, &valid))
                continue;
            if (vaddr < valid.start || vaddr >= valid.end)
                cr_assert_fail("%s: 0x%" PRIx64 " is outside its rule's range", paths[i], vaddr);
            vaddr = trial % 3 == 0 ? vaddr : trial % 3 == 1 ? valid.start : valid.end - 1;
            if (!hp_cfi_rule(cfi, vaddr, &arena, &theirs) || ours.kind != theirs.kind ||
                ours.cfa_register != theirs.cfa_register || ours.cfa_offset != theirs.cfa_offset ||
                memcmp(ours.saved_at, theirs.saved_at, sizeof(ours.saved_at)) != 0)
                cr_assert_fail("%s differs at 0x%" PRIx64, paths[i], vaddr);
            agreed++;
        }
        cr_assert_gt(agreed, 15000, "%s", paths[i]);
        hp_unwind_ranges_destroy(ranges);
        dwarf_cfi_end(cfi);
        elf_end(elf);
    }
}
