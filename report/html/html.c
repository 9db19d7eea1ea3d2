// The page is its style sheet, its data as JSON, and the scripts that draw it. page/types.d.ts
// describes the data.
#include "report/html/html.h"

#include "base/embedded.h"
#include "base/text.h"
#include "profile/call_tree.h"

extern const struct hp_embedded_file hp_page_files[];

static void write_files(const char *extension, const char *tag, FILE *out)
{
    for (const struct hp_embedded_file *file = hp_page_files; file->name; file++)
        if (hp_ends_with(file->name, extension))
            fprintf(out, "<%s>\n%s</%s>\n", tag, file->text, tag);
}

// Without a `<`, no text can end the script element or open a comment in it.
static void write_json(const cJSON *json, FILE *out)
{
    HP_AUTO(cJSON) cJSON *printable = hp_json_printable(json);
    HP_AUTO_FREE char *text = hp_json_print(printable, false),
                      *safe = hp_text_escape(text, "<", "\\u003c");
    fputs(safe, out);
}

static const char *kind_of(const struct hp_profile *profile, uint32_t function)
{
    uint32_t module = profile->functions.items[function].module;
    return profile->modules.items[module].kind == HP_MODULE_KERNEL ? "kernel"
           : hp_profile_is_own_code(profile, function)             ? "own"
                                                                   : "library";
}

static void add_frame(cJSON *frames, const char *name, const char *module, const char *kind)
{
    hp_json_add(frames, NULL, cJSON_CreateStringArray((const char *[]){name, module, kind}, 3));
}

// The nodes are printed as they come, since there may be millions.
// Counts are divided by `repeats`, as times already are.
static void write_stacks(const struct hp_selection *selection, size_t repeats, FILE *out)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO(cJSON) cJSON *frames = hp_json_array();
    HP_AUTO_VEC hp_call_tree tree = hp_call_tree_build(selection);
    HP_SCOPED(hp_map_deinit) struct hp_map numbers = {0};
    fputs("{\"nodes\":[", out);
    for (size_t i = 1; i < tree.count; i++) {
        const struct hp_call_node *node = &tree.items[i];
        if (!hp_map_get(&numbers, node->function, 0)) {
            hp_map_put(&numbers, node->function, 0, numbers.count + 1);
            if (node->function == HP_CALL_TRUNCATED)
                add_frame(frames, HP_TRUNCATED_NAME, "", "missing");
            else
                add_frame(
                    frames, hp_call_node_name(profile, node),
                    profile->modules.items[profile->functions.items[node->function].module].name,
                    kind_of(profile, node->function));
        }
        fprintf(out, "%s%u,%lu,%lu", i > 1 ? "," : "", node->parent,
                hp_map_get(&numbers, node->function, 0) - 1, (uint64_t)node->self_weight);
    }
    double missed = selection->account.missed_weight;
    if (missed > 0) {
        add_frame(frames, HP_MISSED_NAME, "", "missing");
        fprintf(out, "%s0,%zu,%.0f", tree.count > 1 ? "," : "", numbers.count, missed);
    }
    fputs("],\"frames\":", out);
    write_json(frames, out);
    struct hp_account account = selection->account;
    bool is_time = account.seconds_per_weight > 0;
    fprintf(out, ",\"whole\":%.0f,\"weight_per_sample\":%.0f,\"scale\":%.17g,\"is_time\":%s}",
            account.whole_weight, account.samples ? account.weight / account.samples : 0,
            is_time ? account.seconds_per_weight : 1.0 / repeats, is_time ? "true" : "false");
}

void hp_html_write(const char *key, const cJSON *data, const struct hp_selection *selections,
                   size_t count, FILE *out)
{
    fputs("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>hotprof</title>\n",
          out);
    write_files(".css", "style", out);
    fprintf(out,
            "</head>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
            "<script id=\"data\" type=\"application/json\">{\"%s\":",
            key);
    write_json(data, out);
    fputs(",\"stacks\":[", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        write_stacks(&selections[i], count > 1 ? hp_run_repeat_count(selections[i].run) : 1, out);
    }
    fputs("]}</script>\n", out);
    write_files(".js", "script", out);
    fputs("</body>\n</html>\n", out);
}
