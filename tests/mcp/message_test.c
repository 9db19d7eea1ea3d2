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
