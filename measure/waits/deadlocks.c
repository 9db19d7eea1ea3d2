#include "measure/waits/deadlocks.h"

#include "base/files.h"

enum {
    MOST_CYCLES = 3
};

static void describe(const struct hp_deadlocked *member, const struct hp_sightings *sightings,
                     const struct hp_profile *profile, char **text)
{
    uint32_t own = hp_own_call_of(profile, member->wait.stack).own;
    hp_append(text, "waits");
    if (own != HP_NO_FRAME) {
        const struct hp_frame *frame = &profile->frames.items[own];
        hp_append(text, " in %s", profile->functions.items[frame->function].name);
        if (frame->line)
            hp_append(text, " (%s:%u)", hp_basename(frame->file), frame->line);
    }
    hp_append(text, " for %s, held by ", sightings->texts.by_id.items[member->wait.object]);
}

void hp_deadlocks_warn(const hp_deadlocks *deadlocks, const struct hp_sightings *sightings,
                       struct hp_run *run)
{
    const struct hp_thread *threads = run->profile->threads.items;
    const struct hp_deadlocked *member = deadlocks->items;
    for (int cycle = 0;
         cycle < MOST_CYCLES && member && member < deadlocks->items + deadlocks->count; cycle++) {
        uint32_t first_tid = threads[member->thread].tid;
        HP_AUTO_FREE char *text = NULL;
        do {
            hp_append(&text, "thread %u (%s)%s ", threads[member->thread].tid,
                      threads[member->thread].name, text ? ", which" : "");
            describe(member, sightings, run->profile, &text);
        } while (!member++->ends_cycle);
        hp_fix(hp_warn(&run->notes, HP_NOTE_DEADLOCK, "Deadlock: %sthread %u.", text, first_tid),
               "take these locks in one order everywhere, and none twice");
    }
}
