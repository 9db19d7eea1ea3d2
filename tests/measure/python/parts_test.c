// The readers of Python's tables and memory, without a process.
#include "symbolize/runtimes/python/lines.h"
#include "symbolize/runtimes/python/scopes.h"
#include "tests/support/random.h"
#include "tests/support/report.h"

SCRATCH_SUITE(python_parts);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void assert_lines(unsigned minor, const char *table, size_t size, const char *expected)
{
    HP_AUTO_VEC hp_ranges lines = hp_python_decode_lines(minor, hp_cursor_over(table, size), 10);
    HP_AUTO_FREE char *text = NULL;
    HP_EACH (range, lines)
        hp_append(&text, "%ju:%ju ", (uintmax_t)range->start, (uintmax_t)range->value);
    cr_assert_str_eq(text, expected);
}

Test(python_parts, line_tables_step_back_and_skip)
{
    assert_lines(9, "\x00\x01\x04\x02\x06\xff", 6, "0:11 4:13 10:12 ");
    assert_lines(10, "\x04\x01\x02\x80\x06\xff", 6, "0:11 6:10 ");
    // The same line; one more; no location; 100 more without columns; 2 less in the long form.
    assert_lines(11, "\x81\x00\xd8\x01\x02\xf8\xe8\x48\x03\xf0\x05\x00\x01\x01", 14,
                 "0:10 4:11 8:111 10:109 ");
}

Test(python_parts, names_are_qualified_by_the_source)
{
    HP_SCOPED(hp_python_scopes_deinit) struct hp_python_scopes scopes = {0};
    hp_python_scopes_add(&scopes, "a.py",
                         "class A:\r\n"
                         "    '''\r\n"
                         "class Wrong:\r\n"
                         "    '''\r\n"
                         "# def neither():\r\n"
                         "    @cache(1,\r\n"
                         "2)\r\n"
                         "    async def f(self):\r\n"
                         "        def g(): return '('\r\n"
                         "if A:\r\n"
                         "    def h(): pass\r\n");
    cr_assert_str_eq(hp_python_qualify(&scopes, 0, "a.py", 6, "f"), "A.f");
    cr_assert_str_eq(hp_python_qualify(&scopes, 0, "a.py", 9, "g"), "A.f.<locals>.g");
    cr_assert_str_eq(hp_python_qualify(&scopes, 0, "a.py", 11, "h"), "h");
    cr_assert_str_eq(hp_python_qualify(&scopes, 0, "a.py", 6, "edited"), "edited");
}

// The fuzzer aborts unless a process without damage gives all its frames.
Test(python_parts, sound_memory_is_read_and_damaged_memory_survived)
{
    uint64_t state = 1;
    for (int i = 0; i < 3000; i++) {
        uint8_t input[1 + 4 * 24];
        random_fill(&state, input, sizeof(input));
        input[0] = i % 6;
        cr_assert_eq(LLVMFuzzerTestOneInput(input, 1 + 4 * (i / 6 % 25)), 0);
    }
}

Test(python_parts, the_layouts_are_those_of_the_headers)
{
    const char *made = shell_ok("\"$SOURCE/symbolize/runtimes/python/generate_layouts.sh\" "
                                "$(/usr/bin/python3 -c 'import sysconfig; "
                                "print(sysconfig.get_path(\"include\"))') | sed 1d");
    assert_contains(made, "HP_PY_CODE_LINES");
    assert_contains(shell_ok("cat \"$SOURCE/symbolize/runtimes/python/layouts.inc\""), made);
}
