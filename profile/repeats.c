#include "profile/repeats.h"

#include "profile/merge.h"
#include "profile/selection.h"

static struct hp_repeat whole_run(const struct hp_run *run)
{
    double weight =
        hp_selection_account(&(struct hp_selection){.profile = run->profile}).whole_weight;
    return (struct hp_repeat){run->cpu_seconds, run->wall_seconds, weight,
                              run->profile->threads.count};
}

hp_repeats hp_run_repeats(const struct hp_run *run)
{
    hp_repeats repeats = {0};
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(run->sections, "repeats")) {
        double end = hp_json_number(row, "thread_end");
        HP_PUSH(
            repeats,
            {hp_json_number(row, "cpu_seconds"), hp_json_number(row, "wall_seconds"),
             hp_json_number(row, "weight"),
             end >= 0 && end <= run->profile->threads.count ? end : run->profile->threads.count});
    }
    if (!repeats.count)
        HP_PUSH(repeats, whole_run(run));
    return repeats;
}

static void add_new_warnings(cJSON *warnings, const cJSON *more)
{
    const cJSON *warning, *known;
    cJSON_ArrayForEach (warning, more) {
        bool is_new = true;
        cJSON_ArrayForEach (known, warnings)
            is_new &= !cJSON_Compare(known, warning, true);
        if (is_new)
            hp_json_add_string(warnings, NULL, warning->valuestring);
    }
}

void hp_run_add_repeat(struct hp_run *run, const struct hp_run *next)
{
    HP_AUTO_VEC hp_repeats repeats = hp_run_repeats(run);
    struct hp_repeat added = whole_run(next);
    added.thread_end += run->profile->threads.count;
    HP_EACH (event, run->profile->events)
        event->seconds_per_weight *= repeats.count;
    hp_profile_merge(run->profile, next->profile);
    HP_PUSH(repeats, added);
    HP_EACH (event, run->profile->events)
        event->seconds_per_weight /= repeats.count;

    cJSON *rows = hp_json_add_array(run->sections, "repeats");
    run->cpu_seconds = run->wall_seconds = 0;
    HP_EACH (repeat, repeats) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "cpu_seconds", repeat->cpu_seconds);
        hp_json_add_number(row, "wall_seconds", repeat->wall_seconds);
        hp_json_add_number(row, "weight", repeat->weight);
        hp_json_add_number(row, "thread_end", repeat->thread_end);
        run->cpu_seconds += repeat->cpu_seconds / repeats.count;
        run->wall_seconds += repeat->wall_seconds / repeats.count;
    }
    run->ending = next->ending;
    run->ending_code = next->ending_code;
    add_new_warnings(run->warnings, next->warnings);
}
