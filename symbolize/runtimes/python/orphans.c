#include "symbolize/runtimes/python/orphans.h"

enum {
    MOST_ORPHANS = 1 << 14
};

void hp_python_orphans_deinit(struct hp_python_orphans *orphans)
{
    free(orphans->all.items);
    hp_map_deinit(&orphans->index);
    *orphans = (struct hp_python_orphans){0};
}

static bool is_same_frame(const struct hp_python_frame *a, const struct hp_python_frame *b)
{
    return a->address == b->address && a->code == b->code;
}

// Orphans of one frame are told apart by trying the following keys.
const struct hp_code_site *hp_python_orphans_add(struct hp_python_orphans *orphans,
                                                 struct hp_runtime_host *host,
                                                 struct hp_python_orphan orphan,
                                                 const struct hp_code_site *stand_in)
{
    for (uint32_t variant = 0; orphans->all.count < MOST_ORPHANS; variant++) {
        uint64_t index =
            HP_FIND_OR_PUSH(&orphans->index, orphan.running.address,
                            hp_pair(orphan.running.code->id, variant), orphans->all, orphan);
        struct hp_python_orphan *known = &orphans->all.items[index];
        if (!known->blank)
            known->blank = hp_blanks_add(&host->blanks, host->modules->profile, stand_in);
        if (is_same_frame(&known->outer, &orphan.outer) &&
            is_same_frame(&known->steady, &orphan.steady) &&
            known->steady_count == orphan.steady_count)
            return known->blank;
    }
    return stand_in;
}

void hp_python_orphans_place(const struct hp_python_orphans *orphans,
                             const struct hp_python_callers *callers, struct hp_python_codes *codes)
{
    HP_AUTO_VEC hp_python_frames frames = {0};
    HP_AUTO_VEC HP_VEC(const struct hp_code_site *) sites = {0};
    HP_EACH (orphan, orphans->all) {
        frames.count = sites.count = 0;
        HP_PUSH(frames, orphan->running);
        if (!hp_python_callers_add(callers, codes, &orphan->outer, &frames))
            continue;
        bool agrees = !orphan->steady_count;
        for (size_t i = 0; i < frames.count; i++) {
            const struct hp_python_frame *frame = &frames.items[i];
            agrees |= is_same_frame(frame, &orphan->steady);
            if (i && !frame->code->is_shim)
                HP_PUSH(sites,
                        hp_python_code_site(codes, frame->code, frame->line, HP_DOUBT_INFERRED));
        }
        if (agrees)
            hp_blanks_fill(&codes->host->blanks, orphan->blank, orphan->steady_count, sites.items,
                           sites.count);
    }
}
