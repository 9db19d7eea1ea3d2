#include "base/system_files.h"

#include "base/files.h"
#include "base/text.h"

bool hp_is_system_file(const char *path)
{
    static const char *const folders[] = {"/bin/",   "/include/", "/lib/",  "/lib32/",
                                          "/lib64/", "/libexec/", "/sbin/", "/share/"};
    const char *rest = path + (hp_starts_with(path, "/usr/") ? strlen("/usr") : 0);
    for (size_t i = 0; i < HP_COUNT(folders); i++)
        if (hp_starts_with(rest, folders[i]))
            return rest != path ||
                   !(hp_equal(folders[i], "/include/") || hp_equal(folders[i], "/share/"));
    return false;
}

static bool holds_any(const char *path, const char *const *parts)
{
    while (*parts && !strstr(path, *parts))
        parts++;
    return *parts;
}

#define HOLDS_ANY(path, ...) holds_any(path, (const char *const[]){__VA_ARGS__, NULL})

bool hp_is_in_python_package(const char *path)
{
    return HOLDS_ANY(path, "/site-packages/", "/dist-packages/");
}

// Python's standard library and installed packages, wherever the installation lies.
static bool is_python_library(const char *path)
{
    return HOLDS_ANY(path, "/lib/python3", "/lib64/python3") || hp_is_in_python_package(path) ||
           hp_starts_with(path, "<frozen ");
}

static bool is_go_source(const char *path)
{
    return hp_ends_with(path, ".go") || hp_ends_with(path, ".s");
}

bool hp_is_system_library(const char *path)
{
    static const char *const runtimes[] = {
        "libc.so",    "libm.so",  "libstdc++.", "libc++.",  "libgcc_s.", "ld-",
        "libpython3", "python3.", "libjvm.",    "libjava.", "libjli.",   "libnio.",
        "libnet.",    "libzip.",  "libjimage.", "libnode.", "["};
    const char *name = hp_basename(path);
    for (size_t i = 0; i < HP_COUNT(runtimes); i++)
        if (hp_starts_with(name, runtimes[i]))
            return true;
    if (hp_equal(name, "node"))
        return true;
    return (hp_is_system_file(path) || is_python_library(path)) && strstr(name, ".so");
}

// With -trimpath, a file of Go's own begins with its package.
static bool is_go_library(const char *path)
{
    static const char *const packages[] = {
        "runtime/",  "internal/", "syscall/", "sync/",    "reflect/",   "strconv/",  "strings/",
        "bytes/",    "bufio/",    "sort/",    "slices/",  "maps/",      "fmt/",      "io/",
        "os/",       "time/",     "math/",    "unicode/", "regexp/",    "encoding/", "compress/",
        "crypto/",   "hash/",     "net/",     "context/", "container/", "go/",       "text/",
        "html/",     "log/",      "path/",    "errors/",  "flag/",      "image/",    "archive/",
        "database/", "debug/",    "mime/",    "index/",   "testing/",   "cmp/",      "iter/"};
    if (!is_go_source(path))
        return false;
    const char *root = strstr(path, "/go/src/"), *rest = root ? root + strlen("/go/src/") : path;
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        if (hp_starts_with(rest, packages[i]))
            return true;
    return false;
}

// A class of the JDK has no path, only its package.
static bool is_java_library(const char *path)
{
    return hp_starts_with(path, "java/") || hp_starts_with(path, "javax/") ||
           hp_starts_with(path, "jdk/") || hp_starts_with(path, "sun/") ||
           hp_starts_with(path, "com/sun/");
}
bool hp_is_standard_source(const char *path)
{
    return (is_python_library(path) && !hp_is_in_python_package(path)) || is_go_library(path) ||
           is_java_library(path) || hp_starts_with(path, "node:") ||
           hp_starts_with(path, "/rustc/") || hp_starts_with(path, "/rust/deps/") ||
           hp_starts_with(path, "/usr/include/") ||
           HOLDS_ANY(path, "/include/c++/", "/sysdeps/", "/lib/gcc/", "/lib/clang/", "/rustlib/");
}

// A file in a bin folder, with no extension, is the script that starts an installed package, and
// "<string>" is what a library generates.
bool hp_is_installed_source(const char *path)
{
    const char *name = hp_basename(path);
    return hp_is_system_file(path) || hp_is_in_python_package(path) || hp_equal(path, "<string>") ||
           (is_go_source(path) && HOLDS_ANY(path, "@v", "/vendor/")) ||
           (!strchr(name, '.') && name - path > 4 && hp_starts_with(name - 5, "/bin/")) ||
           HOLDS_ANY(path, "/node_modules/", "/usr/local/go/", "/usr/local/include/",
                     "/.cargo/registry/", "/.cargo/git/", "/.conan/", "/.conan2/", "/_deps/",
                     "/vcpkg_installed/", "/nix/store/");
}
