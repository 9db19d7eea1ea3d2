#include "tma/formula.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>

#include "base/text.h"

static const struct {
    const char *sign;
    enum hp_tma_operation operation;
    int precedence;
} operators[] = {
    {"|", HP_TMA_OR, 1},       {"&", HP_TMA_AND, 2},      {">=", HP_TMA_AT_LEAST, 3},
    {">", HP_TMA_GREATER, 3},  {"<", HP_TMA_LESS, 3},     {"+", HP_TMA_ADD, 4},
    {"-", HP_TMA_SUBTRACT, 4}, {"*", HP_TMA_MULTIPLY, 5}, {"/", HP_TMA_DIVIDE, 5},
};

static const struct {
    const char *opening;
    enum hp_tma_operation operation;
    int operand_count;
} functions[] = {
    {"min(", HP_TMA_MIN, 2},
    {"max(", HP_TMA_MAX, 2},
    {"ratio(", HP_TMA_RATIO, 2},
    {"if(", HP_TMA_IF, 3},
};

struct parser {
    struct hp_tma_definitions *definitions;
    const struct hp_tma_symbol *owner;
    const char *next;
};

static bool accept(struct parser *parser, const char *token)
{
    parser->next += strspn(parser->next, " ");
    if (!hp_starts_with(parser->next, token))
        return false;
    parser->next += strlen(token);
    return true;
}

static struct hp_error *unexpected(const struct parser *parser, const char *wanted)
{
    return hp_error_create(HP_ERROR_CORRUPT, "expected %s at '%.20s'", wanted, parser->next);
}

static struct hp_error *expect(struct parser *parser, const char *token)
{
    return accept(parser, token) ? NULL : unexpected(parser, token);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_.:=", letter));
}

static struct hp_error *parse_name(struct parser *parser, unsigned *out)
{
    struct hp_tma_definitions *definitions = parser->definitions;
    const struct hp_tma_symbol *owner = parser->owner, *symbol;
    const char *start = parser->next;
    while (is_in_name(*parser->next))
        parser->next++;
    if (parser->next == start)
        return unexpected(parser, "a number or a name");

    HP_AUTO_FREE char *name = hp_strndup(start, parser->next - start);
    if (owner && hp_equal(name, "parent")) {
        symbol = owner->parent ? hp_tma_symbol_named(definitions, owner->parent) : NULL;
        *out = symbol ? symbol->threshold.term : 0;
        return *out ? NULL : hp_error_create(HP_ERROR_CORRUPT, "it has no parent with a threshold");
    }
    symbol = owner && hp_equal(name, "self") ? owner : hp_tma_symbol_named(definitions, name);
    if (!symbol)
        return hp_error_create(HP_ERROR_CORRUPT, "%s is not defined", name);
    *out =
        HP_PUSH(definitions->terms, {HP_TMA_SYMBOL, .symbol = symbol - definitions->symbols.items});
    return NULL;
}

static struct hp_error *parse_expression(struct parser *parser, int least, unsigned *out);

static struct hp_error *parse_operand(struct parser *parser, unsigned *out)
{
    if (accept(parser, "(")) {
        HP_TRY(parse_expression(parser, 0, out));
        return expect(parser, ")");
    }
    for (size_t i = 0; i < HP_COUNT(functions); i++) {
        if (!accept(parser, functions[i].opening))
            continue;
        struct hp_tma_term call = {.operation = functions[i].operation};
        for (int n = 0; n < functions[i].operand_count; n++) {
            HP_TRY(parse_expression(parser, 0, &call.operands[n]));
            HP_TRY(expect(parser, n + 1 < functions[i].operand_count ? "," : ")"));
        }
        *out = HP_PUSH(parser->definitions->terms, call);
        return NULL;
    }
    // A name may start with a digit too: 4K_Aliasing.
    const char *end;
    double number = hp_tma_read_number(parser->next, &end);
    if (!isdigit((unsigned char)*parser->next) || is_in_name(*end))
        return parse_name(parser, out);
    parser->next = end;
    *out = HP_PUSH(parser->definitions->terms, {HP_TMA_NUMBER, .number = number});
    return NULL;
}

static struct hp_error *parse_expression(struct parser *parser, int least, unsigned *out)
{
    HP_TRY(parse_operand(parser, out));
    for (size_t i = 0; i < HP_COUNT(operators);) {
        if (operators[i].precedence < least || !accept(parser, operators[i].sign)) {
            i++;
            continue;
        }
        unsigned right = 0;
        HP_TRY(parse_expression(parser, operators[i].precedence + 1, &right));
        *out = HP_PUSH(parser->definitions->terms,
                       {operators[i].operation, .operands = {*out, right}});
        i = 0;
    }
    return NULL;
}

struct hp_error *hp_tma_formula_parse(struct hp_tma_definitions *definitions,
                                      const struct hp_tma_symbol *owner,
                                      struct hp_tma_formula *formula)
{
    if (!formula->text)
        return NULL;
    struct parser parser = {definitions, owner, formula->text};
    HP_TRY(parse_expression(&parser, 0, &formula->term));
    return *parser.next ? unexpected(&parser, "an operator") : NULL;
}

double hp_tma_read_number(const char *text, const char **end)
{
    // The benchmark library runs in programs that may have set a locale with a decimal comma.
    locale_t plain = hp_allocated(newlocale(LC_ALL_MASK, "C", NULL));
    double number = strtod_l(text, (char **)end, plain);
    freelocale(plain);
    return number;
}

double hp_tma_apply(enum hp_tma_operation operation, double a, double b)
{
    if (operation == HP_TMA_AND && (a == 0 || b == 0))
        return 0;
    if (operation == HP_TMA_OR && (fabs(a) > 0 || fabs(b) > 0))
        return 1;
    if (isnan(a) || isnan(b))
        return NAN;
    switch (operation) {
    case HP_TMA_ADD:
        return a + b;
    case HP_TMA_SUBTRACT:
        return a - b;
    case HP_TMA_MULTIPLY:
        return a * b;
    case HP_TMA_DIVIDE:
        return b == 0 ? NAN : a / b;
    case HP_TMA_RATIO:
        return b == 0 ? 0 : a / b;
    case HP_TMA_MIN:
        return fmin(a, b);
    case HP_TMA_MAX:
        return fmax(a, b);
    case HP_TMA_LESS:
        return a < b;
    case HP_TMA_GREATER:
        return a > b;
    case HP_TMA_AT_LEAST:
        return a >= b;
    default:
        return operation == HP_TMA_AND;
    }
}
