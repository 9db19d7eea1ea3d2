#include "bench/harness/options.h"

#include <getopt.h>
#include <math.h>
#include <strings.h>

#include "base/estimate.h"
#include "base/output_file.h"
#include "base/param.h"
#include "base/text.h"

// Those without help are spelled as Google Benchmark spells them, so that its tools can run us.
static const struct flag {
    const char *name;
    int code;
    const char *value, *help;
} flags[] = {
    {"filter", 'f', "REGEX", "run only benchmarks whose name matches"},
    {"list", 'l', NULL, "print the names, and run nothing"},
    {"time", 't', "TIME", "stop repeating a benchmark after this long (default 2s)"},
    {"precision", 'p', "PCT", "or once its interval is within this (default 0.5)"},
    {"repetitions", 'r', "N", "repeat exactly this often instead; at least 6"},
    {"warmup", 'w', "TIME", "unmeasured start of each repetition (default 5ms)"},
    {"timeout", 'T', "TIME", "a set-up or iteration this long has hung (default 20s)"},
    {"vs", 'v', "PROGRAM", "interleave with this older build, and give each ratio"},
    {"no-counters", 'n', NULL, "leave the hardware counters alone"},
    {"once", '1', NULL, "run one iteration of each in this process, as under a debugger"},
    {"format", 'F', "FORMAT", "text, json, or gbench for Google Benchmark's JSON"},
    {"json", 'j', NULL, "short for --format json"},
    {"output", 'o', "FILE", "write the results to this file"},
    {"help", 'h', NULL, "show this help"},
    {"benchmark_filter", 'f', "", NULL},
    {"benchmark_list_tests", 'l', NULL, NULL},
    {"benchmark_repetitions", 'R', "", NULL},
    {"benchmark_format", 'G', "", NULL},
    {"benchmark_out", 'O', "", NULL},
    {"benchmark_out_format", 'J', "", NULL},
};

static const char *const our_formats[] = {"text", "json", "gbench"};

static bool parse_number(const char *text, double least, double most, double *out)
{
    char *end;
    *out = strtod(text, &end);
    return end > text && !*end && *out >= least && *out <= most;
}

static bool parse_seconds(const char *text, double least, double *out)
{
    *out = hp_duration_parse(text);
    return *out >= least && *out <= 1e6;
}

static bool parse_format(const char *text, const char *const names[3], enum hp_bench_format *out)
{
    for (*out = 0; *out < 3; ++*out)
        if (names[*out] && strcasecmp(text, names[*out]) == 0)
            return true;
    return false;
}

// Returns what the value should have been, or NULL.
static const char *take(int code, const char *value, struct hp_bench_options *options)
{
    static const char *const duration = "a time such as 2s or 500ms";
    static const char *const their_formats[] = {"console", NULL, "json"};
    options->list |= code == 'l';
    options->once |= code == '1';
    options->no_counters |= code == 'n';
    options->help |= code == 'h';
    options->has_format |= code == 'j' || code == 'F' || code == 'G';
    switch (code) {
    case 'f':
        options->filter = value;
        return NULL;
    case 'v':
        options->other_program = value;
        return NULL;
    case 'o':
        options->output_path = hp_equal(value, "-") ? NULL : value;
        return NULL;
    case 'O':
        options->google_output_path = value;
        return NULL;
    case 'j':
        options->format = HP_BENCH_JSON;
        return NULL;
    case 'F':
        return parse_format(value, our_formats, &options->format) ? NULL : "text, json or gbench";
    case 'G':
        return parse_format(value, their_formats, &options->format) ? NULL : "console or json";
    case 'J':
        return hp_equal(value, "json") ? NULL : "json";
    case 't':
        return parse_seconds(value, 0, &options->seconds) ? NULL : duration;
    case 'w':
        return parse_seconds(value, 0, &options->warmup_seconds) ? NULL : duration;
    case 'T':
        return parse_seconds(value, 0.1, &options->timeout_seconds) ? NULL : "at least 100ms";
    case 'p':
        return parse_number(value, 0, 100, &options->precision_pct) ? NULL : "from 0 to 100";
    case 'r':
    case 'R':
        if (!parse_number(value, code == 'r' ? HP_FEWEST_FOR_INTERVAL : 1, 1e5,
                          &options->repetitions))
            return "a number from 6 to 100000";
        options->repetitions = fmax(options->repetitions, HP_FEWEST_FOR_INTERVAL);
        return NULL;
    default:
        return NULL;
    }
}

static struct hp_error *take_implied_format(struct hp_bench_options *options)
{
    const char *implied = options->output_path && !options->has_format
                              ? hp_output_file_format(options->output_path)
                              : NULL;
    return !implied || parse_format(implied, our_formats, &options->format)
               ? NULL
               : hp_error_create(HP_ERROR_USAGE,
                                 "there is no format '%s', which the file's name implies", implied);
}

struct hp_error *hp_bench_options_parse(int argc, char **argv, struct hp_bench_options *out)
{
    *out = (struct hp_bench_options){
        .seconds = 2, .precision_pct = 0.5, .warmup_seconds = 0.005, .timeout_seconds = 20};
    struct option table[HP_COUNT(flags) + 1] = {0};
    for (size_t i = 0; i < HP_COUNT(flags); i++) {
        int argument = flags[i].value  ? required_argument
                       : flags[i].help ? no_argument
                                       : optional_argument;
        table[i] = (struct option){flags[i].name, argument, NULL, flags[i].code};
    }
    optind = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, "+:ho:", table, NULL)) != -1;
         word = optind) {
        if (code == '?' || code == ':')
            return hp_error_create(
                HP_ERROR_USAGE, code == ':' ? "option '%s' needs a value" : "unknown option '%s'",
                argv[word]);
        const char *wanted = take(code, optarg, out);
        if (wanted)
            return hp_error_create(HP_ERROR_USAGE, "%.*s must be %s, not '%s'",
                                   (int)strcspn(argv[word], "="), argv[word], wanted, optarg);
    }
    return optind < argc ? hp_error_create(HP_ERROR_USAGE, "unexpected argument '%s'", argv[optind])
                         : take_implied_format(out);
}

void hp_bench_options_write_help(const char *program, FILE *out)
{
    fprintf(out, "Usage: %s [OPTIONS]\n\nRuns this program's benchmarks.\n\n", program);
    for (size_t i = 0; i < HP_COUNT(flags) && flags[i].help; i++)
        fprintf(out, "  --%s %-*s%s\n", flags[i].name, 16 - (int)strlen(flags[i].name),
                flags[i].value ? flags[i].value : "", flags[i].help);
    fprintf(out, "\n`hotprof bench %s` also stores, compares and profiles them.\n", program);
}
