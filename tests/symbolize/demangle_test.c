#include <criterion/criterion.h>

#include "symbolize/demangle.h"

Test(demangle, names_and_signatures)
{
    static const char *const cases[][3] = {
        {"_ZN3geo5queryEi", "geo::query", "geo::query(int)"},
        {"_ZN3geo5queryEi.isra.0.cold", "geo::query", "geo::query(int)"},
        {"_Z3maxIiET_S0_S0_", "max<int>", "int max<int>(int, int)"},
        {"_Z4nameB5cxx11v", "name", "name[abi:cxx11]()"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
        {"_RNvCs1234_7mycrate3foo", "mycrate::foo", "mycrate::foo"},
        {"memcpy@@GLIBC_2.14", "memcpy", "memcpy"},
        {"parse.cold", "parse", "parse"},
        {"main.part.walk", "main.part.walk", "main.part.walk"},
        {"_Znot_mangled", "_Znot_mangled", "_Znot_mangled"},
    };
    HP_SCOPED(hp_string_table_deinit) struct hp_string_table strings = {0};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct hp_demangled demangled = hp_demangle(&strings, cases[i][0]);
        cr_expect_str_eq(demangled.name, cases[i][1]);
        cr_expect_str_eq(demangled.signature, cases[i][2]);
    }
}
