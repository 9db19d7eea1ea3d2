// A file is open only while it is mapped or being named.
#include "tests/support/report.h"

SCRATCH_SUITE(held_files);

// Waits until hotprof, the parent, has closed the file, and fails if it never does.
#define AWAIT_CLOSE(name)                                                                          \
    "for i in $(seq 300); do ls -l /proc/$PPID/fd | grep -q " name                                 \
    " || exit 0; sleep .02; done; exit 1"

Test(held_files, a_program_that_has_ended_is_closed_and_keeps_its_names)
{
    build_workload("halves.c", "");
    const cJSON *report = shell_json(
        "hotprof --json -o - sh -c './app 100; sleep .3; ./app 100; rm app; " AWAIT_CLOSE(
            "/app") "'");
    cr_assert_eq(hp_json_number(report, "exit_status"), 0);
    assert_near(
        hp_json_number(row_named(hp_json_get(report, "functions"), "heavy"), "total_seconds"), 0.12,
        0.03);
}

Test(held_files, a_tool_of_the_system_is_closed_when_it_is_not_run_again)
{
    const cJSON *report =
        shell_json("hotprof --json -o - sh -c 'tac /dev/null; " AWAIT_CLOSE("bin/tac") "'");
    cr_assert_eq(hp_json_number(report, "exit_status"), 0);
}

// The steps run where /usr may be written to, and nobody else sees that.
static void with_own_usr(const char *steps)
{
    require_root();
    build_workload("halves.c", "");
    write_file("steps.sh", steps);
    shell_ok("mkdir top && unshare -m sh -ec 'mount -t tmpfs none top; mkdir top/upper top/work; "
             "mount -t overlay -o lowerdir=/usr,upperdir=top/upper,workdir=top/work none /usr; "
             "mkdir /usr/lib/tools; . ./steps.sh'");
}

Test(held_files, a_tool_of_the_system_keeps_its_names_if_it_is_overwritten_soon_after)
{
    with_own_usr("cp app /usr/lib/tools; touch -d 2020-01-01 /usr/lib/tools/app; mkfifo idle\n"
                 "hotprof -o report.json bash -c "
                 "'/usr/lib/tools/app 100; read -t 1 <>idle; : >/usr/lib/tools/app'\n");
    const cJSON *functions = hp_json_get(shell_json("cat report.json"), "functions");
    assert_near(hp_json_number(row_named(functions, "heavy"), "total_seconds"), 0.06, 0.015);
}

Test(held_files, a_mount_among_the_system_files_is_free_while_the_target_sleeps)
{
    with_own_usr("mount -t tmpfs none /usr/lib/tools; cp app /usr/lib/tools; mkfifo ran free\n"
                 "hotprof bash -c '/usr/lib/tools/app 100; echo >ran; read <free' &\n"
                 "read line <ran\n"
                 "for i in $(seq 300); do umount /usr/lib/tools && break; sleep .02; done\n"
                 "echo >free; wait $!; [ ! -e /usr/lib/tools/app ]\n");
}

static void build_plugins(int count)
{
    write_file("plugin.c", "#include \"tests/workloads/burn.h\"\nvoid plugin(void) { BURN(3); }\n");
    write_file(
        "host.c",
        "#include <dlfcn.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "int main(int argc, char **argv) {\n"
        "    void *last = 0;\n"
        "    for (int i = 2; i < argc; i++) last = dlopen(argv[i], RTLD_NOW);\n"
        "    for (int i = 2; i < argc; i++)\n"
        "        ((void (*)(void))dlsym(dlopen(argv[i], RTLD_NOLOAD | RTLD_NOW), \"plugin\"))();\n"
        "    usleep(200000);\n"
        "    return dlclose(last) || dlclose(last) || system(argv[1]);\n"
        "}\n");
    shell_ok("gcc -O2 -shared -fPIC -I\"$SOURCE\" plugin.c -o plugin && gcc host.c -o host && "
             "for i in $(seq %d); do cp plugin plugin$i.so; done",
             count);
}

Test(held_files, a_library_that_was_unloaded_is_closed)
{
    build_plugins(1);
    write_file("wait.sh",
               "PPID_OF_HOST=$(ps -o ppid= -p $1)\n"
               "for i in $(seq 300); do\n"
               "    ls -l /proc/$((PPID_OF_HOST))/fd | grep -q plugin1.so || exit 0; sleep .02\n"
               "done; exit 1\n");
    const cJSON *report = shell_json("hotprof --json -o - ./host 'sh wait.sh $PPID' ./plugin1.so");
    cr_assert_eq(hp_json_number(report, "exit_status"), 0);
}

Test(held_files, more_libraries_than_descriptors_are_all_named)
{
    build_plugins(150 + 8 * sysconf(_SC_NPROCESSORS_CONF));
    const cJSON *report = shell_json(
        "ulimit -n $((100 + 8 * $(nproc --all))); hotprof --json -o - ./host true ./plugin*.so");
    cr_assert_lt(quality_pct(report, "unnamed_pct"), 2);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 3);
}
