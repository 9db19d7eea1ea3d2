// Tables that the linker gathers, so that an entry is declared once, beside its code.
// The order of entries is the linker's.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names
#ifndef HP_BASE_REGISTRY_H
#define HP_BASE_REGISTRY_H

#define HP_DECLARE_REGISTRY(type)                                                                  \
    extern const struct type *const __start_##type##s[] __attribute__((weak));                     \
    extern const struct type *const __stop_##type##s[] __attribute__((weak));

#define HP_REGISTER(type, entry)                                                                   \
    static const struct type *const entry##_registration                                           \
        __attribute__((used, section(#type "s"), aligned(sizeof(void *)))) = &entry;

// Loops over pointers to the entries' pointers.
#define HP_EACH_REGISTERED(type, entry)                                                            \
    for (const struct type *const *entry = __start_##type##s; entry < __stop_##type##s; entry++)

// NOLINTEND(bugprone-macro-parentheses)

#endif
