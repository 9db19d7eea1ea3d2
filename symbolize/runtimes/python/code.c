#include "symbolize/runtimes/python/code.h"

#include "base/text.h"
#include "symbolize/runtimes/python/lines.h"

enum {
    MOST_INSTRUCTIONS = 8 << 20,
    MOST_FRAME_SLOTS = 1 << 20,
    // Modules, class bodies and what eval() makes soon go; a function that has lasted will stay.
    YOUNG_ROUNDS = 32,
    ROUNDS_BETWEEN_CHECKS = 16,
    FLAG_FUNCTION = 0x1,
    FLAGS_OF_GENERATORS = 0x20 | 0x80 | 0x200, // and of coroutines
};

void hp_python_codes_deinit(struct hp_python_codes *codes)
{
    HP_EACH (code, codes->all) {
        free((*code)->lines.items);
        free((*code)->used_names.items);
        free(*code);
    }
    free(codes->all.items);
    free(codes->by_bytecode.items);
    hp_map_deinit(&codes->by_address);
    *codes =
        (struct hp_python_codes){codes->heap, codes->host, codes->module, .scopes = codes->scopes};
}

static struct hp_python_identity identity_of(const struct hp_python_heap *heap,
                                             const struct hp_python_header *header)
{
    return (struct hp_python_identity){hp_python_word(heap, header, HP_PY_CODE_NAME),
                                       hp_python_word(heap, header, HP_PY_CODE_FILE),
                                       hp_python_word(heap, header, HP_PY_CODE_LINES),
                                       hp_python_word(heap, header, HP_PY_CODE_NAMES),
                                       hp_python_int(heap, header, HP_PY_CODE_FIRST_LINE)};
}

static bool is_living_code(struct hp_python_heap *heap, const struct hp_python_header *header)
{
    return hp_python_is_alive(header) && hp_python_has_type(heap, header, HP_PY_CODE);
}

// A process that has ended cannot be asked, and is taken not to have changed.
static void check(struct hp_python_codes *codes, struct hp_python_code *code)
{
    uint64_t round = codes->host->round;
    bool is_settled = code->is_function && code->checked_round - code->found_round > YOUNG_ROUNDS;
    if (code->fate || round - code->checked_round < (is_settled ? ROUNDS_BETWEEN_CHECKS : 1))
        return;
    struct hp_python_header header;
    if (!hp_python_read_header(&codes->heap, code->address, &header))
        return;
    struct hp_python_identity now = identity_of(&codes->heap, &header);
    bool is_same = memcmp(&now, &code->identity, sizeof(now)) == 0;
    if (is_living_code(&codes->heap, &header))
        code->fate = is_same ? HP_PY_LIVING : HP_PY_REPLACED;
    else // what is left of it shows that no other was there meanwhile
        code->fate = is_same ? HP_PY_FREED : HP_PY_REPLACED;
    code->checked_round = round;
}

static bool read_extent(struct hp_python_heap *heap, const struct hp_python_header *header,
                        struct hp_python_code *code)
{
    const uint32_t *at = heap->layout.at;
    if (heap->layout.minor < 11) {
        uint64_t bytes = hp_python_word(heap, header, HP_PY_CODE_BYTECODE),
                 size = hp_python_follow(heap, bytes, HP_PY_OBJECT_LENGTH);
        code->start = bytes + at[HP_PY_BYTES_DATA];
        code->end = code->start + size;
        return hp_python_may_be_pointer(bytes) && size && size / 2 <= MOST_INSTRUCTIONS;
    }
    uint64_t count = hp_python_word(heap, header, HP_PY_OBJECT_LENGTH),
             slots = (uint64_t)(uint32_t)hp_python_int(heap, header, HP_PY_CODE_STACK_SLOTS) +
                     (uint32_t)hp_python_int(heap, header, HP_PY_CODE_LOCAL_SLOTS);
    code->start = code->address + at[HP_PY_CODE_BYTECODE];
    code->end = code->start + 2 * count;
    if (!(hp_python_int(heap, header, HP_PY_CODE_FLAGS) & FLAGS_OF_GENERATORS))
        code->frame_bytes = at[HP_PY_FRAME_LOCALS] + slots * sizeof(uint64_t);
    return count && count <= MOST_INSTRUCTIONS && slots <= MOST_FRAME_SLOTS;
}

// The object is read again at the end: if it lived throughout, so did all that it refers to.
static struct hp_python_code *read_code(struct hp_python_codes *codes, uint64_t address)
{
    struct hp_python_heap *heap = &codes->heap;
    struct hp_python_header header;
    if (!hp_python_read_header(heap, address, &header) || !is_living_code(heap, &header))
        return NULL;
    struct hp_python_code code = {.id = codes->all.count + 1,
                                  .address = address,
                                  .identity = identity_of(heap, &header),
                                  .is_function = hp_python_int(heap, &header, HP_PY_CODE_FLAGS) &
                                                 FLAG_FUNCTION,
                                  .found_round = codes->host->round};
    code.first_line = HP_MAX((int32_t)code.identity.first_line, 0);
    bool is_qualified = heap->layout.at[HP_PY_CODE_QUALIFIED_NAME];
    size_t table_size;
    HP_AUTO_FREE char *name = hp_python_read_string(
        heap, is_qualified ? hp_python_word(heap, &header, HP_PY_CODE_QUALIFIED_NAME)
                           : code.identity.name);
    HP_AUTO_FREE char *file = hp_python_read_string(heap, code.identity.file);
    HP_AUTO_FREE uint8_t *table = hp_python_read_bytes(heap, code.identity.lines, &table_size);
    if (!name || !*name || !file || !table || !read_extent(heap, &header, &code))
        return NULL;
    check(codes, &code);
    if (code.fate)
        return NULL;

    struct hp_string_table *strings = &codes->host->modules->profile->strings;
    code.is_shim = code.identity.name == code.identity.file && hp_equal(name, "__init__");
    code.file = hp_intern(strings, file);
    code.name =
        hp_intern(strings, is_qualified ? name
                                        : hp_python_qualify(codes->scopes, heap->remote->pid, file,
                                                            code.first_line, name));
    code.lines = hp_python_decode_lines(heap->layout.minor, hp_cursor_over(table, table_size),
                                        code.first_line);
    return hp_memdup(&code, sizeof(code));
}

struct hp_python_code *hp_python_code_at(struct hp_python_codes *codes, uint64_t address)
{
    uint64_t known = hp_map_get(&codes->by_address, address, 0);
    struct hp_python_code *code = known ? codes->all.items[known - 1] : NULL;
    if (code)
        check(codes, code);
    if (code && !code->fate)
        return code;
    bool was_seen_lately = code && code->checked_round == codes->host->round;
    code = read_code(codes, address);
    if (!code)
        return NULL;
    code->is_successor = was_seen_lately;
    HP_PUSH(codes->all, code);
    hp_map_put(&codes->by_address, address, 0, code->id);
    // A pointer to the next instruction may be just past the last.
    if (codes->heap.layout.minor >= 11)
        hp_ranges_paint(&codes->by_bytecode,
                        (struct hp_range){code->start, code->end + 1, code->id});
    return code;
}

struct hp_python_code *hp_python_code_around(const struct hp_python_codes *codes, uint64_t pointer)
{
    const struct hp_range *range = hp_ranges_find(&codes->by_bytecode, pointer);
    struct hp_python_code *code = range ? codes->all.items[range->value - 1] : NULL;
    return code && (!code->fate || code->checked_round == codes->host->round) ? code : NULL;
}

// Bytecode follows its object's header, so that is the nearest one below.
struct hp_python_code *hp_python_code_search(struct hp_python_codes *codes, uint64_t pointer,
                                             int pages)
{
    struct hp_python_heap *heap = &codes->heap;
    uint64_t words[HP_PAGE_BYTES / sizeof(uint64_t)];
    if (!heap->types[HP_PY_CODE] || pointer & 1)
        return NULL;
    for (uint64_t end = pointer & ~7ULL; pages-- && hp_python_may_be_pointer(end);) {
        uint64_t start = (end - 1) & -(uint64_t)HP_PAGE_BYTES;
        if (!hp_remote_read(heap->remote, start, words, end - start))
            return NULL;
        for (size_t i = (end - start) / sizeof(*words); i--;) {
            if (words[i] != heap->types[HP_PY_CODE])
                continue;
            struct hp_python_code *code = hp_python_code_at(
                codes, start + i * sizeof(*words) - heap->layout.at[HP_PY_OBJECT_TYPE]);
            return code && pointer >= code->start && pointer <= code->end ? code : NULL;
        }
        end = start;
    }
    return NULL;
}

bool hp_python_code_was_there(struct hp_python_codes *codes, struct hp_python_code *code)
{
    check(codes, code);
    uint64_t round = codes->host->round;
    return code->fate ? code->fate == HP_PY_FREED && code->checked_round == round
                      : !code->is_successor || code->found_round < round;
}

// Names are interned, so equal ones have one address.
bool hp_python_code_mentions(struct hp_python_codes *codes, struct hp_python_code *caller,
                             const struct hp_python_code *callee)
{
    if (!caller->has_used_names) {
        size_t count;
        caller->used_names.items =
            hp_python_read_tuple(&codes->heap, caller->identity.names, &count);
        caller->used_names.count = caller->used_names.items ? count : 0;
        caller->has_used_names = true;
    }
    HP_EACH (name, caller->used_names)
        if (*name == callee->identity.name)
            return true;
    return false;
}

uint32_t hp_python_code_line(const struct hp_python_code *code, uint64_t instruction)
{
    const struct hp_range *range = hp_ranges_floor(&code->lines, instruction - code->start);
    return range && instruction >= code->start ? range->value : code->first_line;
}

const struct hp_code_site *hp_python_code_site(struct hp_python_codes *codes,
                                               struct hp_python_code *code, uint32_t line,
                                               enum hp_doubt doubt)
{
    if (!code->function)
        code->function = hp_profile_add_function(codes->host->modules->profile,
                                                 (struct hp_function){.name = code->name,
                                                                      .file = code->file,
                                                                      .line = code->first_line,
                                                                      .module = codes->module}) +
                         1;
    return hp_runtime_site(codes->host, &(struct hp_frame){code->file, line, code->function - 1}, 1,
                           doubt);
}
