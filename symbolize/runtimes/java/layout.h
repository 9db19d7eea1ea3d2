// Where a HotSpot JVM keeps what a stack walk needs, as the tables that it exports for debuggers
// say. Nothing here is assumed from a version, save the coding of integers.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_LAYOUT_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_LAYOUT_H

#include "base/cursor.h"
#include "base/remote.h"

// The offset of a field, the address of a static one, or the size of a type.
enum hp_jvm_fact {
    HP_JVM_VERSION,
    HP_JVM_HEAPS,
    HP_JVM_INTERPRETER,
    HP_JVM_CALL_STUB_RETURN,
    HP_JVM_ARRAY_LENGTH,
    HP_JVM_ARRAY_DATA,
    HP_JVM_HEAP_MEMORY,
    HP_JVM_HEAP_SEGMENT_MAP,
    HP_JVM_HEAP_SEGMENT_SHIFT,
    HP_JVM_SPACE_LOW,
    HP_JVM_SPACE_HIGH,
    HP_JVM_QUEUE_BUFFER,
    HP_JVM_QUEUE_LIMIT,
    HP_JVM_BLOCK_SIZEOF,
    HP_JVM_BLOB_NAME,
    HP_JVM_BLOB_SIZE,
    HP_JVM_BLOB_FRAME_WORDS,
    HP_JVM_BLOB_FRAME_COMPLETE,
    HP_JVM_NMETHOD_METHOD,
    HP_JVM_NMETHOD_ID,
    HP_JVM_NMETHOD_ORIGINAL_PC,
    HP_JVM_NMETHOD_PCS,
    HP_JVM_PC_SIZEOF,
    HP_JVM_PC_OFFSET,
    HP_JVM_PC_SCOPE,
    HP_JVM_METHOD_CONST,
    HP_JVM_CONST_SIZEOF,
    HP_JVM_CONST_POOL,
    HP_JVM_CONST_FLAGS,
    HP_JVM_CONST_CODE_SIZE,
    HP_JVM_CONST_NAME,
    HP_JVM_CONST_SIGNATURE,
    HP_JVM_POOL_SIZEOF,
    HP_JVM_POOL_CLASS,
    HP_JVM_POOL_SOURCE_FILE,
    HP_JVM_CLASS_NAME,
    HP_JVM_SYMBOL_LENGTH,
    HP_JVM_SYMBOL_BODY,

    // Releases have some of the rest. Up to 21, a compiled method is one block of memory.
    HP_JVM_FIRST_OPTIONAL,
    HP_JVM_BLOB_CODE = HP_JVM_FIRST_OPTIONAL,
    HP_JVM_NMETHOD_SCOPES,
    HP_JVM_NMETHOD_PCS_END,
    HP_JVM_NMETHOD_METADATA,
    HP_JVM_BLOB_CODE_OFFSET,
    HP_JVM_BLOB_MUTABLE,
    HP_JVM_BLOB_RELOCATION_SIZE,
    HP_JVM_NMETHOD_IMMUTABLE,
    HP_JVM_NMETHOD_SCOPES_OFFSET,
    HP_JVM_FLAGS,
    HP_JVM_FLAG_COUNT,
    HP_JVM_FLAG_SIZEOF,
    HP_JVM_FLAG_NAME,
    HP_JVM_FLAG_ADDRESS,
    HP_JVM_FLAG_ORIGIN,
    HP_JVM_FACT_COUNT
};

enum {
    HP_JVM_EXPORT_COUNT = 11
};

// The symbols of libjvm that lead to the tables.
extern const char *const hp_jvm_exports[HP_JVM_EXPORT_COUNT];

struct hp_jvm {
    struct hp_remote *remote;
    uint64_t facts[HP_JVM_FACT_COUNT];
    uint8_t widths[HP_JVM_FACT_COUNT]; // of the fields, in bytes; 0 for a fact that is absent
    uint32_t version;
};

// `exports` are the addresses of those symbols. Returns whether all that is needed was found.
bool hp_jvm_read_layout(struct hp_jvm *jvm, const uint64_t exports[HP_JVM_EXPORT_COUNT]);

// A field of the object at `address`, which is 0 for a static one. 0 if it cannot be read.
uint64_t hp_jvm_read(const struct hp_jvm *jvm, uint64_t address, enum hp_jvm_fact field);

// The same, from a copy of the object.
uint64_t hp_jvm_field(const struct hp_jvm *jvm, struct hp_cursor copy, enum hp_jvm_fact field);

// Copies as much of `size` bytes as is mapped.
struct hp_cursor hp_jvm_copy(const struct hp_jvm *jvm, uint64_t address, void *buffer, size_t size);

// One of the JVM's -XX options.
struct hp_jvm_flag {
    uint64_t address; // of its value; 0 if there is no such option
    bool is_default;  // nobody has set it
};

struct hp_jvm_flag hp_jvm_find_flag(const struct hp_jvm *jvm, const char *name);

// An integer of the JVM's compressed streams.
uint32_t hp_jvm_take_int(const struct hp_jvm *jvm, struct hp_cursor *stream);

#endif
