// The language of a model's formulas.
#ifndef HP_TMA_FORMULA_H
#define HP_TMA_FORMULA_H

#include "tma/definitions.h"

// Adds the terms of `formula->text` to the definitions, and sets `formula->term`. For a threshold,
// `owner` is the symbol that `self` and `parent` refer to; else it is NULL.
HP_MUST_USE struct hp_error *hp_tma_formula_parse(struct hp_tma_definitions *definitions,
                                                  const struct hp_tma_symbol *owner,
                                                  struct hp_tma_formula *formula);

// strtod(), whatever the locale.
double hp_tma_read_number(const char *text, const char **end);

// The result of an operation on two values. Truth is 1 or 0. NaN stands for unknown, which is also
// what a division by zero gives; `&` and `|` need only the operand that decides.
double hp_tma_apply(enum hp_tma_operation operation, double a, double b);

#endif
