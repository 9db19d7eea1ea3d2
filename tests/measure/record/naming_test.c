// Code is named rightly or not at all.
#include "tests/support/random.h"
#include "tests/support/report.h"

SCRATCH_SUITE(naming);

static void check_namespaces(const char *compiler)
{
    shell_ok("%s -O2 -g -I\"$SOURCE\" -c \"$WORKLOADS/namespaces.cpp\" && g++ namespaces.o -o app",
             compiler);
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    const cJSON *inlined =
        row_named(hp_json_get(report, "functions"), "shapes::Grid<float>::smooth");
    assert_near(hp_json_number(inlined, "self_pct"), 40, 5);
    assert_contains(hp_json_string(inlined, "file"), "/tests/workloads/namespaces.cpp");
    assert_near(hp_json_number(inlined, "line"),
                strtod(shell_ok("grep -n -m1 BURN \"$WORKLOADS/namespaces.cpp\""), NULL), 0);

    int overloads = 0;
    HP_EACH_JSON (row, hp_json_get(report, "functions")) {
        if (!hp_equal(hp_json_text(row, "name"), "shapes::scale"))
            continue;
        overloads++;
        assert_near(hp_json_number(row, "total_pct"),
                    hp_equal(hp_json_text(row, "signature"), "shapes::scale(int)") ? 40 : 60, 5);
    }
    cr_assert_eq(overloads, 2);
}

Test(naming, gcc_inlines_and_overloads)
{
    check_namespaces("g++");
}

Test(naming, clang_inlines_and_overloads)
{
    check_namespaces("clang++");
}

Test(naming, split_dwarf_of_both_compilers_and_versions)
{
    check_namespaces("clang++ -gsplit-dwarf");
    check_namespaces("g++ -gsplit-dwarf -ffunction-sections");
    check_namespaces("g++ -gdwarf-4 -gsplit-dwarf");
}

Test(naming, stripped_code_is_grouped_by_function)
{
    build_workload("halves.c", "");
    unsigned long address = strtoul(shell_ok("nm app | grep ' heavy$' && strip app"), NULL, 16);
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    HP_AUTO_FREE char *name = hp_format("app+0x%lx", address);
    assert_near(self_pct(report, name), 60, 5);
    cr_assert_gt(quality_pct(report, "unnamed_pct"), 90);
    assert_contains(warning_with(report, "unnamed"), "do not strip");
}

Test(naming, a_stale_debug_file_is_not_used)
{
    build_workload("halves.c", "-Wl,--build-id=none");
    shell_ok("objcopy --only-keep-debug app app.debug && strip app && objcopy "
             "--add-gnu-debuglink=app.debug app && objcopy --redefine-sym heavy=stale app.debug");
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    cr_assert_eq(total_pct(report, "stale"), 0);
    cr_assert_gt(quality_pct(report, "unnamed_pct"), 90);
}

Test(naming, a_binary_overwritten_in_place_without_a_build_id)
{
    build_workload("halves.c", "-Wl,--build-id=none -Dheavy=first && mv app one");
    build_workload("halves.c", "-Wl,--build-id=none -Dheavy=later && mv app two");
    const cJSON *report = shell_json(
        "$AS_USER hotprof --json -o - sh -c 'cp one app; ./app 700; cp two app; ./app 300'");
    assert_near(self_pct(report, "first"), 42, 5);
    assert_near(self_pct(report, "later"), 18, 5);
}

static const char jit_source[] = "import ctypes, mmap, os, sys\n"
                                 "page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, prot=7)\n"
                                 "page.write(bytes.fromhex('554889e548ffcf75fb5dc3'))\n"
                                 "at = ctypes.addressof(ctypes.c_char.from_buffer(page))\n"
                                 "path = f'/tmp/perf-{os.getpid()}.map'\n"
                                 "for line in sys.argv[1:]:\n"
                                 "    with open(path, 'ab') as names:\n"
                                 "        names.write(os.fsencode(line) % at)\n"
                                 "    ctypes.CFUNCTYPE(None, ctypes.c_long)(at)(1_500_000_000)\n"
                                 "os.remove(path)\n";

Test(naming, jit_code_that_is_replaced_keeps_both_names)
{
    write_file("jit.py", jit_source);
    const cJSON *report = shell_json("hotprof --json -o - python3 jit.py $'%%x b before\\n' "
                                     "$'\\r\\n 0x%%X\\tB  après: two words \\r\\n'");
    cr_assert_gt(self_pct(report, "before"), 20);
    cr_assert_gt(self_pct(report, "après: two words"), 20);
}

Test(naming, jit_code_that_a_map_leaves_out_gets_no_flags_of_other_runtimes)
{
    write_file("jit.py", jit_source);
    const cJSON *report = shell_json("hotprof --json -o - python3 jit.py '1 1 elsewhere %%x'");
    assert_contains(warning_with(report, "[jit]"), "its perf map leaves this code out");
    assert_lacks(warning_with(report, "[jit]"), "Fix");
}

// The parent gives the address another name after the fork.
Test(naming, a_forked_child_keeps_the_jit_names_that_it_was_born_with)
{
    write_file("fork.py", "import ctypes, mmap, os\n"
                          "page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, prot=7)\n"
                          "page.write(bytes.fromhex('554889e548ffcf75fb5dc3'))\n"
                          "at = ctypes.addressof(ctypes.c_char.from_buffer(page))\n"
                          "spin = ctypes.CFUNCTYPE(None, ctypes.c_long)(at)\n"
                          "names = open(f'/tmp/perf-{os.getpid()}.map', 'w', buffering=1)\n"
                          "names.write('%x b inherited\\n' % at)\n"
                          "if not os.fork():\n"
                          "    spin(1_000_000_000)\n"
                          "    os._exit(0)\n"
                          "os.wait()\n"
                          "names.write('%x b later\\n' % at)\n"
                          "os.remove(names.name)\n");
    cr_assert_gt(self_pct(shell_json("hotprof --json -o - python3 fork.py"), "inherited"), 50);
}

Test(naming, node_is_told_its_own_flag)
{
    require_tool("node");
    const char *warning =
        warning_with(shell_json("hotprof --no-node-options --json -o - "
                                "node -e 'for (let i = 0, x = 1; i < 3e8; i++) x ^= i'"),
                     "in [jit]:");
    assert_contains(warning, "--perf-basic-prof");
    assert_lacks(warning, "java");
}

Test(naming, folded_functions_are_told_apart_by_their_call_sites)
{
    static const char *const builds[] = {"clang -fuse-ld=lld", "gcc -fuse-ld=gold -gdwarf-4"};
    for (size_t i = 0; i < HP_COUNT(builds); i++) {
        shell_ok("%s -O2 -g -ffunction-sections -Wl,--icf=all -I\"$SOURCE\" \"$WORKLOADS/twins.c\" "
                 "-o app",
                 builds[i]);
        const cJSON *report = shell_json("hotprof --repeat 2 --json -o - ./app");
        assert_near(total_pct(report, "second"), 33, 5);
        assert_near(total_pct(report, "third"), 33, 5);
        cr_assert_eq(cJSON_GetArraySize(hp_json_get(
                         row_named(hp_json_get(report, "functions"), "third"), "folded")),
                     3);
        assert_contains(warning_with(report, "identical functions"), "first");
        assert_contains(shell_ok("hotprof report --function first"), "in all");
    }
}

Test(naming, labels_belong_to_their_routine_and_a_local_routine_does_not)
{
    write_file("app.s", ".globl main; main: push %rbx; mov $200000000, %ebx\n"
                        "main.warm: dec %ebx; jnz main.warm; mov $200000000, %ebx\n"
                        "again: dec %ebx; jnz again; call helper; pop %rbx; xor %eax, %eax; ret\n"
                        "helper: mov $200000000, %ebx\n"
                        "inner: dec %ebx; jnz inner; ret\n"
                        ".section .note.GNU-stack, \"\", @progbits\n");
    const cJSON *report = shell_json("gcc app.s -o app && hotprof --json -o - ./app");
    cr_assert_gt(self_pct(report, "helper"), 10);
    cr_assert_gt(self_pct(report, "main") + self_pct(report, "helper"), 92);
    cr_assert_gt(total_pct(report, "main"), 92);
}

Test(naming, text_that_was_moved_to_anonymous_memory_keeps_its_names)
{
    build_workload("moved_text.c", "-D_GNU_SOURCE");
    static const char *const commands[] = {
        "hotprof --json -o - ./app 200",
        "rm moved; ./app 20000 >&2 & until [ -e moved ]; do sleep .01; done; "
        "hotprof --json -p $! -d 0.2; kill $!"};
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        const cJSON *report = shell_json("%s", commands[i]);
        cr_assert_gt(total_pct(report, "serve"), 85);
        cr_assert_gt(total_pct(report, "main"), 85);
    }
}

Test(naming, a_new_hard_link_does_not_lose_an_imported_file)
{
    require_tool("perf");
    build_workload("halves.c", "-Wl,--build-id=none");
    shell_ok("perf record -q -e cpu-clock:u -o perf.data ./app 100 && sleep .02 && ln app backup");
    cr_assert_gt(self_pct(shell_json("hotprof import --json perf.data"), "heavy"), 45);
}

Test(naming, hostile_names_stay_text)
{
    build_workload("halves.c", "");
    shell_ok("objcopy --redefine-sym heavy=$'a;b\\e[31m\\xff\"c' app");
    assert_contains(shell_ok("hotprof -o - ./app 200"), "a;b\\x1b[31m\uFFFD\"c");
    assert_contains(shell_ok("hotprof --format folded -o - ./app 200"), ";a:b\\x1b[31m\uFFFD\"c ");
    cr_assert_gt(self_pct(shell_json("hotprof --json -o - ./app 200"), "a;b\033[31m\uFFFD\"c"), 50);
}

Test(naming, a_truncated_binary_is_called_corrupt)
{
    build_workload("halves.c", "&& truncate -s -1500 app");
    const cJSON *report = shell_json("hotprof --json -o - ./app 200");
    assert_contains(warning_with(report, "in app"), "corrupt or truncated");
}

// The damage spares what the loader reads, so the program still runs.
Test(naming, random_damage_to_symbols_and_dwarf_is_survived)
{
    // libelf 0.188 leaks a section that it reads while failing on a damaged one.
    write_file("libelf.supp", "leak:libelf.so\n");
    setenv("LSAN_OPTIONS", "print_suppressions=0:suppressions=./libelf.supp", true);
    build_workload("halves.c", "&& mv app whole");
    long first =
        strtol(shell_ok("objdump -h whole | awk '$2 == \".comment\" { print $6 }'"), NULL, 16);
    long size = strtol(shell_ok("stat -c %%s whole"), NULL, 10);
    for (uint64_t seed = 1; seed <= 12; seed++) {
        shell_ok("cp whole app");
        FILE *file = fopen("app", "r+");
        cr_assert_not_null(file);
        uint64_t state = seed;
        for (int i = 0; i < 40; i++) {
            fseek(file, first + random_below(&state, size - first), SEEK_SET);
            fputc(random_next(&state), file);
        }
        fclose(file);
        cr_assert_gt(hp_json_number(shell_json("hotprof --json -o - ./app 100"), "samples"), 50,
                     "seed %lu", seed);
    }
}
