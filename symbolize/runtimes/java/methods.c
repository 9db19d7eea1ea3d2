#include "symbolize/runtimes/java/methods.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/files.h"
#include "base/text.h"

enum {
    LARGEST_HEADER = 128,
    LONGEST_SYMBOL = 4096,
    LONGEST_LINE_TABLE = 16 << 10,
    MOST_SOURCE_ROOTS = 256,
    HAS_LINE_TABLE = 1
};

static void add_source_roots(struct hp_java_methods *methods, const char *directory,
                             const char *folder)
{
    static const char *const usual[] = {"", "/src", "/src/main/java", "/src/test/java",
                                        "/../../src/main/java"};
    for (size_t i = 0; i < HP_COUNT(usual) && methods->source_roots.count < MOST_SOURCE_ROOTS;
         i++) {
        HP_AUTO_FREE char *path =
            hp_format("%s/%s%s", *folder == '/' ? "" : directory, folder, usual[i]);
        char *root = realpath(path, NULL);
        if (root)
            HP_PUSH(methods->source_roots, root);
    }
}

// A class knows only its file's name. That is looked for around the class path and the working
// directory.
static void find_source_roots(struct hp_java_methods *methods, uint32_t pid)
{
    size_t size = 0;
    HP_AUTO_FREE char *directory = hp_format("/proc/%u/cwd", pid),
                      *command = hp_read_file(&size, "/proc/%u/cmdline", pid);
    const char *before = "";
    for (char *word = command, *next; word && word < command + size; before = word, word = next) {
        next = word + strlen(word) + 1;
        if (hp_equal(before, "-cp") || hp_equal(before, "-classpath") ||
            hp_equal(before, "--class-path")) {
            for (char *rest = word; rest;)
                add_source_roots(methods, directory, strsep(&rest, ":"));
        } else if (hp_ends_with(word, ".java") && strchr(word, '/')) {
            *strrchr(word, '/') = '\0';
            add_source_roots(methods, directory, word);
        }
    }
    add_source_roots(methods, directory, ".");
}

void hp_java_methods_init(struct hp_java_methods *methods, struct hp_runtime_host *host,
                          const struct hp_jvm *jvm)
{
    *methods = (struct hp_java_methods){
        host, jvm, .module = hp_runtime_module(host, "[java]", HP_RUNTIME_JAVA)};
    find_source_roots(methods, jvm->remote->pid);
}

void hp_java_methods_deinit(struct hp_java_methods *methods)
{
    HP_EACH (method, methods->all)
        free(method->lines.items);
    HP_EACH (root, methods->source_roots)
        free(*root);
    free(methods->all.items);
    free(methods->source_roots.items);
    hp_map_deinit(&methods->by_address);
    hp_map_deinit(&methods->sources);
}

// `class` still has its slashes.
static const char *source_of(struct hp_java_methods *methods, const char *class, const char *file)
{
    struct hp_string_table *strings = &methods->host->modules->profile->strings;
    HP_AUTO_FREE char *joined = hp_format("%.*s%s", (int)(hp_basename(class) - class), class, file);
    const char *relative = hp_intern(strings, joined), *found = relative;
    uint64_t known = hp_map_get(&methods->sources, hp_string_id(relative), 0);
    if (known)
        return strings->by_id.items[known - 1];
    HP_EACH (root, methods->source_roots) {
        HP_AUTO_FREE char *path = hp_format("%s/%s", *root, relative);
        if (found == relative && access(path, R_OK) == 0)
            found = hp_intern(strings, path);
    }
    hp_map_put(&methods->sources, hp_string_id(relative), 0, hp_string_id(found) + 1);
    return found;
}

// NULL unless it is text.
static char *read_symbol(const struct hp_jvm *jvm, uint64_t address)
{
    uint64_t length = hp_jvm_read(jvm, address, HP_JVM_SYMBOL_LENGTH);
    if (!length || length > LONGEST_SYMBOL)
        return NULL;
    HP_AUTO_FREE char *text = hp_alloc(length + 1, 1);
    hp_jvm_copy(jvm, address + jvm->facts[HP_JVM_SYMBOL_BODY], text, length);
    return strlen(text) == length ? HP_MOVE(text) : NULL;
}

static char *pool_symbol(const struct hp_jvm *jvm, uint64_t pool, uint64_t index)
{
    uint64_t slot = pool + jvm->facts[HP_JVM_POOL_SIZEOF] + 8 * index;
    return index ? read_symbol(jvm, hp_remote_word(jvm->remote, slot)) : NULL;
}

// `(I[Ljava/lang/String;)V` is `(int, String[])`.
static void append_parameters(char **text, const char *descriptor)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    hp_append(text, "(");
    for (const char *at = descriptor + 1; *at && *at != ')'; at += *at != '\0') {
        hp_append(text, "%s", at > descriptor + 1 ? ", " : "");
        size_t dimensions = strspn(at, "[");
        at += dimensions;
        const char *letter = *at ? strchr(letters, *at) : NULL;
        if (*at == 'L') {
            HP_AUTO_FREE char *class = hp_strndup(at + 1, strcspn(at + 1, ";"));
            hp_append(text, "%s", hp_basename(class));
            at += 1 + strlen(class);
        } else if (letter) {
            hp_append(text, "%s", primitives[letter - letters]);
        }
        while (dimensions--)
            hp_append(text, "[]");
    }
    hp_append(text, ")");
}

// A generated class ends in an address, and a lambda's in a serial number; both differ by run.
static void make_readable(char *class)
{
    char *address = strstr(class, "+0x"), *lambda = strstr(class, "$$Lambda$");
    if (address)
        *address = '\0';
    if (lambda)
        lambda[strlen("$$Lambda")] = '\0';
    for (char *slash = class; (slash = strchr(slash, '/'));)
        *slash = '.';
}

static uint32_t take_signed(const struct hp_jvm *jvm, struct hp_cursor *stream)
{
    uint32_t coded = hp_jvm_take_int(jvm, stream);
    return coded >> 1 ^ -(coded & 1);
}

// A byte holds the steps of the index and the line, or says that two integers do. Returns the
// lowest line.
static uint32_t read_lines(const struct hp_jvm *jvm, struct hp_java_method *method)
{
    uint8_t bytes[LONGEST_LINE_TABLE];
    struct hp_cursor stream =
        hp_jvm_copy(jvm, method->bytecode + method->bytecode_size, bytes,
                    HP_MIN(sizeof(bytes), 16 + 8 * (size_t)method->bytecode_size));
    struct hp_java_line entry = {0};
    uint32_t lowest = 0;
    for (uint8_t step; (step = hp_take_u8(&stream));) {
        entry.index += step == 0xff ? take_signed(jvm, &stream) : step >> 3U;
        entry.line += step == 0xff ? take_signed(jvm, &stream) : step & 7U;
        if (stream.overrun || entry.index >= method->bytecode_size || entry.line > UINT16_MAX)
            break;
        HP_PUSH(method->lines, entry);
        lowest = lowest ? HP_MIN(lowest, entry.line) : entry.line;
    }
    return lowest;
}

static bool describe(struct hp_java_methods *methods, struct hp_cursor header,
                     struct hp_java_method *method)
{
    const struct hp_jvm *jvm = methods->jvm;
    uint64_t pool = hp_jvm_field(jvm, header, HP_JVM_CONST_POOL),
             holder = hp_jvm_read(jvm, pool, HP_JVM_POOL_CLASS);
    HP_AUTO_FREE char *class = read_symbol(jvm, hp_jvm_read(jvm, holder, HP_JVM_CLASS_NAME));
    HP_AUTO_FREE char *own = pool_symbol(jvm, pool, hp_jvm_field(jvm, header, HP_JVM_CONST_NAME));
    HP_AUTO_FREE char *descriptor =
        pool_symbol(jvm, pool, hp_jvm_field(jvm, header, HP_JVM_CONST_SIGNATURE));
    if (!class || !own || !descriptor || *descriptor != '(')
        return false;
    HP_AUTO_FREE char *file =
        pool_symbol(jvm, pool, hp_jvm_read(jvm, pool, HP_JVM_POOL_SOURCE_FILE));
    const char *source = file ? source_of(methods, class, file) : "";
    make_readable(class);
    HP_AUTO_FREE char *name = hp_format("%s.%s", class, own), *signature = hp_strdup(name);
    append_parameters(&signature, descriptor);
    method->bytecode = method->constant_part + jvm->facts[HP_JVM_CONST_SIZEOF];
    method->bytecode_size = hp_jvm_field(jvm, header, HP_JVM_CONST_CODE_SIZE);
    uint32_t line = hp_jvm_field(jvm, header, HP_JVM_CONST_FLAGS) & HAS_LINE_TABLE
                        ? read_lines(jvm, method)
                        : 0;
    method->function = hp_profile_add_function(
        methods->host->modules->profile,
        (struct hp_function){name, signature, source, line, .module = methods->module});
    return true;
}

const struct hp_java_method *hp_java_method_at(struct hp_java_methods *methods, uint64_t address)
{
    const struct hp_jvm *jvm = methods->jvm;
    uint64_t index = hp_map_get(&methods->by_address, address, 0), round = methods->host->round;
    struct hp_java_method *known = index ? &methods->all.items[index - 1] : NULL;
    if (known && known->round == round)
        return known;
    uint8_t bytes[LARGEST_HEADER];
    struct hp_java_method method = {hp_jvm_read(jvm, address, HP_JVM_METHOD_CONST), .round = round};
    struct hp_cursor header = hp_jvm_copy(jvm, method.constant_part, bytes,
                                          HP_MIN(sizeof(bytes), jvm->facts[HP_JVM_CONST_SIZEOF]));
    if (!header.left) // the process may have ended
        return known;
    method.fingerprint = XXH3_64bits(bytes, header.left);
    if (known && known->constant_part == method.constant_part &&
        known->fingerprint == method.fingerprint) {
        known->round = round;
        return known;
    }
    if (!describe(methods, header, &method))
        return NULL;
    index = HP_FIND_OR_PUSH(&methods->by_address, address, 0, methods->all, {0});
    free(methods->all.items[index].lines.items);
    methods->all.items[index] = method;
    return &methods->all.items[index];
}

struct hp_frame hp_java_frame(const struct hp_java_methods *methods,
                              const struct hp_java_method *method, int64_t index)
{
    const struct hp_java_line *best = NULL;
    HP_EACH (entry, method->lines)
        if (entry->index <= HP_MAX(index, 0) && (!best || entry->index >= best->index))
            best = entry;
    return (struct hp_frame){
        methods->host->modules->profile->functions.items[method->function].file,
        best ? best->line : 0, method->function};
}
