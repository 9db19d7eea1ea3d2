// Text files that the build compiles into the program; see hotprof_embed() in CMakeLists.txt.
#ifndef HP_BASE_EMBEDDED_H
#define HP_BASE_EMBEDDED_H

// A list of them ends with a NULL name.
struct hp_embedded_file {
    const char *name;
    const char *text;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `symbol` is a declared name
#define HP_EMBED(symbol, path)                                                                     \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection");     \
    extern const char symbol[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-macro-parentheses)

#endif
