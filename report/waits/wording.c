#include "report/waits/wording.h"

#include "base/files.h"
#include "base/text.h"
#include "report/text/style.h"

enum {
    NAME_WIDTH = 48,
    OBJECT_WIDTH = 60,
};

const char *hp_frame_name(const struct hp_profile *profile, uint32_t frame)
{
    return frame == HP_NO_FRAME
               ? NULL
               : profile->functions.items[profile->frames.items[frame].function].name;
}

hp_caller_names hp_wait_callers(const struct hp_profile *profile, const struct hp_wait_site *site,
                                size_t most)
{
    HP_AUTO_VEC hp_index_vec frames = {0};
    hp_profile_expand(profile, site->stack, &frames);
    hp_caller_names names = {0};
    const char *last = NULL;
    HP_EACH (frame, frames) {
        uint32_t function = profile->frames.items[*frame].function;
        const char *name = hp_frame_name(profile, *frame);
        if (!last && *frame != site->place.own)
            continue;
        if (last && name != last && names.count < most &&
            hp_profile_is_own_code(profile, function) &&
            !profile->functions.items[function].unnamed && !hp_equal(name, "_start"))
            HP_PUSH(names, name);
        last = name;
    }
    return names;
}

char *hp_wait_describe_object(enum hp_wait_kind kind, const char *object)
{
    static const struct {
        const char *unknown, *lead;
    } words[HP_WAIT_KIND_COUNT] = {
        [HP_WAIT_OTHER] = {"something else", ""},
        [HP_WAIT_LOCK] = {"a lock", "the lock "},
        [HP_WAIT_CONDITION] = {"a condition", "the condition "},
        [HP_WAIT_SLEEP] = {"a sleep to end", NULL},
        [HP_WAIT_PIPE] = {"a pipe", "the pipe "},
        [HP_WAIT_SOCKET] = {"a socket", "the socket "},
        [HP_WAIT_DISK] = {"the disk", "the disk, on "},
        [HP_WAIT_POLL] = {"a poll", "a poll of "},
        [HP_WAIT_CHILD] = {"a child process", NULL},
        [HP_WAIT_THREAD] = {"a thread to end", NULL},
        [HP_WAIT_PAGE_FAULT] = {"a page fault", NULL},
        [HP_WAIT_CPU] = {"a CPU", NULL},
    };
    if (!*object || !words[kind].lead)
        return hp_strdup(words[kind].unknown);
    HP_AUTO_FREE char *shown = hp_text_elide(object, OBJECT_WIDTH);
    bool names_itself =
        hp_starts_with(object, "a ") || hp_starts_with(object, hp_wait_kind_names[kind]);
    return hp_format("%s%s", names_itself && kind != HP_WAIT_LOCK ? "" : words[kind].lead, shown);
}

static void append_name(char **text, const char *lead, const struct hp_profile *profile,
                        uint32_t frame)
{
    if (frame == HP_NO_FRAME)
        return;
    HP_AUTO_FREE char *name = hp_short_name(hp_frame_name(profile, frame), NAME_WIDTH);
    hp_append(text, "%s%s", lead, name);
}

static void append_place(char **text, const char *lead, const struct hp_profile *profile,
                         uint32_t frame)
{
    append_name(text, lead, profile, frame);
    if (frame != HP_NO_FRAME && profile->frames.items[frame].line)
        hp_append(text, " (%s:%u)", hp_basename(profile->frames.items[frame].file),
                  profile->frames.items[frame].line);
}

char *hp_wait_describe_stack(const struct hp_run *run, uint32_t stack)
{
    const struct hp_wait_cause *cause = hp_wait_cause_of(run->waits, run->profile, stack);
    char *text = cause->gap && !cause->kind ? hp_strdup("something unknown")
                                            : hp_wait_describe_object(cause->kind, cause->object);
    if (cause->kind != HP_WAIT_CPU)
        append_name(&text, " in ", run->profile, hp_own_call_of(run->profile, stack).own);
    return text;
}

static void append_holder(char **text, const struct hp_run *run, const struct hp_wait_site *site)
{
    const struct hp_holder *holder = &site->holder;
    if (!holder->stack) {
        if (*site->outside_holder)
            hp_append(text, ", which %s holds", site->outside_holder);
        return;
    }
    append_place(text, ", which ", run->profile, holder->frame);
    const struct hp_wait_cause *doing = hp_wait_cause_of(run->waits, run->profile, holder->stack);
    HP_AUTO_FREE char *object = doing ? hp_wait_describe_object(doing->kind, doing->object) : NULL;
    hp_append(text, " %s while %s%s", holder->is_inferred ? "must hold" : "holds",
              !doing                         ? "computing"
              : doing->kind == HP_WAIT_SLEEP ? "asleep"
                                             : "waiting for ",
              doing && doing->kind != HP_WAIT_SLEEP ? object : "");
    if (holder->share < 0.75)
        hp_append(text, " (%.0f%% of the wait)", 100 * holder->share);
}

char *hp_wait_describe_site(const struct hp_run *run, const struct hp_wait_site *site)
{
    const struct hp_profile *profile = run->profile;
    bool sleeps = site->kind == HP_WAIT_SLEEP;
    char *text = hp_format("%zu thread%s %s%s %s", site->threads, hp_plural(site->threads),
                           sleeps ? "sleep" : "wait", site->threads == 1 ? "s" : "",
                           hp_seconds(site->seconds).text);
    if (site->gap && !site->kind) {
        hp_append(&text, " in places that are unknown.");
        return text;
    }
    append_place(&text, " in ", profile, site->place.own);
    HP_AUTO_FREE char *object = hp_wait_describe_object(site->kind, site->object);
    if (!sleeps)
        hp_append(&text, " for %s", object);
    if (site->kind == HP_WAIT_DISK || site->kind == HP_WAIT_OTHER)
        append_name(&text, ", in ", profile, site->place.call);
    append_holder(&text, run, site);
    hp_append(&text, ".");
    return text;
}

char *hp_waits_verdict(const struct hp_run *run, const struct hp_wait_summary *summary)
{
    if (summary->limit == HP_LIMITED_BY_CPU_SHORTAGE)
        return hp_format("Threads were ready to run but had no CPU for %s in all, and ran for %s.",
                         hp_seconds(summary->runnable_seconds).text,
                         hp_seconds(summary->running_seconds).text);
    const struct hp_wait_site *site = hp_leading_wait(summary);
    if (!site || summary->limit == HP_LIMITED_BY_CPU)
        return NULL;
    HP_AUTO_FREE char *sentence = hp_wait_describe_site(run, site);
    return hp_format("%s%s", summary->is_idle ? "The program is idle: it has no work to do. " : "",
                     sentence);
}
