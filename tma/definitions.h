// What a model's file defines: named symbols, and the formulas that join them.
#ifndef HP_TMA_DEFINITIONS_H
#define HP_TMA_DEFINITIONS_H

#include "base/embedded.h"
#include "base/string_table.h"
#include "tma/event_set.h"
#include "tma/model.h"

enum hp_tma_operation {
    HP_TMA_NUMBER,
    HP_TMA_SYMBOL,
    HP_TMA_ADD,
    HP_TMA_SUBTRACT,
    HP_TMA_MULTIPLY,
    HP_TMA_DIVIDE,
    HP_TMA_RATIO, // a division that gives 0 if the divisor is 0
    HP_TMA_MIN,
    HP_TMA_MAX,
    HP_TMA_LESS,
    HP_TMA_GREATER,
    HP_TMA_AT_LEAST,
    HP_TMA_AND,
    HP_TMA_OR,
    HP_TMA_IF,
};

// Terms are known by their index, in which 0 means none.
struct hp_tma_term {
    enum hp_tma_operation operation;
    unsigned operands[3]; // unused ones are 0
    unsigned symbol;
    double number;
};

// Facts about the machine and the run, which are the first symbols of every model.
enum hp_tma_constant {
    HP_TMA_SMT_ON,
    HP_TMA_CPU_COUNT,
    HP_TMA_MILLISECONDS,
    HP_TMA_TSC_TICKS, // of one CPU in that time
    HP_TMA_CONSTANT_COUNT,
};

enum hp_tma_register {
    HP_TMA_NO_REGISTER,
    HP_TMA_OFFCORE_REGISTER,
    HP_TMA_LATENCY_REGISTER,
    HP_TMA_FRONTEND_REGISTER,
    HP_TMA_REGISTER_COUNT,
};

enum hp_tma_event_flag {
    HP_TMA_FROM_METRICS = 1 << 0, // read from Intel's metrics register, in a group that slots leads
    HP_TMA_ALONE = 1 << 1,        // no other event may use a general counter beside it
    HP_TMA_KERNEL_ONLY = 1 << 2,
    HP_TMA_USER_ONLY = 1 << 3,
    HP_TMA_SYSTEM_ONLY = 1 << 4,   // with SMT, it misleads unless all CPUs are counted
    HP_TMA_BOTH_SIBLINGS = 1 << 5, // the sum over the threads of a core
};

#define HP_TMA_FIXED_COUNTER(number) (1ULL << (32 + (number)))
#define HP_TMA_CYCLES_COUNTER HP_TMA_FIXED_COUNTER(1)
#define HP_TMA_SLOTS_COUNTER HP_TMA_FIXED_COUNTER(3)

struct hp_tma_event {
    const char *name;
    uint64_t config, config1;
    uint64_t counters; // that can count it: general ones from bit 0, and HP_TMA_FIXED_COUNTER()
    enum hp_tma_register extra_register; // that holds `config1`
    unsigned flags;
};

enum hp_tma_kind {
    HP_TMA_DROPPED,
    HP_TMA_CONSTANT,
    HP_TMA_EVENT,
    HP_TMA_LATENCY, // a mean that takes sampling to measure
    HP_TMA_LET,
    HP_TMA_NODE, // its formula gives a fraction, which is reported in percent
    HP_TMA_METRIC,
};

struct hp_tma_formula {
    const char *text; // NULL if there is none
    unsigned term;
};

struct hp_tma_symbol {
    const char *name;
    enum hp_tma_kind kind;
    struct hp_tma_formula formula, fallback, threshold;
    const char *unit, *parent; // `parent` is NULL for a root
    struct hp_tma_event event;
    unsigned event_index;
    double typical; // of a latency; NaN if the vendor gives none
};

struct hp_tma_definitions {
    struct hp_string_table strings;
    struct hp_map symbol_by_name;
    HP_VEC(struct hp_tma_symbol) symbols;
    HP_VEC(struct hp_tma_term) terms;
    HP_VEC(struct hp_tma_event) events;
    unsigned counters_with_smt, counters_without_smt; // general ones
};

// NULL if it is not defined.
struct hp_tma_symbol *hp_tma_symbol_named(const struct hp_tma_definitions *definitions,
                                          const char *name);

// Makes `name` a symbol of this kind. One that exists keeps its place, fallback and threshold.
struct hp_tma_symbol *hp_tma_define(struct hp_tma_definitions *definitions, const char *name,
                                    enum hp_tma_kind kind);

// As hp_tma_model_load(), from other files than the built-in ones.
HP_MUST_USE struct hp_error *hp_tma_model_load_from(const struct hp_embedded_file *files,
                                                    const char *name, struct hp_tma_model **out);

#endif
