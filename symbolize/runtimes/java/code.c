#include "symbolize/runtimes/java/code.h"

#include "base/text.h"

enum {
    MOST_HEAPS = 8,
    MOST_HOPS = 4096,
    FREE_SEGMENT = 0xff,
    HEADER_BYTES = 384,
    LARGEST_FRAME_WORDS = 1 << 17,
    MOST_INLINED = 64,
    BYTES_BEFORE = 8, // of the code around an address
    BYTES_AROUND = 16,
};

struct hp_java_blob {
    uint64_t address, identity;
    uint64_t round; // when it was last found to be there still
    bool is_gone;
};

bool hp_java_code_init(struct hp_java_code *code, struct hp_java_methods *methods)
{
    const struct hp_jvm *jvm = methods->jvm;
    uint64_t queue = hp_jvm_read(jvm, 0, HP_JVM_INTERPRETER),
             start = hp_jvm_read(jvm, queue, HP_JVM_QUEUE_BUFFER),
             heaps = hp_jvm_read(jvm, 0, HP_JVM_HEAPS),
             count = hp_jvm_read(jvm, heaps, HP_JVM_ARRAY_LENGTH),
             items = hp_jvm_read(jvm, heaps, HP_JVM_ARRAY_DATA);
    code->methods = methods;
    code->interpreter =
        (struct hp_range){start, start + hp_jvm_read(jvm, queue, HP_JVM_QUEUE_LIMIT), 0};
    code->call_stub_return = hp_jvm_read(jvm, 0, HP_JVM_CALL_STUB_RETURN);
    code->heaps.count = 0;
    for (size_t i = 0; i < HP_MIN(count, MOST_HEAPS); i++) {
        uint64_t heap = hp_remote_word(jvm->remote, items + 8 * i),
                 memory = heap + jvm->facts[HP_JVM_HEAP_MEMORY];
        HP_PUSH(code->heaps,
                {hp_jvm_read(jvm, memory, HP_JVM_SPACE_LOW),
                 hp_jvm_read(jvm, memory, HP_JVM_SPACE_HIGH),
                 hp_jvm_read(jvm, heap + jvm->facts[HP_JVM_HEAP_SEGMENT_MAP], HP_JVM_SPACE_LOW),
                 hp_jvm_read(jvm, heap, HP_JVM_HEAP_SEGMENT_SHIFT) % 32});
    }
    return start && code->call_stub_return && code->heaps.count;
}

void hp_java_code_deinit(struct hp_java_code *code)
{
    free(code->heaps.items);
    free(code->blobs.items);
    free(code->places.items);
    hp_map_deinit(&code->blob_index);
    hp_map_deinit(&code->place_index);
}

static const struct hp_java_heap *heap_of(const struct hp_java_code *code, uint64_t address)
{
    HP_EACH (heap, code->heaps)
        if (heap->start <= address && address < heap->end)
            return heap;
    return NULL;
}

bool hp_java_code_has(const struct hp_java_code *code, uint64_t address)
{
    return heap_of(code, address);
}

// Each segment has a byte that says how far to go back towards the start of its block.
static uint64_t find_blob(const struct hp_java_code *code, uint64_t address)
{
    const struct hp_jvm *jvm = code->methods->jvm;
    const struct hp_java_heap *heap = heap_of(code, address);
    uint64_t segment = heap ? (address - heap->start) >> heap->shift : 0;
    for (size_t hops = 0; heap && hops < MOST_HOPS; hops++) {
        uint8_t back;
        if (!hp_remote_read(jvm->remote, heap->segment_map + segment, &back, 1) ||
            back == FREE_SEGMENT || back > segment)
            break;
        if (!back)
            return heap->start + (segment << heap->shift) + jvm->facts[HP_JVM_BLOCK_SIZEOF];
        segment -= back;
    }
    return 0;
}

// In a stub, the place of the compilation's number holds code, which is as constant.
static uint64_t identity_of(const struct hp_jvm *jvm, struct hp_cursor header)
{
    return hp_jvm_field(jvm, header, HP_JVM_BLOB_NAME) ^
           hp_pair(hp_jvm_field(jvm, header, HP_JVM_NMETHOD_ID),
                   hp_jvm_field(jvm, header, HP_JVM_BLOB_SIZE));
}

// The JVM frees compiled code, and uses its memory again.
static bool is_current(const struct hp_java_code *code, struct hp_java_blob *blob)
{
    const struct hp_jvm *jvm = code->methods->jvm;
    if (!blob->is_gone && blob->round != code->methods->host->round) {
        uint8_t bytes[HEADER_BYTES];
        struct hp_cursor header = hp_jvm_copy(jvm, blob->address, bytes, sizeof(bytes));
        blob->is_gone = header.left && identity_of(jvm, header) != blob->identity;
        blob->round = code->methods->host->round;
    }
    return !blob->is_gone;
}

static uint32_t remember_blob(struct hp_java_code *code, uint64_t address, uint64_t identity)
{
    uint32_t index = HP_FIND_OR_PUSH(&code->blob_index, address, identity, code->blobs, {0});
    code->blobs.items[index] =
        (struct hp_java_blob){address, identity, code->methods->host->round, false};
    return index;
}

// Where a compiled method says which bytecodes its instructions are for.
struct debug_tables {
    uint64_t pcs, pcs_end, scopes, metadata;
};

static struct debug_tables tables_of(const struct hp_jvm *jvm, uint64_t blob,
                                     struct hp_cursor header)
{
    uint64_t pcs = hp_jvm_field(jvm, header, HP_JVM_NMETHOD_PCS);
    if (!jvm->widths[HP_JVM_NMETHOD_IMMUTABLE])
        return (struct debug_tables){blob + pcs,
                                     blob + hp_jvm_field(jvm, header, HP_JVM_NMETHOD_PCS_END),
                                     hp_jvm_field(jvm, header, HP_JVM_NMETHOD_SCOPES),
                                     blob + hp_jvm_field(jvm, header, HP_JVM_NMETHOD_METADATA)};
    uint64_t data = hp_jvm_field(jvm, header, HP_JVM_NMETHOD_IMMUTABLE),
             scopes = data + hp_jvm_field(jvm, header, HP_JVM_NMETHOD_SCOPES_OFFSET);
    return (struct debug_tables){data + pcs, scopes, scopes,
                                 hp_jvm_field(jvm, header, HP_JVM_BLOB_MUTABLE) +
                                     hp_jvm_field(jvm, header, HP_JVM_BLOB_RELOCATION_SIZE)};
}

// Each record describes the code up to its offset. Returns 0 if none is at `offset` or after it.
static uint32_t scope_from(const struct hp_jvm *jvm, const struct debug_tables *tables,
                           int64_t offset)
{
    uint64_t size = jvm->facts[HP_JVM_PC_SIZEOF], low = 0,
             count = (uint32_t)(tables->pcs_end - tables->pcs) / size;
    for (uint64_t high = count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if ((int32_t)hp_jvm_read(jvm, tables->pcs + middle * size, HP_JVM_PC_OFFSET) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? hp_jvm_read(jvm, tables->pcs + low * size, HP_JVM_PC_SCOPE) : 0;
}

// A scope is its caller's scope, a method and a bytecode. Returns 0 unless they lead to
// `outermost`.
static size_t read_scopes(struct hp_java_methods *methods, const struct debug_tables *tables,
                          uint32_t scope, uint64_t outermost, struct hp_frame *frames)
{
    const struct hp_jvm *jvm = methods->jvm;
    size_t count = 0;
    uint64_t address = 0;
    while (scope && count < MOST_INLINED) {
        uint8_t bytes[15];
        struct hp_cursor stream = hp_jvm_copy(jvm, tables->scopes + scope, bytes, sizeof(bytes));
        scope = hp_jvm_take_int(jvm, &stream);
        uint64_t slot = hp_jvm_take_int(jvm, &stream);
        int64_t index = (int64_t)hp_jvm_take_int(jvm, &stream) - 1;
        address = hp_remote_word(jvm->remote, tables->metadata + 8 * (slot - 1));
        const struct hp_java_method *method = hp_java_method_at(methods, address);
        if (stream.overrun || !method || index > method->bytecode_size)
            return 0;
        frames[count++] = hp_java_frame(methods, method, index);
    }
    return !scope && address == outermost ? count : 0;
}

// A negative `offset` is in the prologue.
static const struct hp_code_site *method_site(struct hp_java_methods *methods, uint64_t blob,
                                              struct hp_cursor header, int64_t offset)
{
    const struct hp_jvm *jvm = methods->jvm;
    struct debug_tables tables = tables_of(jvm, blob, header);
    uint64_t address = hp_jvm_field(jvm, header, HP_JVM_NMETHOD_METHOD);
    struct hp_frame frames[MOST_INLINED];
    size_t count = read_scopes(methods, &tables, offset < 0 ? 0 : scope_from(jvm, &tables, offset),
                               address, frames);
    if (!count) {
        const struct hp_java_method *method = hp_java_method_at(methods, address);
        if (!method)
            return NULL;
        frames[count++] = hp_java_frame(methods, method, -1);
        frames->line = offset < 0 ? frames->line : 0;
    }
    return hp_runtime_site(methods->host, frames, count, HP_DOUBT_NONE);
}

const struct hp_code_site *hp_java_stub_site(struct hp_java_code *code, const char *name)
{
    struct hp_runtime_host *host = code->methods->host;
    struct hp_profile *profile = host->modules->profile;
    HP_AUTO_FREE char *marked = hp_format("[%s]", name);
    struct hp_frame frame = {
        hp_intern(&profile->strings, ""),
        .function = hp_profile_add_function(
            profile, (struct hp_function){.name = marked, .module = code->methods->module})};
    return hp_runtime_site(host, &frame, 1, HP_DOUBT_NONE);
}

static bool is(const uint8_t *code, const char *bytes)
{
    return memcmp(code, bytes, strlen(bytes)) == 0;
}

// An epilogue is `add $N,%rsp; pop %rbp; cmp N(%r15),%rsp; ja; ret`.
static enum hp_java_frame_state state_in_body(const uint8_t *at)
{
    if (is(at, "\x5d"))
        return HP_JAVA_FRAME_POINTER;
    return is(at, "\xc3") || is(at - 1, "\x5d\x49\x3b") ||
                   (is(at, "\x0f\x87") &&
                    (is(at - 4, "\x49\x3b\x67") || is(at - 7, "\x49\x3b\xa7")))
               ? HP_JAVA_FRAME_ABSENT
               : HP_JAVA_FRAME_WHOLE;
}

// After its checks, a prologue is `push %rbp; sub $N,%rsp` or `sub $N,%rsp; mov %rbp,N(%rsp)`. From
// Java 20 a barrier follows, which compares with N(%r15).
static enum hp_java_frame_state state_in_prologue(const uint8_t *at)
{
    if (is(at - 1, "\x55\x48") || is(at - 4, "\x55\x48\x8b\xec") || is(at - 4, "\x55\x48\x89\xe5"))
        return HP_JAVA_FRAME_POINTER;
    if (is(at, "\x48\x89\x6c\x24") || is(at, "\x48\x89\xac\x24"))
        return HP_JAVA_FRAME_UNSAVED;
    return is(at, "\x41\x81\x7f") || is(at - 8, "\x41\x81\x7f") || is(at - 4, "\x48\x83\xec") ||
                   is(at - 7, "\x48\x81\xec") || is(at - 5, "\x48\x89\x6c\x24")
               ? HP_JAVA_FRAME_WHOLE
               : HP_JAVA_FRAME_ABSENT;
}

static bool describe(struct hp_java_code *code, uint64_t address, bool is_return_address,
                     struct hp_java_place *out)
{
    const struct hp_jvm *jvm = code->methods->jvm;
    uint64_t blob = find_blob(code, address);
    uint8_t bytes[HEADER_BYTES], around[BYTES_AROUND], *at = around + BYTES_BEFORE;
    char text[64] = "";
    struct hp_cursor header = hp_jvm_copy(jvm, blob, bytes, blob ? sizeof(bytes) : 0);
    hp_jvm_copy(jvm, hp_jvm_field(jvm, header, HP_JVM_BLOB_NAME), text, sizeof(text) - 1);
    uint64_t start = jvm->widths[HP_JVM_BLOB_CODE]
                         ? hp_jvm_field(jvm, header, HP_JVM_BLOB_CODE)
                         : blob + hp_jvm_field(jvm, header, HP_JVM_BLOB_CODE_OFFSET),
             words = hp_jvm_field(jvm, header, HP_JVM_BLOB_FRAME_WORDS);
    if (!*text || address < start ||
        address - blob >= hp_jvm_field(jvm, header, HP_JVM_BLOB_SIZE) ||
        !hp_remote_read(jvm->remote, address - BYTES_BEFORE, around, sizeof(around)))
        return false;

    int64_t offset = (uint32_t)(address - start);
    bool is_method = hp_ends_with(text, "nmethod"),
         in_prologue = !is_return_address &&
                       offset < (int16_t)hp_jvm_field(jvm, header, HP_JVM_BLOB_FRAME_COMPLETE);
    *out = (struct hp_java_place){
        .site = is_method ? method_site(code->methods, blob, header,
                                        in_prologue ? -1 : offset + !is_return_address)
                          : hp_java_stub_site(code, text),
        .blob = remember_blob(code, blob, identity_of(jvm, header)),
        .frame_bytes = words < LARGEST_FRAME_WORDS ? 8 * words : 0,
        .original_pc_at = is_method ? hp_jvm_field(jvm, header, HP_JVM_NMETHOD_ORIGINAL_PC) : 0,
        .compilation = is_method ? hp_jvm_field(jvm, header, HP_JVM_NMETHOD_ID) : 0,
        .state = is_return_address ? HP_JAVA_FRAME_WHOLE
                 : in_prologue     ? state_in_prologue(at)
                                   : state_in_body(at),
        .is_method = is_method,
        .follows_call = at[-5] == 0xe8 || (at[-2] == 0xff && (at[-1] & 0xf8) == 0xd0)};
    return out->site;
}

bool hp_java_place_at(struct hp_java_code *code, uint64_t address, bool is_return_address,
                      struct hp_java_place *out)
{
    uint64_t known = hp_map_get(&code->place_index, address, is_return_address);
    if (known && is_current(code, &code->blobs.items[code->places.items[known - 1].blob])) {
        *out = code->places.items[known - 1];
        return true;
    }
    if (!describe(code, address, is_return_address, out))
        return false;
    size_t index =
        HP_FIND_OR_PUSH(&code->place_index, address, is_return_address, code->places, {0});
    code->places.items[index] = *out;
    return true;
}
