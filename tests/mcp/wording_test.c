// A client has neither flags nor commands, so nothing that reaches it may name one.
#include "base/text.h"
#include "cli/command.h"
#include "mcp/catalogue.h"
#include "report/topdown/explain.h"
#include "tests/support/shell.h"
#include "tma/guide/guide.h"

SCRATCH_SUITE(wording);

// All but the command line, the benchmark harness and the server's own start-up.
#define BELOW_THE_FRONTS "base profile sampler symbolize tma store measure report"

// Other programs' command lines stand in backticks.
static void assert_no_flag_or_command(const char *text)
{
    HP_AUTO_FREE char *prose = hp_format(" %s ", text);
    bool quoted = false;
    for (char *at = prose; *at; at++) {
        quoted ^= *at == '`';
        cr_assert(!quoted || !hp_starts_with(at, "`hotprof"), "a command in: %s", text);
        *at = quoted || strchr("`(),.;:=\n", *at) ? ' ' : *at;
    }
    HP_EACH_COMMAND (command) {
        HP_AUTO_FREE char *named = hp_format(" hotprof %s ", (*command)->name);
        assert_lacks(prose, named);
        HP_AUTO_VEC hp_params params = {0};
        hp_params_add(&params, strstr(prose, " -") ? (*command)->params : NULL);
        HP_EACH (param, params) {
            HP_AUTO_FREE char *flag = hp_param_flag(param), *spelt = hp_format(" --%s ", flag);
            assert_lacks(prose, spelt);
            if (param->letter)
                assert_lacks(prose, ((char[]){' ', '-', param->letter, ' ', 0}));
        }
    }
}

static void assert_fit_for_clients(const char *literal)
{
    const struct hp_wording wording = hp_mcp_wording(NULL);
    HP_AUTO_FREE char *text = hp_word_literal(&wording, literal);
    assert_no_flag_or_command(text);
}

// The matches of a Perl pattern in the C files of some folders, a line each. The caller frees it.
static char *matches_in(const char *folders, const char *pattern)
{
    setenv("PATTERN", pattern, true);
    return hp_strdup(shell_ok(
        "cd \"$SOURCE\"; find %s -name '*.[ch]' ! -path base/phrase.c | xargs perl -0 -ne '"
        "s{^\\s*//.*}{}mg; s/\\x27\\\\?\"\\x27//g; s/(?<!\\\\)\"\\s+\"//g; print \"$1\\n\" while "
        "/$ENV{PATTERN}/g'",
        folders));
}

Test(wording, no_note_or_error_that_the_source_can_make_names_one)
{
    HP_AUTO_FREE char *literals =
        matches_in(BELOW_THE_FRONTS " mcp/tools", "\"((?:[^\"\\\\\\n]|\\\\.)*)\"");
    assert_contains(literals, "{frequency=");
    // A literal that starts with a dash is an argument for a program.
    for (char *rest = literals, *line; (line = strsep(&rest, "\n"));)
        if (*line != '-' || strchr(line, ' '))
            assert_fit_for_clients(line);
}

#define CONSTANT_NAME(constant, name) #constant,

// The test above then covers what each code says.
Test(wording, every_note_code_is_raised_below_the_fronts)
{
    static const char *const constants[] = {HP_NOTE_CODES(CONSTANT_NAME)};
    HP_AUTO_FREE char *raised =
        matches_in(BELOW_THE_FRONTS " mcp/tools", "(?<!X\\()(HP_NOTE_\\w+)");
    for (size_t i = 0; i < HP_COUNT(constants); i++)
        assert_contains(raised, constants[i]);
}

Test(wording, every_reference_has_words_in_some_front)
{
    HP_AUTO_FREE char *references =
        matches_in(BELOW_THE_FRONTS, "(?!\\{lambda)(\\{[a-z_]+(?:=[^}\"\\n]*)?\\})");
    const struct hp_wording mcp = hp_mcp_wording(NULL);
    for (char *rest = references, *line; (line = strsep(&rest, "\n")) && *line;) {
        HP_AUTO_FREE char *as_flag = hp_word_literal(&hp_cli_wording, line),
                          *as_argument = hp_word_literal(&mcp, line);
        cr_assert(*as_flag || *as_argument, "nothing is called %s", line);
    }
}

Test(wording, no_explanation_of_a_metric_names_one)
{
    cr_assert_gt(hp_guide_topics()->count, 100);
    HP_EACH (topic, *hp_guide_topics()) {
        HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
        assert_ok(hp_explain(topic->path, &answer));
        HP_AUTO_FREE char *text = NULL;
        size_t size;
        struct hp_view view = {open_memstream(&text, &size), hp_mcp_wording(NULL), .width = 10000};
        assert_ok(hp_answer_write(answer, HP_FORMAT_TEXT, &view));
        assert_ok(hp_answer_write(answer, HP_FORMAT_JSON, &view));
        fclose(view.out);
        assert_no_flag_or_command(text);
    }
    assert_fit_for_clients(hp_guide_methodology());
}

Test(wording, each_front_words_a_fix_in_its_own_terms)
{
    const char *fix = "raise the rate ({frequency=9999}){|}use {no_such_thing}{|}see {doctor}";
    const struct hp_wording mcp = hp_mcp_wording(NULL);
    HP_AUTO_FREE char *with_flags = hp_word_literal(&hp_cli_wording, fix),
                      *with_tools = hp_word_literal(&mcp, fix);
    cr_assert_str_eq(with_flags, "raise the rate (-F 9999), or see `hotprof doctor`");
    assert_contains(with_tools, "=9999), or see ");
    assert_no_flag_or_command(with_tools);

    HP_AUTO_FREE char *phrase = hp_phrase("no function '%s'", "{lambda}"),
                      *text = hp_word(&mcp, phrase);
    cr_assert_str_eq(text, "no function '{lambda}'");
}
