// The walk over DWARF entries, against libdw.
#include <dwarf.h>

#include "symbolize/index/functions.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(entries);

struct app {
    struct hp_binary *binary;
    Elf *elf;
    Dwarf *dwarf;
};

// With a seed, a few bytes of the entries or their abbreviations are changed first.
static struct app open_app(uint64_t *seed)
{
    struct app app = {.binary = hp_binary_create(hp_open_regular(-1, "app"), "app")};
    app.elf = hp_elf_begin(app.binary->fd);
    for (uint64_t left = seed ? 1 + random_below(seed, 8) : 0; left--;) {
        GElf_Shdr header;
        const char *name = random_below(seed, 3) ? ".debug_info" : ".debug_abbrev";
        Elf_Data *data = elf_getdata(hp_elf_section(app.elf, name, &header), NULL);
        ((uint8_t *)data->d_buf)[random_below(seed, data->d_size)] =
            random_below(seed, random_below(seed, 2) ? 256 : 40);
    }
    app.dwarf = dwarf_begin_elf(app.elf, DWARF_C_READ, NULL);
    return app;
}

static void close_app(struct app *app)
{
    dwarf_end(app->dwarf);
    elf_end(app->elf);
    hp_binary_destroy(app->binary);
}

static bool has_same_values(const struct hp_entry *entry, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word expected_line = 0;
    uint64_t line = 0;
    dwarf_formudata(dwarf_attr(die, DW_AT_decl_line, &attribute), &expected_line);
    hp_entry_number(entry, HP_FIELD_DECL_LINE, &line);
    Dwarf_Die expected_origin = {0};
    struct hp_entry origin = {0};
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &expected_origin);
    hp_entry_follow(entry, HP_FIELD_ABSTRACT_ORIGIN, &origin);

    HP_AUTO_VEC hp_ranges ranges = {0};
    hp_entry_ranges(entry, &ranges);
    size_t count = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0; count++)
        if (count == ranges.count || ranges.items[count].start != start ||
            ranges.items[count].end != end)
            return false;
    return count == ranges.count && line == expected_line && origin.start == expected_origin.addr &&
           (int)entry->tag == dwarf_tag(die) &&
           hp_entry_string(entry, HP_FIELD_NAME) ==
               dwarf_formstring(dwarf_attr(die, DW_AT_name, &attribute));
}

// It passes over the children of some entries. Returns how many inlined calls it met.
static size_t check_children(struct hp_descent *descent, Dwarf_Die *parent, unsigned depth,
                             uint64_t *seed)
{
    size_t inlined = 0;
    struct hp_entry above = descent->entry;
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); !status; status = dwarf_siblingof(&die, &die)) {
        struct hp_entry scope = above;
        if (!hp_descent_next(descent) || descent->entry.start != die.addr ||
            descent->depth != depth || !has_same_values(&descent->entry, &die) ||
            hp_entry_step_towards(&scope, &descent->entry) || scope.start != die.addr)
            cr_assert_fail("at %#lx", dwarf_dieoffset(&die));
        inlined += descent->entry.tag == DW_TAG_inlined_subroutine;
        if (random_below(seed, 5)) {
            hp_descent_enter(descent);
            inlined += check_children(descent, &die, depth + 1, seed);
        }
    }
    return inlined;
}

static void build(const char *compiler)
{
    shell_ok("echo 'namespace n { struct S { int v; int f(int x) { return v * x + x / v; } }; } "
             "static int g(int x) { n::S s{x}; return [&](int y) { return s.f(y); }(x + 1); } "
             "int main(int n, char **v) { for (int i = 0; i < **v; i++) n += g(n + i) + g(i); "
             "return n; }' | %s -O2 -g -x c++ - -o app",
             compiler);
}

Test(entries, what_compilers_emit_is_walked_as_libdw_does)
{
    static const char *const compilers[] = {"gcc",       "gcc -gdwarf-2", "gcc -gdwarf64",
                                            "gcc -flto", "clang",         "clang -gdwarf-4"};
    uint64_t seed = 3;
    for (size_t i = 0; i < HP_COUNT(compilers); i++) {
        build(compilers[i]);
        HP_SCOPED(close_app) struct app app = open_app(NULL);
        HP_SCOPED(hp_units_deinit) struct hp_units units = {0};
        size_t inlined = 0;
        Dwarf_Die die;
        for (int round = 0; round < 20; round++)
            for (Dwarf_CU *unit = NULL;
                 dwarf_get_units(app.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
                struct hp_entry root;
                cr_assert(hp_entry_of(&units, &die, &root));
                struct hp_descent descent = hp_descend(&root);
                inlined += check_children(&descent, &die, 1, &seed);
                cr_assert(!hp_descent_next(&descent));
            }
        cr_assert_gt(inlined, 20, "%s", compilers[i]);
    }
}

Test(entries, damage_costs_at_most_the_functions_of_its_unit)
{
    static const char *const compilers[] = {"gcc", "clang"};
    uint64_t seed = 5;
    for (size_t i = 0; i < HP_COUNT(compilers); i++) {
        build(compilers[i]);
        size_t found = 0, lost = 0;
        for (int round = 0; round < 1000; round++) {
            HP_SCOPED(close_app) struct app app = open_app(&seed);
            HP_SCOPED(hp_records_deinit) struct hp_records records = {0};
            HP_SCOPED(hp_describer_deinit) struct hp_describer describer = {.records = &records};
            Dwarf_Die die;
            Dwarf_CU *unit;
            if (dwarf_get_units(app.dwarf, NULL, &unit, NULL, NULL, &die, NULL) != 0)
                continue;
            hp_ranges functions =
                hp_record_ranges(&records, hp_functions_write(&describer, app.binary, &die, true));
            HP_EACH (function, functions) {
                HP_SCOPED(hp_body_deinit)
                struct hp_body body = hp_body_read(&records, function->value);
                if (!body.function || !hp_binary_has_code_at(app.binary, function->start))
                    cr_assert_fail("round %d", round);
            }
            found += functions.count > 0;
            lost += !functions.count;
        }
        cr_assert(found > 50 && lost > 50, "%zu and %zu", found, lost);
    }
}
