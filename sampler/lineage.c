#include "sampler/lineage.h"

struct hp_lineage *hp_lineage_create(void)
{
    struct hp_lineage *lineage = HP_NEW(struct hp_lineage);
    pthread_mutex_init(&lineage->lock, NULL);
    return lineage;
}

void hp_lineage_destroy(struct hp_lineage *lineage)
{
    if (!lineage)
        return;
    pthread_mutex_destroy(&lineage->lock);
    free(lineage->tenures.items);
    hp_map_deinit(&lineage->by_pid);
    free(lineage);
}

static struct hp_tenure *find(const struct hp_lineage *lineage, uint32_t pid)
{
    uint64_t known = hp_map_get(&lineage->by_pid, pid, 0);
    return known ? &lineage->tenures.items[known - 1] : NULL;
}

// One that has not ended goes on, since no stranger has had the id meanwhile.
static struct hp_tenure *begin(struct hp_lineage *lineage, uint32_t pid, uint64_t from_ns)
{
    uint64_t index = HP_FIND_OR_PUSH(&lineage->by_pid, pid, 0, lineage->tenures, {0});
    struct hp_tenure *tenure = &lineage->tenures.items[index];
    if (tenure->until_ns != UINT64_MAX)
        *tenure = (struct hp_tenure){from_ns, .until_ns = UINT64_MAX};
    return tenure;
}

void hp_lineage_add(struct hp_lineage *lineage, uint32_t pid, uint64_t listed_ns)
{
    begin(lineage, pid, 0)->listed_ns = listed_ns;
}

void hp_lineage_doubt(struct hp_lineage *lineage, uint64_t since_ns)
{
    HP_EACH (tenure, lineage->tenures)
        tenure->until_ns = HP_MIN(tenure->until_ns, since_ns);
}

// Outside our pid namespace, every process has the id 0.
bool hp_lineage_follow(struct hp_lineage *lineage, const struct hp_event *birth)
{
    if (!birth->pid || birth->pid == birth->parent.pid)
        return false;
    if (hp_lineage_holds(lineage, birth->parent.pid, birth->time_ns))
        return begin(lineage, birth->pid, birth->time_ns);
    struct hp_tenure *former = find(lineage, birth->pid);
    if (former && birth->time_ns > former->listed_ns)
        former->until_ns = HP_MIN(former->until_ns, birth->time_ns);
    else if (former)
        former->from_ns = birth->time_ns;
    return false;
}

bool hp_lineage_holds(const struct hp_lineage *lineage, uint32_t pid, uint64_t time_ns)
{
    const struct hp_tenure *tenure = find(lineage, pid);
    return tenure && tenure->from_ns <= time_ns && time_ns < tenure->until_ns;
}
