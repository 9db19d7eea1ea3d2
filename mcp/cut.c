#include "mcp/cut.h"

#include <math.h>

#include "base/text.h"

enum {
    SHORT_STRING_BYTES = 120,
    FEW_MEMBERS = 8,
    LARGEST_PRUNED_TREE = 1000 // pruning takes quadratic time
};

size_t hp_json_size(const cJSON *json)
{
    HP_AUTO_FREE char *text = hp_json_print(json, false);
    return strlen(text);
}

static struct hp_cut *find_or_add_cut(struct hp_cuts *cuts, cJSON *notes, const char *name,
                                      int count)
{
    HP_EACH (cut, cuts->made)
        if (hp_equal(cut->name, name))
            return cut;
    size_t index = HP_PUSH(cuts->made, {hp_strdup(name), count, cJSON_GetArraySize(notes)});
    hp_json_add_string(notes, NULL, "");
    return &cuts->made.items[index];
}

// A `count` of 0 says that a string was shortened.
static void note(struct hp_cuts *cuts, const char *name, int count, int kept)
{
    cJSON *notes = hp_json_get(cuts->data, "cut");
    notes = notes ? notes : hp_json_add_array(cuts->data, "cut");
    const struct hp_cut *cut = find_or_add_cut(cuts, notes, name, count);
    HP_AUTO_FREE char *text = count ? hp_format("%.40s: only %d of %d are here; %s", name, kept,
                                                cut->original_count, cuts->advice)
                                    : hp_format("long texts lost their middles; %s", cuts->advice);
    cJSON_ReplaceItemInArray(notes, cut->note, hp_allocated(cJSON_CreateString(text)));
}

// An array, or an object that is a list in effect, such as labels.
static bool is_list(const cJSON *json)
{
    int count = 0;
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        if (cJSON_IsObject(json) && !cJSON_IsString(item))
            return false;
        count++;
    }
    return count > (cJSON_IsArray(json) ? 1 : FEW_MEMBERS);
}

static bool is_tree(const struct hp_cuts *cuts, const cJSON *list)
{
    for (const struct hp_field *field = cuts->fields; field && field->name; field++)
        if (field->type == HP_FIELD_TREE && hp_json_get(cuts->data, field->name) == list)
            return true;
    return false;
}

static double depth_of(const cJSON *row)
{
    return fmax(fmax(hp_json_number(row, "level"), hp_json_number(row, "depth")), 0);
}

// The top two levels of a top-down tree outweigh the rest, and metrics outside it weigh least.
static double weight_of(const cJSON *row)
{
    static const char *const keys[] = {"value", "delta", "total_pct"};
    double weight = 0, level = hp_json_number(row, "level");
    for (size_t i = 0; i < HP_COUNT(keys); i++)
        weight = fmax(weight, fabs(hp_json_number(row, keys[i])));
    if (hp_json_get(row, "level") && !(level >= 1))
        return -1;
    return level <= 2 ? 1e9 / level + weight : weight;
}

static cJSON *smallest_leaf(const cJSON *tree)
{
    cJSON *smallest = NULL, *row;
    cJSON_ArrayForEach (row, tree)
        if ((weight_of(row) < 0 || depth_of(row->next) <= depth_of(row)) &&
            (!smallest || weight_of(row) <= weight_of(smallest)))
            smallest = row;
    return smallest;
}

static void shorten_list(struct hp_cuts *cuts, cJSON *list, const char *name, double share)
{
    int count = cJSON_GetArraySize(list), kept = fmin(fmax(count * share, 1), count - 1);
    bool tree = is_tree(cuts, list);
    for (int i = count; i > kept; i--) {
        cJSON *row = tree && i <= LARGEST_PRUNED_TREE ? smallest_leaf(list) : list->child->prev;
        cJSON_Delete(cJSON_DetachItemViaPointer(list, row));
    }
    note(cuts, name, count, kept);
}

static bool shorten_string(struct hp_cuts *cuts, cJSON *string, double share)
{
    size_t length = strlen(string->valuestring);
    if (length <= SHORT_STRING_BYTES)
        return false;
    int half = fmax(length * fmin(share, 0.7), SHORT_STRING_BYTES - 20) / 2;
    HP_AUTO_FREE char *whole = string->valuestring;
    const char *head_end = whole + half, *tail = whole + length - half;
    while (head_end > whole && (*head_end & 0xc0) == 0x80)
        head_end--;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    string->valuestring = hp_format("%.*s…%s", (int)(head_end - whole), whole, tail);
    note(cuts, "", 0, 0);
    return true;
}

struct weighed {
    cJSON *json;
    size_t size;
};

static int heaviest_first(const void *left, const void *right)
{
    return HP_ORDER(((const struct weighed *)right)->size, ((const struct weighed *)left)->size);
}

// The size that a member counts for. Warnings are spared unless they are most of the result.
static size_t weigh(const struct hp_cuts *cuts, const cJSON *parent, const cJSON *member)
{
    const char *key = parent == cuts->data ? member->string : "";
    return hp_equal(key, "cut") ? 0 : hp_json_size(member) / (hp_equal(key, "warnings") ? 16 : 1);
}

static bool shorten(struct hp_cuts *cuts, cJSON *json, const char *name, double share)
{
    if (cJSON_IsString(json))
        return shorten_string(cuts, json, share);
    HP_AUTO_VEC HP_VEC(struct weighed) members = {0};
    size_t total = 0;
    cJSON *member;
    cJSON_ArrayForEach (member, json) {
        size_t size = weigh(cuts, json, member);
        if (size)
            HP_PUSH(members, {member, size});
        total += size;
    }
    HP_SORT(members, heaviest_first);
    bool can_drop = json != cuts->data && members.count && is_list(json);
    if (!can_drop || members.items[0].size > total / 2)
        HP_EACH (heavy, members)
            if (shorten(cuts, heavy->json, heavy->json->string ? heavy->json->string : name, share))
                return true;
    if (can_drop)
        shorten_list(cuts, json, name, share);
    return can_drop;
}

bool hp_cuts_make(struct hp_cuts *cuts, double share)
{
    return shorten(cuts, cuts->data, "", fmin(share, 0.95));
}

void hp_cuts_deinit(struct hp_cuts *cuts)
{
    HP_EACH (cut, cuts->made)
        free(cut->name);
    free(cuts->made.items);
}

void hp_cut_text(char **text, size_t most_bytes, const char *advice)
{
    if (strlen(*text) <= most_bytes)
        return;
    HP_AUTO_FREE char *whole = *text;
    HP_AUTO_FREE char *gap = hp_format("\nCut: the lines that belong here; %s", advice);
    // The warnings are at the end.
    const char *tail = strchrnul(whole + strlen(whole) - most_bytes / 3, '\n');
    const char *head_end = memrchr(whole, '\n', most_bytes - strlen(gap) - strlen(tail));
    *text = hp_format("%.*s%s%s", head_end ? (int)(head_end - whole) : 0, whole, gap, tail);
}
