#include "base/note.h"

#include <limits.h>

#include "base/text.h"

#define NAME(constant, name) [constant] = (name),
const char *const hp_note_names[HP_NOTE_CODE_COUNT] = {HP_NOTE_CODES(NAME)};

static const char fix_lead[] = " Fix: ";

struct hp_note *hp_warn(hp_notes *notes, enum hp_note_code code, const char *format, ...)
{
    size_t index = HP_PUSH(*notes, {code, HP_WITH_ARGUMENTS(hp_vformat, format), NULL});
    return &notes->items[index];
}

void hp_fix(struct hp_note *note, const char *format, ...)
{
    free(note->fix);
    note->fix = HP_WITH_ARGUMENTS(hp_vphrase, format);
}

struct hp_note *hp_warn_of_error(hp_notes *notes, enum hp_note_code code, const char *lead,
                                 const struct hp_error *error)
{
    struct hp_note *note = hp_warn(notes, code, "%s: %s.", lead, error->message);
    note->fix = error->hint ? hp_strdup(error->hint) : NULL;
    return note;
}

void hp_warn_by_sentence(hp_notes *notes, enum hp_note_code code, const char *sentence)
{
    const char *fix = hp_ends_with(sentence, ".") ? strstr(sentence, fix_lead) : NULL;
    struct hp_note *note =
        hp_warn(notes, code, "%.*s", fix ? (int)(fix - sentence) : INT_MAX, sentence);
    if (!fix)
        return;
    fix += strlen(fix_lead);
    HP_AUTO_FREE char *advice = hp_strndup(fix, strlen(fix) - 1);
    note->fix = hp_phrase_from_flags(advice);
}

bool hp_notes_have(const hp_notes *notes, enum hp_note_code code)
{
    HP_EACH (note, *notes)
        if (note->code == code)
            return true;
    return false;
}

void hp_notes_merge(hp_notes *notes, const char *lead, const hp_notes *more)
{
    HP_EACH (note, *more) {
        HP_AUTO_FREE char *cause = hp_format("%s%s", lead, note->cause);
        bool is_new = true;
        HP_EACH (known, *notes)
            is_new &= !hp_equal(known->cause, cause);
        if (is_new)
            HP_PUSH(*notes, {note->code, HP_MOVE(cause), note->fix ? hp_strdup(note->fix) : NULL});
    }
}

char *hp_note_describe(const struct hp_note *note, const struct hp_wording *wording)
{
    HP_AUTO_FREE char *fix = hp_word(wording, note->fix);
    return *fix ? hp_format("%s%s%s.", note->cause, fix_lead, fix) : hp_strdup(note->cause);
}

void hp_notes_deinit(hp_notes *notes)
{
    HP_EACH (note, *notes) {
        free(note->cause);
        free(note->fix);
    }
    free(notes->items);
}
