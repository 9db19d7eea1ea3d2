#include "measure/git.h"
#include "measure/keep.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(labels);

#define GIT "git -c user.name=test -c user.email=test@example.invalid"

static const cJSON *labels_of(const char *arguments)
{
    const cJSON *rows = shell_json("hotprof %s true && hotprof list --json", arguments);
    return hp_json_get(rows->child, "labels");
}

static void assert_label(const cJSON *labels, const char *name, const char *command)
{
    cr_assert_str_eq(hp_json_text(labels, name), shell_ok("echo -n \"$(%s)\"", command));
}

Test(labels, describe_the_machine_and_yield_to_the_user)
{
    const cJSON *labels = labels_of("-L arch=mine");
    assert_label(labels, "node", "uname -n");
    assert_label(labels, "hostname", "uname -n");
    assert_label(labels, "kernel_version", "uname -r");
    assert_label(labels, "kernel", "uname -r");
    assert_label(labels, "cpu", "sed -n '/^model name/{s/.*: *//;s/ *$//;p;q}' /proc/cpuinfo");
    assert_label(labels, "comm", "echo true");
    assert_label(labels, "cmdline", "echo true");
    assert_label(labels, "arch", "echo mine");
    assert_contains(hp_json_string(labels, "platform"), "x86_64-");
    cr_assert_gt(strtol(hp_json_text(labels, "pid"), NULL, 10), 0);
    HP_EACH_JSON (label, labels)
        cr_assert(hp_label_is_automatic(label->string), "%s", label->string);
}

Test(labels, an_imported_run_is_not_said_to_come_from_here)
{
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("import", "perf.data", "app");
    hp_labels_add_automatic(run, HP_SOURCE_DIR);
    HP_AUTO_FREE char *text = hp_json_print(run->labels, false);
    cr_assert_str_eq(text, "{\"comm\":\"app\"}");
}

Test(labels, git_is_that_of_the_directory_where_the_program_runs)
{
    require_tool("git");
    shell_ok("git init -q -b topic repo && " GIT " -C repo commit -q --allow-empty -m one");
    const cJSON *labels = labels_of("--cwd repo");
    assert_label(labels, "git_branch", "echo topic");
    assert_label(labels, "git_hash", "git -C repo rev-parse HEAD");
}

static void assert_agrees_with_git(const char *change, const char *directory)
{
    shell_ok("%s", change);
    HP_SCOPED(hp_git_head_deinit) struct hp_git_head head = hp_git_head_read(directory);
    HP_AUTO_FREE char *ours =
        hp_format("%s %s\n", head.branch ? head.branch : "", head.commit ? head.commit : "");
    cr_assert_str_eq(ours,
                     shell_ok("cd %s; echo \"$(git branch --show-current) "
                              "$(git rev-parse -q --verify HEAD)\"",
                              directory),
                     "after %s: %s", change, ours);
}

Test(labels, the_head_is_read_as_git_reads_it)
{
    require_tool("git");
    assert_agrees_with_git("git init -q -b fix/café repo", "repo");
    assert_agrees_with_git(GIT " -C repo commit -q --allow-empty -m 1 && mkdir -p repo/a/b",
                           "repo/a/b");
    assert_agrees_with_git("cd repo && git branch a/fix/café && git pack-refs --all", "repo");
    assert_agrees_with_git(GIT " -C repo commit -q --allow-empty -m 2", "repo");
    assert_agrees_with_git("git -C repo worktree add -q -b side ../tree HEAD~", "tree");
    assert_agrees_with_git("git -C repo pack-refs --all", "tree");
    assert_agrees_with_git("printf 'gitdir: ../repo/.git/worktrees/tree\\r\\n' >tree/.git", "tree");
    assert_agrees_with_git("git -C tree checkout -q --detach", "tree");
    assert_agrees_with_git("cd repo && git symbolic-ref refs/heads/alias refs/heads/side && "
                           "git symbolic-ref HEAD refs/heads/alias",
                           "repo");
    assert_agrees_with_git("git init -q --object-format sha256 new && " GIT
                           " -C new commit -q --allow-empty -m 1",
                           "new");
}

Test(labels, broken_git_files_give_no_commit_and_no_hang)
{
    shell_ok("mkdir -p {loop,junk,pipe}/.git/refs/heads && echo 'ref: HEAD' >loop/.git/HEAD && "
             "echo 'not a hash' >junk/.git/HEAD && echo 'ref: refs/heads/p' >pipe/.git/HEAD && "
             "mkfifo pipe/.git/refs/heads/p pipe/.git/packed-refs");
    const char *directories[] = {"loop", "junk", "pipe", "absent"};
    for (size_t i = 0; i < HP_COUNT(directories); i++) {
        HP_SCOPED(hp_git_head_deinit) struct hp_git_head head = hp_git_head_read(directories[i]);
        cr_assert_null(head.commit);
    }
}
