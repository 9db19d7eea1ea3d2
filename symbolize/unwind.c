#include "symbolize/unwind.h"

#include "symbolize/expression.h"

enum {

    FRAME_REGISTERS = 1 << HP_RSP | 1 << HP_RIP | 1 << HP_RBP,
    PRESERVED_REGISTERS =
        FRAME_REGISTERS | 1 << HP_RBX | 1 << HP_R12 | 1 << HP_R13 | 1 << HP_R14 | 1 << HP_R15,
};

static void restore(struct hp_frame_state *state, struct hp_registers *caller, int number,
                    uint64_t address)
{
    if (hp_frame_read(state, address, &caller->value[number]))
        caller->known |= 1U << number;
    else if (number == HP_RIP || !hp_frame_was_popped(state, address))
        caller->known &= ~(1U << number);
}

static bool step_by_offsets(const struct hp_unwind_rule *rule, struct hp_frame_state *state)
{
    struct hp_registers *registers = &state->registers;
    if (!(registers->known >> rule->cfa_register & 1))
        return false;
    uint64_t cfa = registers->value[rule->cfa_register] + rule->cfa_offset;
    // Without tables there is no telling where the other registers were saved.
    registers->known &= rule->check == HP_CHECK_NONE || rule->cfa_register == HP_RSP
                            ? PRESERVED_REGISTERS
                            : FRAME_REGISTERS;
    for (int slot = 0; slot < HP_SLOT_COUNT; slot++)
        if (rule->saved_at[slot])
            restore(state, registers, hp_register_of_slot[slot], cfa + rule->saved_at[slot]);
    registers->value[HP_RSP] = cfa;
    return true;
}

static bool step_by_expressions(const struct hp_general_rule *rule, struct hp_frame_state *state)
{
    uint64_t cfa, result;
    bool is_value;
    if (!hp_expression_evaluate(rule->cfa, state, 0, &cfa, &is_value))
        return false;
    struct hp_registers caller = state->registers;
    caller.known &= PRESERVED_REGISTERS;
    caller.value[HP_RSP] = cfa;
    for (int number = 0; number < HP_REGISTER_COUNT; number++) {
        if (!rule->saved[number].count)
            continue;
        if (!hp_expression_evaluate(rule->saved[number], state, cfa, &result, &is_value)) {
            caller.known &= ~(1U << number);
        } else if (is_value) {
            caller.value[number] = result;
            caller.known |= 1U << number;
        } else {
            restore(state, &caller, number, result);
        }
    }
    state->registers = caller;
    return true;
}

static bool step(const struct hp_unwind_rule *rule, struct hp_frame_state *state, bool is_innermost)
{
    uint64_t sp = state->registers.value[HP_RSP];
    bool stepped = rule->kind == HP_RULE_OFFSETS
                       ? step_by_offsets(rule, state)
                       : rule->kind == HP_RULE_GENERAL && step_by_expressions(rule->general, state);
    // A signal handler may have run on another stack, and vfork keeps its return address in a
    // register.
    bool rose = state->registers.value[HP_RSP] + is_innermost > sp || rule->is_signal_frame;
    return stepped && rose &&
           state->registers.known >> HP_RIP & state->registers.known >> HP_RSP & 1;
}

enum hp_unwind_end hp_unwind(const struct hp_sample_event *sample,
                             const struct hp_code_lookup *lookup, const struct hp_code_site **sites,
                             size_t *count, uint64_t *last_sp)
{
    *count = 0;
    return hp_unwind_from(sample, &sample->user, lookup, sites, count, last_sp);
}

enum hp_unwind_end hp_unwind_from(const struct hp_sample_event *sample,
                                  const struct hp_registers *first,
                                  const struct hp_code_lookup *lookup,
                                  const struct hp_code_site **sites, size_t *count,
                                  uint64_t *last_sp)
{
    struct hp_frame_state state = {
        *first, sample->stack,    sample->user.value[HP_RSP], sample->stack_size,
        false,  sample->is_32_bit};
    const uint64_t *registers = state.registers.value;
    const struct hp_code_site *site = lookup->find(lookup->context, registers[HP_RIP], *count);
    if (!site)
        return HP_UNWIND_STUCK;
    while (*count < HP_MOST_FRAMES) {
        const struct hp_unwind_rule *rule = &site->rule;
        if (lookup->registers)
            lookup->registers[*count] = state.registers;
        sites[(*count)++] = site;
        *last_sp = registers[HP_RSP];
        if (rule->kind == HP_RULE_ROOT)
            return HP_UNWIND_COMPLETE;
        state.read_past_copy = false;
        if (!step(rule, &state, *count == 1))
            return state.read_past_copy ? HP_UNWIND_TOO_DEEP : HP_UNWIND_STUCK;
        if (!registers[HP_RIP]) // how coroutine libraries end a stack
            return rule->check == HP_CHECK_NONE ? HP_UNWIND_COMPLETE : HP_UNWIND_STUCK;

        const struct hp_code_site *caller =
            lookup->find(lookup->context, registers[HP_RIP], !rule->is_signal_frame);
        if (!caller ||
            (rule->check != HP_CHECK_NONE && !lookup->confirm(lookup->context, site, caller)))
            return HP_UNWIND_STUCK;
        site = caller;
    }
    return HP_UNWIND_TOO_DEEP;
}
