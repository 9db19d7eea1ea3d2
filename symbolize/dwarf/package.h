// Split units that libdw cannot load by itself: those in a .dwp package, which it reads only from
// 0.191, and those in a .dwo file that is compressed with zstd.
//
// A unit is copied out to a .dwo file in memory, and libdw is given a new skeleton that names that
// file and shares the real one's sections.
#ifndef HP_SYMBOLIZE_DWARF_PACKAGE_H
#define HP_SYMBOLIZE_DWARF_PACKAGE_H

#include <elfutils/libdw.h>

struct hp_unpacked_unit;

// `package` has its sections inflated. Returns NULL unless it holds the unit of `skeleton`.
// `*split` lasts as long as the result, which the skeleton's DWARF must outlive.
struct hp_unpacked_unit *hp_unit_unpack(Elf *package, Dwarf_Die *skeleton, Dwarf_Die *split);
void hp_unpacked_unit_destroy(struct hp_unpacked_unit *unit);

#endif
