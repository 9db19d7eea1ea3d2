#include "report/findings/findings.h"

#include "report/figures.h"
#include "report/findings/wording.h"

enum {
    SCREENFUL = 3,
    LEAST_FURTHER_PCT = 5,
    NAME_WIDTH = 44
};

static const struct hp_frame *chosen_frame(const struct hp_focus *focus, uint32_t stack,
                                           hp_index_vec *frames)
{
    const struct hp_profile *profile = focus->selection.profile;
    hp_profile_expand(profile, stack, frames);
    HP_EACH (frame, *frames)
        if (focus->functions[profile->frames.items[*frame].function])
            return &profile->frames.items[*frame];
    return NULL;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct hp_shown_finding *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight)
                                  : HP_ORDER(a->finding, b->finding);
}

hp_shown_findings hp_findings_in(const struct hp_focus *focus)
{
    const hp_findings *all = &focus->selection.run->findings;
    hp_shown_findings shown = {hp_alloc(all->count, sizeof(*shown.items)), all->count, all->count};
    HP_AUTO_FREE uint64_t *heaviest = hp_alloc(all->count, sizeof(*heaviest));
    HP_AUTO_VEC hp_index_vec frames = {0};
    HP_EACH (sample, focus->selection.samples) {
        if (!sample->finding)
            continue;
        size_t index = sample->finding - 1;
        const struct hp_frame *frame =
            focus->functions ? chosen_frame(focus, sample->stack, &frames) : NULL;
        if (focus->functions && !frame)
            continue;
        shown.items[index].finding = &all->items[index];
        shown.items[index].weight += sample->weight;
        shown.items[index].samples += sample->count;
        if (sample->weight > heaviest[index]) {
            heaviest[index] = sample->weight;
            shown.items[index].frame = frame;
        }
    }
    HP_KEEP(each, shown, each->weight > 0);
    HP_SORT(shown, heaviest_first);
    return shown;
}

static char *evidence_of(const struct hp_shown_finding *shown)
{
    HP_AUTO_FREE char *evidence = hp_finding_evidence(shown->finding);
    return hp_format("%s%s", shown->samples < shown->finding->samples ? "In the whole run: " : "",
                     evidence);
}

static void add_offsets(cJSON *figures, const char *key, uint64_t offsets, int64_t first)
{
    cJSON *list = offsets ? hp_json_add_array(figures, key) : NULL;
    for (; offsets; offsets &= offsets - 1)
        hp_json_add_number(list, NULL, (double)first + __builtin_ctzll(offsets));
}

static void add_figures(const struct hp_finding *finding, cJSON *figures)
{
    static const char *const patterns[HP_PATTERN_COUNT] = {NULL, "chain", "gather", "stream"};
    static const char *const kinds[HP_DATA_KIND_COUNT] = {NULL,   "variable", "static",
                                                          "heap", "stack",    "file"};
    const struct {
        const char *key, *text;
        uint64_t number;
    } all[] = {
        {"callee", .text = finding->callee},
        {"pattern", .text = finding->spread_bytes ? patterns[finding->pattern] : NULL},
        {"data_kind", .text = kinds[finding->data_kind]},
        {"data", .text = finding->data},
        {"samples", .number = finding->samples},
        {"accesses", .number = finding->accesses},
        {"cache_lines", .number = finding->cache_lines},
        {"pages", .number = finding->pages},
        {"spread_bytes", .number = finding->spread_bytes},
        {"cache_bytes", .number = finding->cache_bytes},
        {"bytes_per_second", .number = finding->bytes_per_second},
        {"call_bytes", .number = finding->call_bytes},
        {"contended", .number = finding->contended},
        {"threads", .number = finding->threads},
        {"measured", .number = finding->measured},
        {"missed", .number = finding->missed},
        {"mean_cycles", .number = finding->mean_cycles},
    };
    for (size_t i = 0; i < HP_COUNT(all); i++) {
        if (all[i].text)
            hp_json_add_string(figures, all[i].key, all[i].text);
        else if (all[i].number)
            hp_json_add_number(figures, all[i].key, all[i].number);
    }
    add_offsets(figures, "written_offsets", finding->written_offsets, finding->line_offset);
    add_offsets(figures, "read_offsets", finding->read_offsets, finding->line_offset);
}

void hp_findings_add_json(const hp_shown_findings *findings, const struct hp_selection *selection,
                          struct hp_view *view, cJSON *object)
{
    cJSON *rows = hp_json_add_array(object, "findings");
    for (size_t i = 0, count = hp_view_rows(view, "findings", findings->count, findings->count);
         i < count; i++) {
        const struct hp_finding *finding = findings->items[i].finding;
        HP_AUTO_FREE char *evidence = evidence_of(&findings->items[i]);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "kind", hp_finding_names[finding->kind]);
        hp_json_add_string(row, "function", finding->function);
        hp_add_place(row, finding->file, finding->line);
        hp_add_share(row, "pct", "seconds", &selection->account, findings->items[i].weight);
        hp_json_add_string(row, "evidence", evidence);
        hp_json_add_string(row, "fix", hp_finding_fix(finding));
        add_figures(finding, hp_json_add_object(row, "figures"));
    }
}

// "cache misses in chase (list.c:18)".
static char *headline_of(const struct hp_finding *finding)
{
    HP_AUTO_FREE char *name = hp_short_name(finding->function, NAME_WIDTH),
                      *place = hp_place_of(finding->file, finding->line, "");
    return hp_format(*place ? "%s in %s (%s)" : "%s in %s%s", hp_finding_title(finding->kind), name,
                     place);
}

void hp_findings_write(const hp_shown_findings *findings, const struct hp_selection *selection,
                       struct hp_view *view)
{
    size_t count = hp_view_rows(view, "findings", findings->count, SCREENFUL);
    while (count > 1 && isnan(view->top) &&
           hp_ratio_pct(findings->items[count - 1].weight, selection->account.weight) <
               LEAST_FURTHER_PCT)
        count--;
    if (count)
        hp_ink_print(view, HP_INK_BOLD, "\nWhy it is slow:\n");
    for (size_t i = 0; i < count; i++) {
        const struct hp_shown_finding *shown = &findings->items[i];
        double pct = hp_account_pct(&selection->account, shown->weight);
        HP_AUTO_FREE char *headline = headline_of(shown->finding), *evidence = evidence_of(shown);
        hp_ink_print(view, hp_heat_ink(pct), "%6.1f%%", pct);
        hp_print(view, "  %s\n", headline);
        hp_write_wrapped(view, "         ", "%s", evidence);
        hp_write_wrapped(view, "         Fix: ", "%s", hp_finding_fix(shown->finding));
    }
    if (count && count < findings->count)
        hp_advise(view, HP_INK_DIM, "         %zu more, with {top=0}\n", findings->count - count);
}

char *hp_findings_lead(const hp_shown_findings *findings, const struct hp_selection *selection)
{
    if (!findings->count)
        return hp_strdup("");
    HP_AUTO_FREE char *headline = headline_of(findings->items->finding);
    return hp_format("%.1f%% goes to %s.",
                     hp_account_pct(&selection->account, findings->items->weight), headline);
}

void hp_attribution_add_json(const struct hp_selection *selection, cJSON *object)
{
    hp_json_add_string(object, "attribution",
                       selection->event->skids && !selection->choice.raw ? "corrected" : "raw");
}

void hp_attribution_write(const struct hp_selection *selection, struct hp_view *view)
{
    if (selection->event->skids && !selection->choice.raw)
        hp_advise(view, HP_INK_DIM,
                  "Samples are charged to the instruction that held them up; {raw} shows where "
                  "they fell\n");
    else if (selection->event->skids)
        hp_ink_print(view, HP_INK_DIM,
                     "Samples are where they fell, often just after the slow instruction\n");
}
