#include "cli/commands/unit.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "store/runs.h"

static bool is_plain(const char *word)
{
    const char *c = word;
    while (isalnum((unsigned char)*c) || (*c && strchr("_-./=:,+@", *c)))
        c++;
    return c > word && !*c;
}

// By systemd.syntax(7): C's escapes within quotes, and `%` doubled. `$` is doubled in arguments,
// which systemd searches for variables, but not in the program's path.
static void write_word(FILE *out, const char *word, const char *doubled)
{
    if (is_plain(word)) {
        fputs(word, out);
        return;
    }
    HP_AUTO_FREE char *printable = hp_text_printable(word);
    bool is_printable = hp_equal(printable, word);
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        if (!is_printable && !isprint(*c))
            fprintf(out, "\\x%02x", *c);
        else if (strchr(doubled, *c))
            fprintf(out, "%c%c", *c, *c);
        else
            fprintf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    fputc('"', out);
}

static void write_option(FILE *out, const struct hp_param *param, const char *value)
{
    HP_AUTO_FREE char *flag = hp_param_flag(param);
    fprintf(out, " --%s%s", flag, value ? " " : "");
    if (value)
        write_word(out, value, "%$");
}

static char *number_text(const struct hp_param *param, double number)
{
    if (param->type != HP_PARAM_DURATION)
        return hp_format("%.15g", number);
    if (fmod(number, 3600) == 0)
        return hp_format("%.0fh", number / 3600);
    return fmod(number, 60) == 0 ? hp_format("%.0fm", number / 60) : hp_format("%.15gs", number);
}

static void write_argument(FILE *out, const struct hp_param *param, const cJSON *value)
{
    if (cJSON_IsString(value) || cJSON_IsTrue(value)) {
        write_option(out, param, cJSON_GetStringValue(value));
    } else if (cJSON_IsNumber(value)) {
        HP_AUTO_FREE char *text = number_text(param, value->valuedouble);
        write_option(out, param, text);
    } else {
        HP_EACH_JSON (label, value) {
            HP_AUTO_FREE char *text = hp_format("%s=%s", label->string, label->valuestring);
            write_option(out, param, text);
        }
    }
}
char *hp_unit_text(const char *program, const struct hp_unit *unit)
{
    char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    fprintf(out,
            "[Unit]\nDescription=%s\nAfter=network.target\n\n[Service]\nType=simple\nExecStart=",
            unit->description);
    write_word(out, program, "%");
    fprintf(out, " %s", unit->command);
    HP_AUTO_VEC hp_params params = {0};
    hp_params_add(&params, unit->params);
    HP_EACH (param, params)
        if (!hp_equal(param->name, hp_param_db.name))
            write_argument(out, param, hp_json_get(unit->args, param->name));
    if (unit->database_file)
        write_option(out, &hp_param_db, unit->database_file);
    if (unit->environment_file) {
        HP_AUTO_FREE char *path = hp_text_escape(unit->environment_file, "%", "%%%%");
        fprintf(out, "\nEnvironmentFile=%s", path);
    }
    fputs("\nRestart=on-failure\nRestartSec=30\n\n[Install]\nWantedBy=multi-user.target\n", out);
    fclose(out);
    return hp_allocated(text);
}

void hp_unit_add_variable(char **environment, const char *name, const char *value)
{
    HP_AUTO_FREE char *escaped = hp_text_escape(value, "\"\\`$", "\\%c");
    hp_append(environment, is_plain(value) && !strchr(value, ':') ? "%s=%s\n" : "%s=\"%s\"\n", name,
              escaped);
}
bool hp_unit_runs(const char *text, const char *command)
{
    static const char *const first_flags[] = {"process", "system-wide", "transport"};
    for (size_t i = 0; i < HP_COUNT(first_flags); i++) {
        HP_AUTO_FREE char *words = hp_format(" %s --%s", command, first_flags[i]);
        if (strstr(text, words))
            return true;
    }
    return false;
}
