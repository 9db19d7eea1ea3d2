// The names, files and lines of a JVM's methods.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_METHODS_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_METHODS_H

#include "symbolize/runtimes/java/layout.h"
#include "symbolize/runtimes/runtime.h"

struct hp_java_method {
    uint64_t constant_part, fingerprint; // these change if its class is unloaded
    uint64_t round;                      // when they were last compared
    uint64_t bytecode;
    uint32_t bytecode_size, function;
    HP_VEC(struct hp_java_line { uint32_t index, line; }) lines;
};

struct hp_java_methods {
    struct hp_runtime_host *host;
    const struct hp_jvm *jvm;
    uint32_t module;
    HP_VEC(struct hp_java_method) all;
    struct hp_map by_address;
    HP_VEC(char *) source_roots;
    struct hp_map sources; // from a file's name in its package to its path, as interned strings
};

void hp_java_methods_init(struct hp_java_methods *methods, struct hp_runtime_host *host,
                          const struct hp_jvm *jvm);
void hp_java_methods_deinit(struct hp_java_methods *methods);

// NULL if no method is there. It lasts until the next call.
const struct hp_java_method *hp_java_method_at(struct hp_java_methods *methods, uint64_t address);

// The position of a bytecode. A negative index stands for the method's entry.
struct hp_frame hp_java_frame(const struct hp_java_methods *methods,
                              const struct hp_java_method *method, int64_t index);

#endif
