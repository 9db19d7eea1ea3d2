#include "cli/arguments.h"

#include <getopt.h>
#include <strings.h>

#include "base/output_file.h"
#include "base/text.h"

enum {
    POSITIONAL = 1,
    FIRST_LONG_OPTION = 256
};

static const struct hp_param format_param = HP_PARAM(
    "format", STRING, "FORMAT",
    "how to print the result; by default text, or what the name of the output file implies");
static const struct hp_param json_param = HP_FLAG("json", "short for --format json");
static const struct hp_param csv_param = HP_FLAG("csv", "short for --format csv");
static const struct hp_param output_param =
    HP_PARAM("output", STRING, "FILE",
             "write the result to this file, compressed if it ends in .gz; - is standard output",
             .letter = 'o');
static const struct hp_param help_param = HP_FLAG("help", "show this help", .letter = 'h');

hp_params hp_command_params(const struct hp_command *command)
{
    hp_params params = {0};
    hp_params_add(&params, command->params);
    hp_params_add(&params, HP_PARAMS(&format_param));
    if (hp_command_has_format(command, HP_FORMAT_JSON))
        hp_params_add(&params, HP_PARAMS(&json_param));
    if (hp_command_has_format(command, HP_FORMAT_CSV))
        hp_params_add(&params, HP_PARAMS(&csv_param));
    if (hp_command_has_format(command, HP_FORMAT_FOLDED))
        hp_params_add(&params, HP_PARAMS(&hp_param_roots));
    if (hp_command_has_format(command, HP_FORMAT_HTML))
        hp_params_add(&params, HP_PARAMS(&hp_param_no_source, &hp_param_source_dir));
    hp_params_add(&params, HP_PARAMS(&output_param, &help_param));
    return params;
}

struct parser {
    hp_params params;
    HP_VEC(struct option) options;
    HP_VEC(char) letters;
    size_t next_positional;
};

static void parser_init(struct parser *parser, const struct hp_command *command)
{
    parser->params = hp_command_params(command);
    HP_PUSH(parser->letters, '-'); // words come in order, so that options can end at a program
    HP_PUSH(parser->letters, ':');
    for (size_t i = 0; i < parser->params.count; i++) {
        const struct hp_param *param = &parser->params.items[i];
        bool takes_value = param->type != HP_PARAM_FLAG;
        if (!param->positional || param->flag)
            HP_PUSH(parser->options,
                    {hp_param_flag(param), takes_value, NULL, FIRST_LONG_OPTION + i});
        if (param->letter)
            HP_PUSH(parser->letters, param->letter);
        if (param->letter && takes_value)
            HP_PUSH(parser->letters, ':');
    }
    HP_PUSH(parser->options, {0});
    HP_PUSH(parser->letters, '\0');
}

static void parser_deinit(struct parser *parser)
{
    HP_EACH (option, parser->options)
        free((char *)option->name);
    free(parser->options.items);
    free(parser->letters.items);
    free(parser->params.items);
}

// Sets `*ends_options` once a program's own arguments begin.
static struct hp_error *take_positional(struct parser *parser, const char *word, cJSON *args,
                                        bool *ends_options)
{
    for (; parser->next_positional < parser->params.count; parser->next_positional++) {
        const struct hp_param *param = &parser->params.items[parser->next_positional];
        if (!param->positional)
            continue;
        *ends_options = param->type == HP_PARAM_COMMAND;
        parser->next_positional += param->type != HP_PARAM_COMMAND && param->type != HP_PARAM_LIST;
        return hp_param_parse(param, word, args);
    }
    return hp_error_create(HP_ERROR_USAGE, "unexpected argument '%s'", word);
}

// A setting may be overridden, but a second thing to act on must not silently replace the first.
static struct hp_error *take_value(const struct hp_param *param, const char *text, cJSON *args)
{
    static const char *const settings[] = {"db", "cwd", "format"};
    bool is_single = (param->type == HP_PARAM_STRING || hp_equal(param->name, "pid")) &&
                     !param->joins &&
                     hp_text_index(param->name, settings, HP_COUNT(settings)) == HP_COUNT(settings);
    HP_AUTO(cJSON)
    cJSON *earlier = is_single ? cJSON_Duplicate(hp_json_get(args, param->name), false) : NULL;
    HP_TRY(hp_param_parse(param, text, args));
    return earlier && !cJSON_Compare(earlier, hp_json_get(args, param->name), true)
               ? hp_error_create(HP_ERROR_USAGE, "it takes one value, and was given two")
               : NULL;
}

static struct hp_error *take_option(const struct parser *parser, int code, const char *word,
                                    cJSON *args)
{
    for (size_t i = 0; i < parser->params.count; i++) {
        const struct hp_param *param = &parser->params.items[i];
        if (code == param->letter || code == FIRST_LONG_OPTION + (int)i) {
            HP_AUTO_FREE char *flag = hp_param_flag(param);
            return hp_error_context(take_value(param, optarg, args), "--%s", flag);
        }
    }
    return hp_error_create(HP_ERROR_USAGE,
                           code == ':' ? "option '%s' needs a value" : "unknown option '%s'", word);
}

static struct hp_error *take_words(struct parser *parser, int argc, char **argv, cJSON *args)
{
    bool ends_options = false;
    optind = 0;
    for (int word = 1, code;
         !ends_options &&
         (code = getopt_long(argc, argv, parser->letters.items, parser->options.items, NULL)) != -1;
         word = optind)
        HP_TRY(code == POSITIONAL ? take_positional(parser, optarg, args, &ends_options)
                                  : take_option(parser, code, argv[word], args));
    for (int word = optind; word < argc; word++)
        HP_TRY(take_positional(parser, argv[word], args, &ends_options));
    return NULL;
}

static struct hp_error *choose_format(const struct hp_command *command,
                                      struct hp_command_line *line)
{
    const char *name = hp_json_string(line->args, format_param.name);
    const struct hp_param *shorthands[] = {&json_param, &csv_param};
    for (size_t i = 0; i < HP_COUNT(shorthands); i++) {
        if (!hp_json_bool(line->args, shorthands[i]->name))
            continue;
        if (name && strcasecmp(name, shorthands[i]->name) != 0)
            return hp_error_create(HP_ERROR_USAGE, "the result cannot be both %s and %s", name,
                                   shorthands[i]->name);
        name = shorthands[i]->name;
    }
    const char *implied =
        name || !line->output_path ? NULL : hp_output_file_format(line->output_path);
    name = name ? name : implied ? implied : hp_format_names[hp_command_default_format(command)];
    HP_AUTO_FREE char *offered = NULL;
    for (line->format = 0; line->format < HP_FORMAT_COUNT; line->format++) {
        if (!hp_command_has_format(command, line->format))
            continue;
        if (strcasecmp(name, hp_format_names[line->format]) == 0)
            return NULL;
        hp_append(&offered, "%s%s", offered ? ", " : "", hp_format_names[line->format]);
    }
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "'%s' has no format '%s'%s", command->name,
                                         name, implied ? ", which the file's name implies" : ""),
                         "%s one of %s",
                         implied ? "rename the file, or give --format with" : "choose", offered);
}

struct hp_error *hp_command_line_parse(const struct hp_command *command, int argc, char **argv,
                                       struct hp_command_line *out)
{
    *out = (struct hp_command_line){.args = hp_json_object()};
    HP_SCOPED(parser_deinit) struct parser parser = {0};
    parser_init(&parser, command);
    HP_TRY(take_words(&parser, argc, argv, out->args));
    if ((out->wants_help = hp_json_bool(out->args, help_param.name)))
        return NULL;

    const char *path = hp_json_string(out->args, output_param.name);
    out->output_path = path ? hp_strdup(path) : NULL;
    HP_TRY(choose_format(command, out));
    if (hp_json_get(out->args, hp_param_roots.name) && out->format != HP_FORMAT_FOLDED)
        return hp_error_create(HP_ERROR_USAGE, "--roots goes with --format folded");
    HP_EACH (param, parser.params) {
        HP_AUTO(hp_error) struct hp_error *error = hp_param_check(param, out->args);
        HP_AUTO_FREE char *flag = hp_param_flag(param);
        if (error)
            return hp_error_create(error->code, "%s%s %s", param->positional ? "" : "--",
                                   param->positional ? param->placeholder : flag, error->message);
    }
    return NULL;
}

void hp_command_line_deinit(struct hp_command_line *line)
{
    cJSON_Delete(line->args);
    free(line->output_path);
}
