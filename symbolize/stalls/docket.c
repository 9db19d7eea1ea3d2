#include "symbolize/stalls/docket.h"

#include "symbolize/stalls/pattern.h"

static uint64_t vaddr_of(const struct hp_flow *flow, uint32_t step)
{
    return step == HP_NO_STEP ? 0 : flow->start + flow->steps.items[step].offset;
}

struct hp_verdict hp_verdict_of(const struct hp_flow *flow, uint32_t sampled,
                                const struct hp_blame *blame)
{
    struct hp_verdict verdict = {
        .count = blame->count,
        .pause_vaddr =
            vaddr_of(flow, hp_pause_beside(flow, blame->count ? blame->steps[0] : sampled))};
    for (size_t i = 0; i < blame->count; i++)
        verdict.elf_vaddrs[i] = vaddr_of(flow, blame->steps[i]);
    if (blame->count)
        verdict.op = hp_flow_op(flow, blame->steps[0]);
    return verdict;
}

void hp_docket_work(void *docket)
{
    struct hp_docket *self = docket;
    HP_EACH (function, self->functions)
        if (function->image)
            function->flow = hp_flow_read(function->image, function->extent);
    HP_EACH (each, self->cases) {
        const struct hp_flow *flow = self->functions.items[each->function].flow;
        uint32_t sampled = flow ? hp_flow_step_at(flow, each->elf_vaddr) : HP_NO_STEP;
        if (sampled == HP_NO_STEP)
            continue;
        struct hp_blame blame = hp_blame(flow, sampled);
        each->verdict = hp_verdict_of(flow, sampled, &blame);
    }
}

void hp_docket_deinit(struct hp_docket *docket)
{
    HP_EACH (function, docket->functions)
        if (function->image)
            hp_flow_destroy(function->flow);
    free(docket->functions.items);
    free(docket->cases.items);
    *docket = (struct hp_docket){0};
}
