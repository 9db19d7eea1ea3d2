#include "report/answer.h"

#include "report/export/stacks.h"
#include "report/figures.h"

const char *const hp_format_names[HP_FORMAT_COUNT] = {"text",       "json", "csv",      "folded",
                                                      "pprof",      "html", "markdown", "firefox",
                                                      "speedscope", "svg",  "hprun"};

void *hp_answer_create(const struct hp_answer_kind *kind, size_t size, struct hp_answer **out)
{
    *out = hp_alloc(1, size);
    (*out)->kind = kind;
    return *out;
}

void hp_answer_destroy(struct hp_answer *answer)
{
    if (!answer)
        return;
    if (answer->kind->deinit)
        answer->kind->deinit(answer);
    hp_notes_deinit(&answer->notes);
    free(answer);
}

struct plain {
    struct hp_answer answer;
    cJSON *json;
    char *text;
};

static void plain_json(const void *self, struct hp_view *view, cJSON *json)
{
    (void)view;
    hp_json_add_members(json, ((const struct plain *)self)->json);
}

static void plain_text(const void *self, struct hp_view *view)
{
    fputs(((const struct plain *)self)->text, view->out);
}

static void plain_deinit(void *self)
{
    cJSON_Delete(((struct plain *)self)->json);
    free(((struct plain *)self)->text);
}

struct hp_answer *hp_answer_plain(cJSON *json, const char *format, ...)
{
    static const struct hp_answer_kind kind = {
        .json = plain_json, .text = plain_text, .deinit = plain_deinit};
    struct hp_answer *answer;
    struct plain *plain = hp_answer_create(&kind, sizeof(*plain), &answer);
    plain->json = json;
    plain->text = HP_WITH_ARGUMENTS(hp_vformat, format);
    return answer;
}

void hp_add_notes(cJSON *object, const hp_notes *notes, const struct hp_view *view)
{
    cJSON *warnings = hp_json_add_array(object, "warnings"),
          *rows = hp_json_add_array(object, "notes");
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        hp_json_add_string(warnings, NULL, sentence);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "code", hp_note_names[note->code]);
        hp_json_add_string(row, "message", note->cause);
        hp_add_phrase(row, "fix", view, note->fix);
    }
}

cJSON *hp_answer_json(const struct hp_answer *answer, struct hp_view *view, bool as_object)
{
    const struct hp_answer_kind *kind = answer->kind;
    cJSON *json =
        hp_allocated(kind->list_key && !as_object ? cJSON_CreateArray() : cJSON_CreateObject());
    kind->json(answer, view,
               kind->list_key && as_object ? hp_json_add_array(json, kind->list_key) : json);
    if (cJSON_IsObject(json) && (kind->warns || answer->notes.count || as_object))
        hp_add_notes(kind->notes_key ? hp_json_get(json, kind->notes_key) : json, &answer->notes,
                     view);
    return json;
}

static bool is_unshown(const struct hp_view *view, const struct hp_note *note)
{
    return !view->shown_notes[note->code];
}

void hp_write_notes(struct hp_view *view, const hp_notes *notes, enum hp_note_code code)
{
    bool all = code == HP_NOTE_CODE_COUNT;
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        if ((all || note->code == code) && is_unshown(view, note))
            hp_write_wrapped(view, all ? "  - " : "", "%s", sentence);
    }
    for (enum hp_note_code each = 0; each < HP_NOTE_CODE_COUNT; each++)
        view->shown_notes[each] |= all || each == code;
}

static void write_text(const struct hp_answer *answer, struct hp_view *view)
{
    hp_write_notes(view, &answer->notes, HP_NOTE_NEWER_RUN);
    answer->kind->text(answer, view);
    bool any_left = false;
    HP_EACH (note, answer->notes)
        any_left |= is_unshown(view, note);
    fputs(any_left ? "\n" : "", view->out);
    hp_write_notes(view, &answer->notes, HP_NOTE_CODE_COUNT);
}

static struct hp_error *write_stacks(const struct hp_answer *answer, enum hp_format format,
                                     struct hp_view *view)
{
    static hp_stacks_writer *const writers[HP_FORMAT_COUNT] = {
        [HP_FORMAT_FOLDED] = hp_folded_write,
        [HP_FORMAT_PPROF] = hp_pprof_write,
        [HP_FORMAT_FIREFOX] = hp_firefox_write,
        [HP_FORMAT_SPEEDSCOPE] = hp_speedscope_write,
        [HP_FORMAT_SVG] = hp_svg_write};
    const struct hp_selection *selection;
    HP_TRY(answer->kind->stacks(answer, &selection));
    writers[format](selection, &answer->notes, view);
    return NULL;
}

struct hp_error *hp_answer_write(const struct hp_answer *answer, enum hp_format format,
                                 struct hp_view *view)
{
    const struct hp_answer_kind *kind = answer->kind;
    void (*const writers[HP_FORMAT_COUNT])(const void *, struct hp_view *) = {
        [HP_FORMAT_HTML] = kind->page, [HP_FORMAT_MARKDOWN] = kind->markdown};
    if (kind->stacks && HP_STACK_FORMATS >> format & 1)
        return write_stacks(answer, format, view);
    bool is_csv = format == HP_FORMAT_CSV && kind->csv;
    HP_AUTO(cJSON)
    cJSON *json = is_csv || format == HP_FORMAT_JSON ? hp_answer_json(answer, view, false) : NULL;
    if (format == HP_FORMAT_TEXT) {
        write_text(answer, view);
    } else if (is_csv) {
        kind->csv(json, view->out);
    } else if (json) {
        HP_AUTO_FREE char *text = hp_json_print(json, true);
        fprintf(view->out, "%s\n", text);
    } else if (writers[format]) {
        writers[format](answer, view);
    } else {
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "this answer has no format '%s'",
                                             hp_format_names[format]),
                             "use text or json");
    }
    return NULL;
}

bool hp_answer_omits_notes(const struct hp_answer *answer, enum hp_format format)
{
    return (HP_IN(CSV) | HP_IN(FOLDED) | HP_IN(SPEEDSCOPE) | HP_IN(SVG)) >> format & 1 ||
           (format == HP_FORMAT_JSON && answer->kind->list_key);
}

struct hp_note *hp_outcome_explain_choice(const struct hp_outcome *outcome)
{
    if (!outcome->run || !outcome->answer)
        return NULL;
    HP_EACH (note, outcome->run->notes) {
        if (note->code == HP_NOTE_NEWER_RUN) {
            hp_notes_merge(&outcome->answer->notes, "", &(hp_notes){note, 1, 1});
            return note;
        }
    }
    return NULL;
}

void hp_outcome_deinit(struct hp_outcome *outcome)
{
    hp_answer_destroy(outcome->answer);
    hp_run_destroy(outcome->run);
    hp_run_destroy(outcome->baseline);
    hp_run_list_deinit(&outcome->found);
}
