#include <criterion/criterion.h>
#include <unistr.h>

#include "base/text.h"
#include "tests/support/random.h"

Test(text, any_bytes_become_one_valid_line_within_the_width)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t state = seed;
        char bytes[41] = "";
        random_fill(&state, bytes, random_below(&state, 40));
        HP_AUTO_FREE char *printable = hp_text_printable(bytes),
                          *elided = hp_text_elide(printable, 12);
        cr_assert_null(u8_check((const uint8_t *)elided, strlen(elided)), "seed %lu", seed);
        cr_assert_null(strpbrk(printable, "\033\n\r\b\177"), "seed %lu", seed);
        cr_assert_leq(hp_text_width(elided), 12, "seed %lu", seed);
    }
}

Test(text, good_text_is_kept)
{
    HP_AUTO_FREE char *printable = hp_text_printable("naïve 名前");
    cr_assert_str_eq(printable, "naïve 名前");
    cr_assert_eq(hp_text_width(printable), 10);
}

Test(text, commands_are_quoted)
{
    HP_AUTO_FREE char *command = hp_text_command((char *[]){"sh", "-c", "echo 'a b'", "", NULL});
    cr_assert_str_eq(command, "sh -c 'echo '\\''a b'\\''' ''");
}
