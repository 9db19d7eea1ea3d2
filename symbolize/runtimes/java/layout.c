#include "symbolize/runtimes/java/layout.h"

#include "base/text.h"

enum {
    MOST_ENTRIES = 8192,
    LARGEST_ENTRY = 128,
    LONGEST_NAME = 64,
    FLAG_ORIGIN_MASK = 15
};

enum export {
    STRUCTS,
    STRUCT_STRIDE,
    STRUCT_TYPE,
    STRUCT_FIELD,
    STRUCT_FIELD_TYPE,
    STRUCT_OFFSET,
    STRUCT_ADDRESS,
    TYPES,
    TYPE_STRIDE,
    TYPE_NAME,
    TYPE_SIZE
};

const char *const hp_jvm_exports[HP_JVM_EXPORT_COUNT] = {"gHotSpotVMStructs",
                                                         "gHotSpotVMStructEntryArrayStride",
                                                         "gHotSpotVMStructEntryTypeNameOffset",
                                                         "gHotSpotVMStructEntryFieldNameOffset",
                                                         "gHotSpotVMStructEntryTypeStringOffset",
                                                         "gHotSpotVMStructEntryOffsetOffset",
                                                         "gHotSpotVMStructEntryAddressOffset",
                                                         "gHotSpotVMTypes",
                                                         "gHotSpotVMTypeEntryArrayStride",
                                                         "gHotSpotVMTypeEntryTypeNameOffset",
                                                         "gHotSpotVMTypeEntrySizeOffset"};

// An empty field stands for the size of the type.
static const struct {
    const char *type, *field;
    enum hp_jvm_fact fact;
    uint8_t width; // unless the table gives it a type of 16 bits
} wanted[] = {
    {"Abstract_VM_Version", "_vm_major_version", HP_JVM_VERSION, 4},
    {"CodeCache", "_heaps", HP_JVM_HEAPS, 8},
    {"AbstractInterpreter", "_code", HP_JVM_INTERPRETER, 8},
    {"StubRoutines", "_call_stub_return_address", HP_JVM_CALL_STUB_RETURN, 8},
    {"GrowableArrayBase", "_len", HP_JVM_ARRAY_LENGTH, 4},
    {"GrowableArray<int>", "_data", HP_JVM_ARRAY_DATA, 8},
    {"CodeHeap", "_memory", HP_JVM_HEAP_MEMORY, 8},
    {"CodeHeap", "_segmap", HP_JVM_HEAP_SEGMENT_MAP, 8},
    {"CodeHeap", "_log2_segment_size", HP_JVM_HEAP_SEGMENT_SHIFT, 4},
    {"VirtualSpace", "_low_boundary", HP_JVM_SPACE_LOW, 8},
    {"VirtualSpace", "_high_boundary", HP_JVM_SPACE_HIGH, 8},
    {"StubQueue", "_stub_buffer", HP_JVM_QUEUE_BUFFER, 8},
    {"StubQueue", "_buffer_limit", HP_JVM_QUEUE_LIMIT, 4},
    {"HeapBlock", "", HP_JVM_BLOCK_SIZEOF, 8},
    {"CodeBlob", "_name", HP_JVM_BLOB_NAME, 8},
    {"CodeBlob", "_size", HP_JVM_BLOB_SIZE, 4},
    {"CodeBlob", "_frame_size", HP_JVM_BLOB_FRAME_WORDS, 4},
    {"CodeBlob", "_frame_complete_offset", HP_JVM_BLOB_FRAME_COMPLETE, 4},
    {"CodeBlob", "_code_begin", HP_JVM_BLOB_CODE, 8},
    {"CodeBlob", "_code_offset", HP_JVM_BLOB_CODE_OFFSET, 4},
    {"CodeBlob", "_mutable_data", HP_JVM_BLOB_MUTABLE, 8},
    {"CodeBlob", "_relocation_size", HP_JVM_BLOB_RELOCATION_SIZE, 4},
    {"CompiledMethod", "_method", HP_JVM_NMETHOD_METHOD, 8},
    {"CompiledMethod", "_scopes_data_begin", HP_JVM_NMETHOD_SCOPES, 8},
    {"nmethod", "_method", HP_JVM_NMETHOD_METHOD, 8},
    {"nmethod", "_compile_id", HP_JVM_NMETHOD_ID, 4},
    {"nmethod", "_orig_pc_offset", HP_JVM_NMETHOD_ORIGINAL_PC, 4},
    {"nmethod", "_scopes_pcs_offset", HP_JVM_NMETHOD_PCS, 4},
    {"nmethod", "_dependencies_offset", HP_JVM_NMETHOD_PCS_END, 4},
    {"nmethod", "_metadata_offset", HP_JVM_NMETHOD_METADATA, 4},
    {"nmethod", "_immutable_data", HP_JVM_NMETHOD_IMMUTABLE, 8},
    {"nmethod", "_scopes_data_offset", HP_JVM_NMETHOD_SCOPES_OFFSET, 4},
    {"PcDesc", "", HP_JVM_PC_SIZEOF, 8},
    {"PcDesc", "_pc_offset", HP_JVM_PC_OFFSET, 4},
    {"PcDesc", "_scope_decode_offset", HP_JVM_PC_SCOPE, 4},
    {"Method", "_constMethod", HP_JVM_METHOD_CONST, 8},
    {"ConstMethod", "", HP_JVM_CONST_SIZEOF, 8},
    {"ConstMethod", "_constants", HP_JVM_CONST_POOL, 8},
    {"ConstMethod", "_flags", HP_JVM_CONST_FLAGS, 2},
    {"ConstMethod", "_flags._flags", HP_JVM_CONST_FLAGS, 4},
    {"ConstMethod", "_code_size", HP_JVM_CONST_CODE_SIZE, 2},
    {"ConstMethod", "_name_index", HP_JVM_CONST_NAME, 2},
    {"ConstMethod", "_signature_index", HP_JVM_CONST_SIGNATURE, 2},
    {"ConstantPool", "", HP_JVM_POOL_SIZEOF, 8},
    {"ConstantPool", "_pool_holder", HP_JVM_POOL_CLASS, 8},
    {"ConstantPool", "_source_file_name_index", HP_JVM_POOL_SOURCE_FILE, 2},
    {"Klass", "_name", HP_JVM_CLASS_NAME, 8},
    {"Symbol", "_length", HP_JVM_SYMBOL_LENGTH, 2},
    {"Symbol", "_body", HP_JVM_SYMBOL_BODY, 1},
    {"JVMFlag", "flags", HP_JVM_FLAGS, 8},
    {"JVMFlag", "numFlags", HP_JVM_FLAG_COUNT, 8},
    {"JVMFlag", "", HP_JVM_FLAG_SIZEOF, 8},
    {"JVMFlag", "_name", HP_JVM_FLAG_NAME, 8},
    {"JVMFlag", "_addr", HP_JVM_FLAG_ADDRESS, 8},
    {"JVMFlag", "_flags", HP_JVM_FLAG_ORIGIN, 4},
};

struct hp_cursor hp_jvm_copy(const struct hp_jvm *jvm, uint64_t address, void *buffer, size_t size)
{
    return hp_cursor_over(buffer, jvm->remote->read(jvm->remote, address, buffer, size));
}

static uint64_t number_at(struct hp_cursor copy, uint64_t offset, size_t width)
{
    hp_take(&copy, offset);
    return hp_take_uint(&copy, width);
}

uint64_t hp_jvm_field(const struct hp_jvm *jvm, struct hp_cursor copy, enum hp_jvm_fact field)
{
    return number_at(copy, jvm->facts[field], jvm->widths[field]);
}

uint64_t hp_jvm_read(const struct hp_jvm *jvm, uint64_t address, enum hp_jvm_fact field)
{
    uint64_t value = 0;
    return hp_remote_read(jvm->remote, address + jvm->facts[field], &value, jvm->widths[field])
               ? value
               : 0;
}

// Up to five bytes in base 64, of which a low one is the last. From Java 20 none is zero.
uint32_t hp_jvm_take_int(const struct hp_jvm *jvm, struct hp_cursor *stream)
{
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 30; shift += 6) {
        uint32_t byte = hp_take_u8(stream);
        sum += (byte - (jvm->version >= 20)) << shift;
        if (byte < 192)
            break;
    }
    return sum;
}

static const char *name_at(const struct hp_jvm *jvm, struct hp_cursor entry, uint64_t offset,
                           char buffer[LONGEST_NAME])
{
    struct hp_cursor text = hp_jvm_copy(jvm, number_at(entry, offset, 8), buffer, LONGEST_NAME);
    return hp_take_string(&text);
}

static void take_field(struct hp_jvm *jvm, const uint64_t *table, struct hp_cursor entry)
{
    char buffers[3][LONGEST_NAME];
    const char *type = name_at(jvm, entry, table[STRUCT_TYPE], buffers[0]), *field = NULL;
    for (size_t i = 0; i < HP_COUNT(wanted); i++) {
        if (!*wanted[i].field || !hp_equal(type, wanted[i].type))
            continue;
        field = field ? field : name_at(jvm, entry, table[STRUCT_FIELD], buffers[1]);
        if (!hp_equal(field, wanted[i].field))
            continue;
        const char *kind = name_at(jvm, entry, table[STRUCT_FIELD_TYPE], buffers[2]);
        uint64_t address = number_at(entry, table[STRUCT_ADDRESS], 8);
        jvm->facts[wanted[i].fact] = address ? address : number_at(entry, table[STRUCT_OFFSET], 8);
        jvm->widths[wanted[i].fact] =
            hp_equal(kind, "u2") || hp_ends_with(kind, "int16_t") ? 2 : wanted[i].width;
    }
}

static void take_type(struct hp_jvm *jvm, const uint64_t *table, struct hp_cursor entry)
{
    char buffer[LONGEST_NAME];
    const char *type = name_at(jvm, entry, table[TYPE_NAME], buffer);
    for (size_t i = 0; i < HP_COUNT(wanted); i++) {
        if (!*wanted[i].field && hp_equal(type, wanted[i].type)) {
            jvm->facts[wanted[i].fact] = number_at(entry, table[TYPE_SIZE], 8);
            jvm->widths[wanted[i].fact] = wanted[i].width;
        }
    }
}

// `first` is STRUCTS or TYPES, which the stride and the offset of the type's name follow.
static void read_table(struct hp_jvm *jvm, const uint64_t *table, enum export first,
                       void (*take)(struct hp_jvm *, const uint64_t *, struct hp_cursor))
{
    uint8_t bytes[LARGEST_ENTRY];
    uint64_t stride = HP_MIN(table[first + 1], LARGEST_ENTRY);
    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        struct hp_cursor entry = hp_jvm_copy(jvm, table[first] + i * stride, bytes, stride);
        if (!number_at(entry, table[first + 2], 8))
            return;
        take(jvm, table, entry);
    }
}

bool hp_jvm_read_layout(struct hp_jvm *jvm, const uint64_t exports[HP_JVM_EXPORT_COUNT])
{
    uint64_t table[HP_JVM_EXPORT_COUNT];
    for (size_t i = 0; i < HP_JVM_EXPORT_COUNT; i++)
        table[i] = hp_remote_word(jvm->remote, exports[i]);
    read_table(jvm, table, STRUCTS, take_field);
    read_table(jvm, table, TYPES, take_type);
    jvm->version = hp_jvm_read(jvm, 0, HP_JVM_VERSION);
    return !memchr(jvm->widths, 0, HP_JVM_FIRST_OPTIONAL) && jvm->version &&
           jvm->facts[HP_JVM_PC_SIZEOF] &&
           (jvm->widths[HP_JVM_BLOB_CODE] || jvm->widths[HP_JVM_BLOB_CODE_OFFSET]);
}

struct hp_jvm_flag hp_jvm_find_flag(const struct hp_jvm *jvm, const char *name)
{
    uint64_t first = hp_jvm_read(jvm, 0, HP_JVM_FLAGS),
             count = hp_jvm_read(jvm, 0, HP_JVM_FLAG_COUNT),
             stride = HP_MIN(jvm->facts[HP_JVM_FLAG_SIZEOF], LARGEST_ENTRY);
    for (size_t i = 0; i < HP_MIN(count, MOST_ENTRIES); i++) {
        uint8_t bytes[LARGEST_ENTRY];
        char buffer[LONGEST_NAME];
        struct hp_cursor entry = hp_jvm_copy(jvm, first + i * stride, bytes, stride);
        if (hp_equal(name_at(jvm, entry, jvm->facts[HP_JVM_FLAG_NAME], buffer), name))
            return (struct hp_jvm_flag){
                hp_jvm_field(jvm, entry, HP_JVM_FLAG_ADDRESS),
                jvm->widths[HP_JVM_FLAG_ORIGIN] &&
                    !(hp_jvm_field(jvm, entry, HP_JVM_FLAG_ORIGIN) & FLAG_ORIGIN_MASK)};
    }
    return (struct hp_jvm_flag){0};
}
