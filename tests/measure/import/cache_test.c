// Whatever state the cache is in, the names are those of a run without it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/files.h"
#include "symbolize/binary_names.h"
#include "symbolize/cache.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(cache);

#define BUILD_ID "00112233445566778899aabbccddeeff"
#define FLAGS "-O2 -g -gz -fno-eliminate-unused-debug-types -Wl,--build-id=0x" BUILD_ID
#define SECTIONS ".cache/hotprof/" BUILD_ID ".names"
#define INDEX SECTIONS "-index"

enum {
    NO_HIT,
    SECTIONS_HIT,
    INDEX_HIT,
    BOTH_HIT
};

static struct hp_cache_key key_of(const char *name, const char *text)
{
    return (struct hp_cache_key){name, text, strlen(text)};
}

// An entry that loads must be the one that was saved.
static bool loads(struct hp_cache_key key, const void *bytes, size_t size)
{
    HP_SCOPED(hp_mapped_bytes_deinit) struct hp_mapped_bytes found = hp_cache_load(&key);
    if (found.bytes && (found.size != size || memcmp(found.bytes, bytes, size) != 0))
        abort();
    return found.bytes;
}

static void save(struct hp_cache_key key, const void *bytes, size_t size)
{
    hp_cache_save(&key, bytes, size);
}

static void damage(const char *path, uint64_t *seed)
{
    HP_AUTO_FD int fd = open(path, O_RDWR | O_CLOEXEC);
    off_t size = lseek(fd, 0, SEEK_END);
    off_t place = random_below(seed, random_below(seed, 3) ? size : 64);
    uint8_t bytes[4096];
    switch (random_below(seed, 4)) {
    case 0:
        cr_assert_eq(ftruncate(fd, place), 0);
        break;
    case 1:
        cr_assert_eq(ftruncate(fd, size + 1 + place), 0);
        break;
    case 2:
        random_fill(seed, bytes, sizeof(bytes));
        cr_assert_gt(pwrite(fd, bytes, sizeof(bytes), place), 0);
        break;
    default:
        cr_assert_eq(pread(fd, bytes, 1, place), 1);
        *bytes ^= 1 << random_below(seed, 8);
        cr_assert_eq(pwrite(fd, bytes, 1, place), 1);
    }
}

Test(cache, a_damaged_entry_or_another_key_is_a_miss)
{
    uint64_t seed = 20;
    size_t large = (17 << 20) + 5;
    HP_AUTO_FREE char *bytes = hp_alloc(large, 1);
    random_fill(&seed, bytes, 10000);
    for (int i = 0; i < 300; i++) {
        size_t size = i < 2 ? large : 100 + random_below(&seed, 9900);
        save(key_of("entry", "key"), bytes, size);
        cr_assert(loads(key_of("entry", "key"), bytes, size));
        cr_assert(!loads(key_of("entry", "kex"), bytes, size) &&
                  !loads(key_of("entry", "ke"), bytes, size));
        if (i)
            damage(".cache/hotprof/entry", &seed);
        else
            shell_ok("printf x | dd of=.cache/hotprof/entry bs=1 seek=%zu conv=notrunc", large);
        cr_assert(!loads(key_of("entry", "key"), bytes, size), "round %d", i);
    }
}

Test(cache, the_bound_drops_what_was_unused_for_longest_and_nothing_foreign)
{
    static const char bytes[1100 << 10];
    const size_t third = 300 << 10;
    setenv("HOTPROF_CACHE_MB", "0", true);
    save(key_of("a", "key"), bytes, third);
    shell_ok("test ! -e .cache");
    setenv("HOTPROF_CACHE_MB", "1", true);
    for (char name[] = "a"; *name <= 'c'; ++*name) {
        save(key_of(name, "key"), bytes, third);
        shell_ok("touch -d @%d .cache/hotprof/%s", *name, name);
    }
    shell_ok("cd .cache/hotprof && head -c 2M /dev/zero >mine && touch -d @1 mine");
    cr_assert(loads(key_of("a", "key"), bytes, third));
    save(key_of("d", "key"), bytes, third);
    save(key_of("too-large", "key"), bytes, sizeof(bytes));
    cr_assert_str_eq(shell_ok("ls .cache/hotprof | xargs"), "a c d mine\n");
}

Test(cache, processes_that_replace_one_entry_never_see_a_mixture)
{
    pid_t children[4];
    for (size_t i = 0; i < HP_COUNT(children); i++) {
        if ((children[i] = fork()))
            continue;
        char bytes[50000];
        memset(bytes, 'a' + (int)i % 2, sizeof(bytes));
        struct hp_cache_key key = key_of("entry", i % 2 ? "odd" : "eve");
        int hits = 0;
        for (int round = 0; round < 200; round++) {
            save(key, bytes, sizeof(bytes));
            hits += loads(key, bytes, sizeof(bytes));
        }
        _exit(!hits);
    }
    for (size_t i = 0; i < HP_COUNT(children); i++) {
        int status = -1;
        cr_assert(waitpid(children[i], &status, 0) > 0 && status == 0);
    }
    cr_assert_str_eq(shell_ok("ls .cache/hotprof"), "entry\n");
}

// The types give it enough debug information to be cached.
static void build(const char *inlined, const char *output)
{
    shell_ok("{ seq -f 'struct s%%g { long a, b, c, d; };' 2000; "
             "echo 'static inline int %s(int x) { return x * x + x / 7; }'; "
             "echo 'int main(int n, char **v) { return %s(n) + **v; }'; } >app.c && "
             "gcc " FLAGS " app.c -o %s",
             inlined, inlined, output);
}

// Every frame of every address of ./app. The caller frees it.
static char *all_names(int expected_hits)
{
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, "app"), "./app");
    struct hp_name_source *source = hp_binary_names_create(binary);
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    HP_EACH (segment, binary->code)
        for (uint64_t offset = segment->start; offset < segment->end; offset++)
            source->name(source, offset + segment->value, &names);
    HP_AUTO_FREE char *mapped = hp_read_file(NULL, "/proc/self/maps");
    cr_assert_eq((strstr(mapped, SECTIONS "\n") ? SECTIONS_HIT : 0) |
                     (strstr(mapped, INDEX) ? INDEX_HIT : 0),
                 expected_hits);
    source->destroy(source);
    char *text = NULL;
    HP_EACH (frame, names.frames)
        hp_append(&text, "%s %s:%u\n", names.functions.items[frame->function].name, frame->file,
                  frame->line);
    return text;
}

static char *names_without_cache(void)
{
    setenv("HOTPROF_CACHE_MB", "0", true);
    char *text = all_names(NO_HIT);
    unsetenv("HOTPROF_CACHE_MB");
    return text;
}

static void check_names(const char *expected, int expected_hits)
{
    HP_AUTO_FREE char *text = all_names(expected_hits);
    cr_assert_str_eq(text, expected);
}

Test(cache, damage_changes_no_name_and_is_mended)
{
    build("first", "app");
    HP_AUTO_FREE char *expected = names_without_cache();
    assert_contains(expected, "/app.c:2001\n");
    check_names(expected, NO_HIT);
    uint64_t seed = 7;
    for (int i = 0; i < 30; i++) {
        check_names(expected, BOTH_HIT);
        damage(i % 2 ? SECTIONS : INDEX, &seed);
        check_names(expected, i % 2 ? INDEX_HIT : SECTIONS_HIT);
    }
    static const char *const obstacles[] = {"mkdir", "mkfifo", "ln -s ../../app"};
    for (size_t i = 0; i < HP_COUNT(obstacles); i++) {
        shell_ok("rm -r " SECTIONS " && %s " SECTIONS, obstacles[i]);
        check_names(expected, INDEX_HIT);
    }
    shell_ok("rm -r .cache && touch .cache");
    check_names(expected, NO_HIT);
}

Test(cache, a_debug_file_that_appears_changes_or_goes_is_followed_under_one_build_id)
{
    build("first", "one");
    build("other", "two");
    shell_ok("for f in one two; do objcopy --only-keep-debug $f $f.debug; done && "
             "cp one.debug app.debug && objcopy -g --add-gnu-debuglink=app.debug one app && "
             "rm app.debug");
    HP_AUTO_FREE char *bare = all_names(NO_HIT);
    assert_lacks(bare, "first");
    static const char *const files[][2] = {{"one", "first "}, {"two", "other "}};
    for (size_t i = 0; i < HP_COUNT(files); i++) {
        shell_ok("cat %s.debug >app.debug && touch -d @1 app.debug", files[i][0]);
        HP_AUTO_FREE char *expected = names_without_cache();
        assert_contains(expected, files[i][1]);
        check_names(expected, NO_HIT);
        check_names(expected, BOTH_HIT);
    }
    shell_ok("rm app.debug");
    check_names(bare, NO_HIT);
}

Test(cache, the_index_grows_by_the_units_that_are_new)
{
    build("first", "app");
    shell_ok("sed 's/first/second/; s/main/other/' app.c >other.c && gcc " FLAGS
             " app.c other.c -o app");
    HP_AUTO_FREE char *expected = names_without_cache();
    assert_contains(expected, "second ");
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, "app"), "./app");
    struct hp_name_source *source = hp_binary_names_create(binary);
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    source->name(source, strtoull(shell_ok("nm app | grep ' T main$'"), NULL, 16), &names);
    source->destroy(source);
    shell_ok("ln " INDEX " part");
    check_names(expected, BOTH_HIT);
    shell_ok("test $(stat -c %%s part) -lt $(stat -c %%s " INDEX ") && ln " INDEX " whole");
    check_names(expected, BOTH_HIT);
    shell_ok("test whole -ef " INDEX);
}

// `inlined` is named only if `file` is there. The cache is filled while it is not.
static void check_with_and_without(const char *file, const char *inlined)
{
    HP_AUTO_FREE char *with = names_without_cache();
    assert_contains(with, inlined);
    shell_ok("mv %s away", file);
    HP_AUTO_FREE char *without = names_without_cache();
    assert_lacks(without, inlined);
    check_names(without, NO_HIT);
    shell_ok("mv away %s", file);
    check_names(with, BOTH_HIT);
    shell_ok("rm %s", file);
    check_names(without, BOTH_HIT);
}

Test(cache, split_and_shared_files_count_as_they_are_now)
{
    require_tool("dwz");
    build("first", "app");
    shell_ok("sed 's/first/apart/; s/main/split/' app.c >split.c && "
             "gcc -O2 -g -gsplit-dwarf -c split.c && gcc " FLAGS " app.c split.o -o app");
    check_with_and_without("split.dwo", "apart ");
    // Most types must stay in the program, for that to be large enough.
    shell_ok("seq -f 'struct both%%g { float a, b, c, d; };' 50 >>app.c && "
             "gcc " FLAGS " -gz=none app.c -o app && sed -i '1,2000s/.*//' app.c && "
             "gcc " FLAGS " -gz=none app.c -o twin && dwz -m shared.debug -r app twin && "
             "objcopy --compress-debug-sections app");
    check_with_and_without("shared.debug", "first ");
}

Test(cache, one_that_cannot_be_written_changes_no_name)
{
    build("first", "app");
    HP_AUTO_FREE char *expected = names_without_cache();
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){32 << 10, before.rlim_max}), 0);
    check_names(expected, NO_HIT);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    check_names(expected, INDEX_HIT); // which was small enough

    // Root writes anywhere, so it hands the folder to another user and acts as that one.
    uid_t self = geteuid(), user = self ? self : 65534;
    shell_ok("chown -R %u .cache && chmod -R a-w .cache", user);
    check_names(expected, user == self ? BOTH_HIT : NO_HIT);
    setenv("XDG_CACHE_HOME", shell_ok("printf %%s \"$HOME/.cache\""), true);
    cr_assert_eq(seteuid(user), 0);
    check_names(expected, BOTH_HIT);
    cr_assert_eq(utimensat(AT_FDCWD, "app", NULL, 0), 0);
    check_names(expected, NO_HIT);
    check_names(expected, NO_HIT);
    cr_assert_eq(seteuid(self), 0);
    shell_ok("chmod -R u+w .cache");
}
