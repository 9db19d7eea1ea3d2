#include "mcp/schema.h"
#include "report/text/style.h"
#include "tests/support/shell.h"

static const struct hp_param wait_param = {
    .name = "wait", .type = HP_PARAM_DURATION, .fallback = "30s"};
static const struct hp_param level_param = {
    .name = "level", .type = HP_PARAM_INTEGER, .least = 1, .most = 6};

Test(param, durations_as_people_type_them)
{
    static const struct {
        const char *text;
        double seconds; // negative if it is refused
    } cases[] = {{"30", 30},         {"1.5s", 1.5},  {" 500 MS ", 0.5}, {"1h30m", 5400},
                 {"2 Minutes", 120}, {"7d", 604800}, {"", -1},          {"1m30", -1},
                 {"-5s", -1},        {"5x", -1},     {"s", -1},         {"1,5s", -1},
                 {"inf", -1}};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        HP_AUTO(cJSON) cJSON *args = cJSON_CreateObject();
        HP_AUTO(hp_error) struct hp_error *error = hp_param_parse(&wait_param, cases[i].text, args);
        cr_assert_eq(error ? -1 : hp_json_number(args, "wait"), cases[i].seconds, "'%s'",
                     cases[i].text);
    }
}

Test(param, validation_names_the_parameter)
{
    static const char *const cases[][2] = {{"{\"level\": 7}", "level: must be from 1 to 6"},
                                           {"{\"level\": 1.5}", "whole number"},
                                           {"{\"level\": \"two\"}", "whole number"},
                                           {"{\"levle\": 2}", "unknown parameter 'levle'"},
                                           {"{\"wait\": \"soon\"}", "not a duration"}};
    const struct hp_tool tool = {.params = HP_PARAMS(&wait_param, &level_param)};
    HP_AUTO(cJSON) cJSON *args = cJSON_CreateObject();
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        HP_AUTO(cJSON) cJSON *given = cJSON_Parse(cases[i][0]), *taken = cJSON_CreateObject();
        HP_AUTO(hp_error) struct hp_error *error = hp_mcp_take_arguments(&tool, given, NULL, taken);
        assert_contains(error ? error->message : "accepted", cases[i][1]);
    }
    HP_AUTO(cJSON) cJSON *given = cJSON_Parse("{\"wait\": null, \"level\": \"2\"}");
    assert_ok(hp_mcp_take_arguments(&tool, given, NULL, args));
    cr_assert_eq(hp_json_number(args, "wait"), 30);
    cr_assert_eq(hp_json_number(args, "level"), 2);
}

Test(style, template_arguments_go_first)
{
    const char *name =
        "std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >::operator<<";
    HP_AUTO_FREE char *roomy = hp_short_name(name, 60), *tight = hp_short_name(name, 30);
    cr_assert_str_eq(roomy, "std::vector<std::pair<…>, std::allocator<…> >::operator<<");
    cr_assert_str_eq(tight, "std::vector<…>::operator<<");
}
