#include "symbolize/runtimes/java/positions.h"

#include "base/clock.h"
#include "base/vec.h"

void hp_java_positions_find(struct hp_java_positions *positions, const struct hp_jvm *jvm,
                            bool may_change)
{
    struct hp_jvm_flag flag = hp_jvm_find_flag(jvm, "DebugNonSafepoints");
    uint8_t is_on = 0;
    positions->is_known = flag.address && hp_remote_read(jvm->remote, flag.address, &is_on, 1);
    positions->exact_from_ns = is_on ? 0 : UINT64_MAX;
    if (positions->is_known && !is_on && flag.is_default && may_change &&
        hp_poke(jvm->remote->tid, flag.address, &(uint8_t){1}, 1) == 1)
        positions->exact_from_ns = hp_now_ns();
}

bool hp_java_positions_are_exact(struct hp_java_positions *positions, uint32_t compilation,
                                 uint64_t time_ns)
{
    if (time_ns < positions->exact_from_ns)
        positions->last_inexact_id = HP_MAX(positions->last_inexact_id, compilation);
    return compilation > positions->last_inexact_id;
}
