#include "base/files.h"
#include "tests/mcp/exchange.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(message);

enum {
    MUTANTS_OF_EACH = 300
};

// Overwrites a stretch with a piece of JSON, or cuts the message there.
static char *mutate(const char *message, uint64_t *seed)
{
    static const char *const pieces[] = {"\"",   "\\", "\\u0000", "\\ud800", "[",    "]",   "{",
                                         "}",    ",",  ":",       "null",    "true", "-",   "1e999",
                                         "\xff", "\r", "0",       "\"\"",    "é",    "\\n", "%s"};
    size_t size = strlen(message), at = random_next(seed) % size;
    size_t skipped = random_next(seed) % 8 ? random_next(seed) % 4 : size;
    return hp_format("%.*s%s%s", (int)at, message, pieces[random_next(seed) % HP_COUNT(pieces)],
                     message + HP_MIN(at + skipped, size));
}

Test(message, every_mutant_gets_a_well_formed_reply)
{
    HP_AUTO(hp_mcp_server) struct hp_mcp_server *server = harmless_server();
    HP_AUTO_FREE char *samples = hp_read_file(NULL, HP_SOURCE_DIR "/tests/mcp/samples.jsonl");
    uint64_t seed = 1;
    int count = 0;
    for (char *rest = samples, *sample; (sample = strsep(&rest, "\n")) && *sample; count++) {
        for (int i = 0; i < MUTANTS_OF_EACH; i++) {
            HP_AUTO_FREE char *text = i ? mutate(sample, &seed) : hp_strdup(sample);
            const char *fault =
                fault_in_reply(server, i % HP_MCP_REVISION_COUNT, text, strlen(text));
            cr_assert_null(fault, "the reply to %s is wrong: %s", text, fault);
        }
    }
    cr_assert_gt(count, 10);
}

Test(message, a_whole_request_is_answered_by_its_id)
{
    static const char *const cases[][3] = {
        {"7", "\"a\\ud83d \\ude00 \\ud83d\\ude00\"", "\"id\":7,\"result\""},
        {"\"\\ud83d\"", "1", "\"id\":\"\\ud83d\",\"result\""},
        {"12345678901234567890", "NaN", "\"id\":12345678901234567890,\"error\""},
        {"\"x\"", "'$(printf [%.0s {1..70})$(printf ]%.0s {1..70})'", "\"id\":\"x\",\"error\""},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        assert_contains(shell_ok("echo '{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"params\":"
                                 "{\"id\":1,\"a\":%s},\"id\":%s}' | hotprof mcp-serve",
                                 cases[i][1], cases[i][0]),
                        cases[i][2]);
}
