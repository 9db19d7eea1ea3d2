// Debug information is read wherever it is kept, and a file that is not read is named as the cause.
#include "tests/support/report.h"

SCRATCH_SUITE(debug_files);

#define INLINED "shapes::Grid<float>::smooth"

static void build(const char *compiler)
{
    shell_ok("%s -O2 -g -I\"$SOURCE\" -c \"$WORKLOADS/namespaces.cpp\" && "
             "echo 'int other(int x) { return x + 1; }' | %s -O2 -g -xc++ -c - -o other.o && "
             "g++ other.o namespaces.o -o app",
             compiler, compiler);
}

static const cJSON *record(const char *environment)
{
    return shell_json("%s hotprof --json -o - ./app", environment);
}

static void check_inlined(const cJSON *report)
{
    assert_near(self_pct(report, INLINED), 40, 6);
    assert_contains(hp_json_string(row_named(hp_json_get(report, "functions"), INLINED), "file"),
                    "/namespaces.cpp");
    cr_assert_null(warning_with(report, "inlined functions"));
}

Test(debug_files, zstd_in_a_program_and_in_a_dwo_file)
{
    build("g++ -gsplit-dwarf");
    shell_ok("for f in app namespaces.dwo; do objcopy --compress-debug-sections=zstd $f; done");
    check_inlined(record(""));
}

Test(debug_files, a_package_of_dwarf_4)
{
    build("g++ -gdwarf-4 -gsplit-dwarf");
    shell_ok("dwp -e app -o app.dwp && rm *.dwo");
    check_inlined(record(""));
}

Test(debug_files, a_package_of_dwarf_5_and_its_absence)
{
    require_tool("llvm-dwp");
    build("clang++ -gsplit-dwarf");
    shell_ok("llvm-dwp -e app -o app.dwp && rm *.dwo");
    check_inlined(record(""));
    shell_ok("rm app.dwp");
    assert_contains(warning_with(record(""), "split DWARF"), "/namespaces.dwo is missing");
}

Test(debug_files, the_file_that_dwz_shares)
{
    require_tool("dwz");
    build("g++");
    shell_ok("cp app twin && dwz -m shared.debug -r app twin");
    check_inlined(record(""));
    shell_ok("cp twin shared.debug");
    const cJSON *report = record("");
    assert_contains(warning_with(report, "dwz"), "/shared.debug is from another build");
    cr_assert_lt(quality_pct(report, "unnamed_pct"), 2);
}

Test(debug_files, debuginfod_is_asked_only_when_wanted)
{
    build("g++");
    shell_ok(
        "at=server/buildid/$(readelf -n app | awk '/Build ID/ { print $3 }') && mkdir -p $at && "
        "objcopy --only-keep-debug app app.debug && strip app && "
        "objcopy --add-gnu-debuglink=app.debug app && mv app.debug $at/debuginfo");
#define SERVER "DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched "
    assert_contains(warning_with(record(SERVER), "unnamed"), "/app.debug is missing");
    cr_assert_neq(access("fetched", F_OK), 0);
    check_inlined(record(SERVER "HOTPROF_DEBUGINFOD=1"));
}
