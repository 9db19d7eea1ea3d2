// When tasks count as short, and whose a CPU's samples are.
#include "sampler/short_tasks.h"

#include <criterion/criterion.h>

static const uint64_t MS = 1000000;

static struct hp_short_tasks tasks;

static void set_up(void)
{
    tasks = (struct hp_short_tasks){.period_ns = MS};
}

static void tear_down(void)
{
    hp_short_tasks_deinit(&tasks);
}

TestSuite(short_task_watch, .init = set_up, .fini = tear_down);

static void add(enum hp_event_type type, uint32_t tid, uint64_t time_ns)
{
    hp_short_tasks_add(&tasks, &(struct hp_event){type, .tid = tid, .time_ns = time_ns,
                                                  .name.is_exec = type == HP_EVENT_NAME});
}

static bool abound_after(uint32_t count, uint64_t life_ms, double periods_each)
{
    bool abound = false;
    for (uint32_t tid = 1; tid <= count; tid++) {
        add(HP_EVENT_FORK, tid, tid * MS);
        add(HP_EVENT_EXIT, tid, (tid + life_ms) * MS);
        abound = hp_short_tasks_abound(&tasks, periods_each, (tid + life_ms) * MS);
    }
    return abound;
}

Test(short_task_watch, a_few_short_tasks_change_nothing)
{
    cr_assert_not(abound_after(7, 1, 0));
}

Test(short_task_watch, nor_do_many_long_ones_that_end_together)
{
    cr_assert_not(abound_after(500, 1000, 0));
}

Test(short_task_watch, nor_short_ones_beside_much_other_work)
{
    cr_assert_not(abound_after(500, 1, 6));
}

Test(short_task_watch, they_abound_until_other_work_follows_or_none)
{
    cr_assert(abound_after(500, 1, 1));
    cr_assert(hp_short_tasks_abound(&tasks, 50, 600 * MS));
    cr_assert_not(hp_short_tasks_abound(&tasks, 0, 2000 * MS));
    cr_assert(hp_short_tasks_abound(&tasks, 0, 600 * MS));
    cr_assert_not(hp_short_tasks_abound(&tasks, 15, 600 * MS));
}

Test(short_task_watch, an_id_is_the_targets_only_from_birth_to_exit)
{
    add(HP_EVENT_EXIT, 5, 20); // from the ring of an earlier CPU
    cr_assert_not(hp_short_tasks_watched(&tasks, 5, 15));
    add(HP_EVENT_FORK, 5, 10);
    add(HP_EVENT_NAME, 5, 17);
    cr_assert(hp_short_tasks_watched(&tasks, 5, 15));
    cr_assert_not(hp_short_tasks_watched(&tasks, 5, 9));
    cr_assert_not(hp_short_tasks_watched(&tasks, 5, 21));
    cr_assert_not(hp_short_tasks_watched(&tasks, 6, 15));
    add(HP_EVENT_FORK, 5, 30);
    cr_assert(hp_short_tasks_watched(&tasks, 5, 31));
}

Test(short_task_watch, a_thread_that_calls_exec_takes_over_its_leaders_id)
{
    hp_short_tasks_add_thread(&tasks, 5);
    cr_assert(hp_short_tasks_watched(&tasks, 5, 15));
    add(HP_EVENT_EXIT, 5, 20);
    add(HP_EVENT_NAME, 5, 25);
    cr_assert(hp_short_tasks_watched(&tasks, 5, 26));
}
