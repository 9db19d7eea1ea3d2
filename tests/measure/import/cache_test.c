// Whatever state the cache is in, the names are those of a run without it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/files.h"
#include "symbolize/binary_names.h"
#include "symbolize/cache.h"
#include "symbolize/code_rules.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

static void enter(void)
{
    scratch_enter();
    unsetenv("XDG_CACHE_HOME");
}

TestSuite(cache, .init = enter, .fini = scratch_leave);

#define BUILD_ID "00112233445566778899aabbccddeeff"
#define FLAGS "-O2 -g -gz -fno-eliminate-unused-debug-types -Wl,--build-id=0x" BUILD_ID
#define DWARF ".cache/hotprof/" BUILD_ID ".dwarf"
#define SYMBOLS ".cache/hotprof/" BUILD_ID ".symbols"

enum {
    NO_HIT,
    DWARF_HIT,
    SYMBOLS_HIT,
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
    hp_cache_save(&key, &(struct iovec){(void *)bytes, size}, 1);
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

Test(cache, a_chosen_folder_that_is_missing_is_made)
{
    HP_AUTO_FREE char *here = getcwd(NULL, 0), *chosen = hp_format("%s/new/", here);
    setenv("XDG_CACHE_HOME", chosen, true);
    save(key_of("entry", "key"), "bytes", 5);
    cr_assert(loads(key_of("entry", "key"), "bytes", 5));
    shell_ok("test -f new/hotprof/entry");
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

Test(cache, small_entries_are_bounded_in_number)
{
    save(key_of("first", "key"), "x", 1);
    shell_ok("cd .cache/hotprof && for h in $(seq 0 9); do tee $(seq $((h*100)) $((h*100+99))) "
             "<first; done >/dev/null && touch -d @1 first 7");
    save(key_of("last", "key"), "x", 1);
    shell_ok("cd .cache/hotprof && test $(ls | wc -l) = 1000 -a -e last -a ! -e first -a ! -e 7");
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

// The types and the variables give it enough debug information and symbols to be cached.
static void build(const char *inlined, const char *output)
{
    shell_ok("{ seq 2000 | sed 's/.*/struct s& { long a, b, c, d; } v&;/'; "
             "echo 'static inline int %s(int x) { return x * x + x / 7; }'; "
             "echo 'int main(int n, char **v) { return %s(n) + **v; }'; } >app.c && "
             "gcc " FLAGS " app.c -o %s",
             inlined, inlined, output);
}

static struct hp_name_source *open_app(void)
{
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, "app"), "./app");
    return hp_binary_names_create(binary);
}

static uint64_t address_of(const char *function)
{
    return strtoull(shell_ok("nm app | grep ' T %s$'", function), NULL, 16);
}

static void name_only(const char *function)
{
    struct hp_name_source *source = open_app();
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    source->name(source, address_of(function), &names);
    source->destroy(source);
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
    cr_assert_eq((strstr(mapped, DWARF) ? DWARF_HIT : 0) |
                     (strstr(mapped, SYMBOLS) ? SYMBOLS_HIT : 0),
                 expected_hits);
    source->destroy(source);
    char *text = hp_format("gap %d\n", names.evidence.debug_gap);
    HP_EACH (frame, names.frames) {
        const struct hp_function *function = &names.functions.items[frame->function];
        hp_append(&text, "%s %u %s:%u\n", function->name, function->line, frame->file, frame->line);
    }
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
        damage(i % 2 ? DWARF : SYMBOLS, &seed);
        check_names(expected, i % 2 ? SYMBOLS_HIT : DWARF_HIT);
    }
    static const char *const obstacles[] = {"mkdir", "mkfifo", "ln -s ../../app"};
    for (size_t i = 0; i < HP_COUNT(obstacles); i++) {
        shell_ok("rm -r " DWARF " && %s " DWARF, obstacles[i]);
        check_names(expected, SYMBOLS_HIT);
    }
    shell_ok("rm -r .cache && touch .cache");
    check_names(expected, NO_HIT);
}

Test(cache, a_debug_file_that_appears_changes_or_goes_is_followed_under_one_build_id)
{
    build("first", "one");
    build("other", "two");
    shell_ok("for f in one two; do objcopy --only-keep-debug $f $f.debug; done && "
             "cp one.debug app.debug && objcopy -S --add-gnu-debuglink=app.debug one app && "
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

static char *build_two_units(const char *flags)
{
    build("first", "app");
    shell_ok("tail -2 app.c | sed 's/first/second/; s/main/other/' >other.c && "
             "echo 'int last(int n) { return second(n + 1); }' >>other.c && "
             "gcc " FLAGS " %s app.c other.c -o app",
             flags);
    char *expected = names_without_cache();
    assert_contains(expected, "second ");
    return expected;
}

Test(cache, the_index_of_plain_dwarf_grows_by_what_is_new)
{
    HP_AUTO_FREE char *expected = build_two_units("-gz=none");
    static const char *const functions[] = {"main", "other", "last"};
    shell_ok("touch part");
    for (size_t i = 0; i < HP_COUNT(functions); i++) {
        name_only(functions[i]);
        shell_ok("test $(stat -c %%s part) -lt $(stat -c %%s " DWARF ") && ln -f " DWARF " part");
        name_only(functions[i]);
        shell_ok("test part -ef " DWARF);
    }
    check_names(expected, BOTH_HIT);
}

Test(cache, the_index_of_small_compressed_dwarf_grows_by_units)
{
    HP_AUTO_FREE char *expected = build_two_units("");
    name_only("main");
    shell_ok("ln " DWARF " part");
    name_only("main");
    shell_ok("test part -ef " DWARF);
    name_only("other");
    shell_ok("test $(stat -c %%s part) -lt $(stat -c %%s " DWARF ") && ln -f " DWARF " part");
    name_only("last");
    shell_ok("test part -ef " DWARF);
    check_names(expected, BOTH_HIT);
}

Test(cache, compressed_dwarf_is_inflated_once_if_there_is_time_to_spare)
{
    HP_AUTO_FREE char *expected = build_two_units("");
    struct hp_name_source *source = open_app();
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    source->name(source, address_of("main"), &names);
    while (source->work_ahead(source))
        continue;
    source->destroy(source);
    shell_ok("ln " DWARF " whole && test $(stat -c %%s whole) -lt 2000");
    check_names(expected, BOTH_HIT);
    shell_ok("test whole -ef " DWARF);
}

Test(cache, large_compressed_dwarf_is_indexed_whole_by_the_first_run)
{
    free(build_two_units("-gz=none"));
    shell_ok("objcopy --dump-section .debug_str=strings app && truncate -s +33M strings && "
             "objcopy --update-section .debug_str=strings app && "
             "objcopy --compress-debug-sections app");
    HP_AUTO_FREE char *expected = names_without_cache();
    assert_contains(expected, "second ");
    name_only("main");
    shell_ok("ln " DWARF " whole");
    check_names(expected, BOTH_HIT);
    shell_ok("test whole -ef " DWARF);
}

Test(cache, a_debug_file_that_is_overwritten_before_it_is_read_gives_no_wrong_name)
{
    free(build_two_units("-gz=none"));
    uint64_t in_main = address_of("main"), in_other = address_of("other");
    shell_ok("objcopy --only-keep-debug app app.debug && "
             "objcopy -g --add-gnu-debuglink=app.debug app");
    name_only("main");
    struct hp_name_source *source = open_app();
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    source->name(source, in_main, &names);
    shell_ok("ln " DWARF " before && sed 's/second/wrong_/' app.debug >new && cat new >app.debug");
    for (uint64_t address = in_other; address < in_other + 16; address++)
        source->name(source, address, &names);
    source->destroy(source);
    cr_assert(hp_string_find(&names.strings, "other") && !hp_string_find(&names.strings, "wrong_"));
    cr_assert_eq(names.evidence.debug_gap, HP_DEBUG_STALE);
    shell_ok("test before -ef " DWARF);
}

// `inlined` is named only if `file` is there. The cache is filled while it is not.
static void check_with_and_without(const char *file, const char *inlined, int hits_on_change)
{
    HP_AUTO_FREE char *with = names_without_cache();
    assert_contains(with, inlined);
    shell_ok("mv %s away", file);
    HP_AUTO_FREE char *without = names_without_cache();
    assert_lacks(without, inlined);
    check_names(without, NO_HIT);
    shell_ok("mv away %s", file);
    check_names(with, hits_on_change);
    check_names(with, BOTH_HIT);
    shell_ok("rm %s", file);
    check_names(without, hits_on_change);
}

Test(cache, split_and_shared_files_count_as_they_are_now)
{
    require_tool("dwz");
    build("first", "app");
    shell_ok("tail -2 app.c | sed 's/first/apart/; s/main/split/' >split.c && "
             "gcc -O2 -g -gsplit-dwarf -c split.c && gcc " FLAGS " app.c split.o -o app");
    check_with_and_without("split.dwo", "apart ", BOTH_HIT);
    // Most types must stay in the program, for that to be large enough.
    shell_ok("seq -f 'struct both%%g { float a, b, c, d; };' 50 >>app.c && "
             "gcc " FLAGS " -gz=none app.c -o app && sed -i '1,2000s/.*//' app.c && "
             "gcc " FLAGS " -gz=none app.c -o twin && dwz -m shared.debug -r app twin && "
             "objcopy --compress-debug-sections app");
    check_with_and_without("shared.debug", "first ", SYMBOLS_HIT);
}

Test(cache, one_that_cannot_be_written_changes_no_name)
{
    build("first", "app");
    HP_AUTO_FREE char *expected = names_without_cache();
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){256, before.rlim_max}), 0);
    check_names(expected, NO_HIT);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    check_names(expected, NO_HIT);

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

// A checksum of the rule, the extent and the name at each `stride`th byte of the code of ./library.
static uint32_t sum_of_answers(uint64_t stride, size_t expected_hits)
{
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, "library"), "./library");
    HP_SCOPED(hp_arena_deinit) struct hp_arena arena = {0};
    HP_SCOPED(hp_names_deinit) struct hp_names names = {0};
    struct hp_code_rules *rules = hp_code_rules_create(binary, &arena);
    struct hp_name_source *source = hp_binary_names_create(binary);
    HP_AUTO_VEC hp_bytes answers = {0};
    HP_EACH (segment, binary->code) {
        for (uint64_t offset = segment->start; offset < segment->end; offset += stride) {
            uint64_t vaddr = offset + segment->value;
            struct hp_unwind_rule rule;
            struct hp_range valid, extent = hp_code_rules_extent(rules, vaddr);
            if (hp_code_rules_find_usual(rules, vaddr, &rule, &valid)) {
                const uint64_t numbers[] = {rule.kind, rule.cfa_register, rule.cfa_offset,
                                            valid.start, valid.end};
                hp_put(&answers, numbers, sizeof(numbers));
                hp_put(&answers, rule.saved_at, sizeof(rule.saved_at));
            }
            hp_put(&answers, &extent, sizeof(extent));
            source->name(source, vaddr, &names);
        }
    }
    HP_EACH (frame, names.frames) {
        const struct hp_function *function = &names.functions.items[frame->function];
        hp_put(&answers, function->name, strlen(function->name));
        if (function->signature)
            hp_put(&answers, function->signature, strlen(function->signature));
    }
    static const char *const kinds[] = {".rules\n", ".extents\n", ".demangled\n"};
    HP_AUTO_FREE char *mapped = hp_read_file(NULL, "/proc/self/maps");
    size_t hits = 0;
    for (size_t i = 0; i < HP_COUNT(kinds); i++)
        hits += strstr(mapped, kinds[i]) != NULL;
    cr_assert_eq(hits, expected_hits);
    source->destroy(source);
    hp_code_rules_destroy(rules);
    return crc32(0, answers.items, answers.count);
}

Test(cache, rules_and_demangled_names_are_the_same_cold_warm_damaged_and_without)
{
    shell_ok("cp $(gcc -print-file-name=libstdc++.so.6) library");
    setenv("HOTPROF_CACHE_MB", "0", true);
    uint32_t sparse = sum_of_answers(1009, 0), dense = sum_of_answers(97, 0);
    unsetenv("HOTPROF_CACHE_MB");
    cr_assert_eq(sum_of_answers(1009, 0), sparse);
    cr_assert_eq(sum_of_answers(1009, 3), sparse);
    shell_ok("ln .cache/hotprof/*.rules few");
    cr_assert_eq(sum_of_answers(97, 3), dense);
    shell_ok("ln .cache/hotprof/*.rules more && test $(stat -c %%s few) -lt $(stat -c %%s more)");
    cr_assert_eq(sum_of_answers(97, 3), dense);
    shell_ok("test more -ef .cache/hotprof/*.rules");
    shell_ok("for f in .cache/hotprof/*; do printf 'damage!!' | dd of=$f bs=1 seek=999 "
             "conv=notrunc; done");
    cr_assert_eq(sum_of_answers(1009, 0), sparse);
    cr_assert_eq(sum_of_answers(97, 3), dense);
}
