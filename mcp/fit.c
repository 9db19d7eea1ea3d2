#include "mcp/fit.h"

#include "base/text.h"
#include "mcp/catalogue.h"
#include "report/text/style.h"

enum {
    TEXT_COLUMNS = 160,
    LONGEST_FINDING = 600,
    FEW_ROWS = 5,
    FEW_MEMBERS = 8,
    LEAST_ROW_BYTES = 8
};

struct limits {
    size_t rows, string_bytes; // 0 for none
};

struct drawing {
    cJSON *data;
    char *text;
};

static void drawing_deinit(struct drawing *drawing)
{
    cJSON_Delete(drawing->data);
    free(drawing->text);
}

struct hp_view hp_reply_view(const struct hp_reply *reply)
{
    return (struct hp_view){.wording = hp_mcp_wording(reply->tool),
                            .width = TEXT_COLUMNS,
                            .has_lead = true,
                            .favoured = hp_arg_flag(&reply->call, &hp_param_tree) ? "call_tree"
                                                                                  : "functions",
                            .top = hp_arg_number(&reply->call, &hp_param_top),
                            .brief = !reply->tool->text_is_json};
}

static char *shorten(const char *text, size_t most_bytes)
{
    size_t length = strlen(text);
    if (!most_bytes || length <= most_bytes)
        return hp_strdup(text);
    const char *head_end = text + most_bytes / 2, *tail = text + length - most_bytes / 2;
    while (head_end > text && (*head_end & 0xc0) == 0x80)
        head_end--;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    return hp_format("%.*s…%s", (int)(head_end - text), text, tail);
}

// An object of strings is a list in effect, as labels are. Notes are the last to go.
static size_t room_in(const cJSON *json, const char *name, struct hp_view *view)
{
    size_t count = cJSON_GetArraySize(json);
    bool is_list = cJSON_IsArray(json) || hp_json_holds_only_strings(json);
    bool is_spared = cJSON_IsObject(json) || hp_equal(name, "warnings") || hp_equal(name, "notes");
    return !is_list || (is_spared && count <= FEW_MEMBERS) ? count
                                                           : hp_view_room(view, name, count);
}

static void cut_json(cJSON *json, const char *name, struct limits limits, struct hp_view *view)
{
    if (cJSON_IsString(json)) {
        HP_AUTO_FREE char *whole = json->valuestring;
        json->valuestring = shorten(whole, limits.string_bytes);
        return;
    }
    size_t room = room_in(json, name, view);
    for (cJSON *item = json->child, *next; item; item = next) {
        next = item->next;
        if (item->string && limits.string_bytes) {
            HP_AUTO_FREE char *whole = item->string;
            item->string = shorten(whole, limits.string_bytes);
        }
        if (room && room--)
            cut_json(item, item->string ? item->string : name, limits, view);
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(json, item));
    }
}

static cJSON *draw_data(const struct hp_reply *reply, struct limits limits, struct hp_view *view)
{
    const struct hp_tool *tool = reply->tool;
    cJSON *data = hp_answer_json(reply->outcome.answer, view, true);
    if (tool->keeps)
        hp_tool_keep_only(data, tool->keeps);
    if (tool->trim)
        tool->trim(reply, view, data);
    hp_json_add_members(data, reply->extra);
    // A declared member has one type, since some models reject schemas with unions.
    for (const struct hp_key *key = tool->keys; key && key->name; key++)
        if (cJSON_IsNull(hp_json_get(data, key->name)))
            cJSON_DeleteItemFromObjectCaseSensitive(data, key->name);
    hp_json_add_string(data, "finding", reply->finding);
    cJSON_InsertItemInArray(data, 0, cJSON_DetachItemFromObjectCaseSensitive(data, "finding"));
    for (cJSON *member = data->child; member && (limits.rows || limits.string_bytes);
         member = member->next)
        cut_json(member, member->string,
                 member == data->child ? (struct limits){0, LONGEST_FINDING} : limits, view);
    if (reply->cuts.count || view->cuts.count)
        hp_tool_list_cuts(reply, view, hp_json_add_array(data, "cut"));
    if (reply->next)
        hp_json_add_string(data, "next", reply->next);
    return data;
}

static void write_line(struct hp_view *view, const char *title, const char *text)
{
    hp_print(view, "%s: %s\n", title, text);
}

static char *draw_text(const struct hp_reply *reply, struct limits limits, struct hp_view *view)
{
    HP_AUTO_FREE char *whole = NULL;
    size_t size;
    view->out = hp_allocated(open_memstream(&whole, &size));
    if (reply->tool->write) {
        reply->tool->write(reply, view);
    } else {
        hp_tool_write_lead(reply, view);
        hp_print(view, "\n");
        hp_error_destroy(hp_answer_write(reply->outcome.answer, HP_FORMAT_TEXT, view));
        hp_tool_write_closing(reply, view, write_line);
    }
    fclose(view->out);
    if (!limits.string_bytes)
        return HP_MOVE(whole);
    char *text = hp_alloc(size + 1, sizeof("…")), *end = text;
    for (char *rest = whole, *line; (line = strsep(&rest, "\n"));) {
        HP_AUTO_FREE char *part = shorten(line, limits.string_bytes + TEXT_COLUMNS);
        end = stpcpy(stpcpy(end, part), rest ? "\n" : "");
    }
    return text;
}

static struct drawing draw(const struct hp_reply *reply, bool as_text, struct limits limits)
{
    struct hp_view view = hp_reply_view(reply);
    view.most_rows = limits.rows;
    if (limits.string_bytes)
        HP_PUSH(view.cuts, {.name = "long texts lost their middles"});
    struct drawing drawing = {0};
    if (as_text && !reply->tool->text_is_json) {
        drawing.text = draw_text(reply, limits, &view);
    } else {
        drawing.data = draw_data(reply, limits, &view);
        drawing.text = hp_json_print(drawing.data, as_text);
    }
    free(view.cuts.items);
    return drawing;
}

static bool fits(const struct hp_reply *reply, bool as_text, struct limits limits,
                 size_t most_bytes)
{
    HP_SCOPED(drawing_deinit) struct drawing drawing = draw(reply, as_text, limits);
    return strlen(drawing.text) <= most_bytes;
}

static struct drawing fit(const struct hp_reply *reply, bool as_text, size_t most_bytes)
{
    static const size_t string_limits[] = {0, 1000, 300, 100, 40};
    struct drawing whole = draw(reply, as_text, (struct limits){0});
    if (strlen(whole.text) <= most_bytes)
        return whole;
    drawing_deinit(&whole);
    struct limits limits = {FEW_ROWS, 0};
    for (size_t i = 1; i < HP_COUNT(string_limits) && !fits(reply, as_text, limits, most_bytes);
         i++)
        limits = (struct limits){i < 2 ? FEW_ROWS : 1, string_limits[i]};
    for (size_t too_many = most_bytes / LEAST_ROW_BYTES; limits.rows + 1 < too_many;) {
        struct limits more = {(limits.rows + too_many) / 2, limits.string_bytes};
        if (fits(reply, as_text, more, most_bytes))
            limits = more;
        else
            too_many = more.rows;
    }
    return draw(reply, as_text, limits);
}

cJSON *hp_fit_data(const struct hp_reply *reply, size_t most_bytes)
{
    HP_SCOPED(drawing_deinit) struct drawing drawing = fit(reply, false, most_bytes);
    return hp_allocated(HP_MOVE(drawing.data));
}

// Text outside tables has no limit on its rows, so it may still be too long.
char *hp_fit_text(const struct hp_reply *reply, size_t most_bytes)
{
    HP_SCOPED(drawing_deinit) struct drawing drawing = fit(reply, true, most_bytes);
    return strlen(drawing.text) > most_bytes ? shorten(drawing.text, most_bytes - sizeof("…"))
                                             : HP_MOVE(drawing.text);
}
