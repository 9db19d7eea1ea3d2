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

// Python's standard library and installed packages, wherever the installation lies.
static bool is_python_library(const char *path)
{
    return strstr(path, "/lib/python3") || strstr(path, "/lib64/python3") ||
           strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
           hp_starts_with(path, "<frozen ");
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
        "runtime/", "internal/", "syscall/", "sync/",    "reflect/",  "strconv/",  "strings/",
        "bytes/",   "bufio/",    "sort/",    "slices/",  "maps/",     "fmt/",      "io/",
        "os/",      "time/",     "math/",    "unicode/", "regexp/",   "encoding/", "compress/",
        "crypto/",  "hash/",     "net/",     "context/", "container/"};
    if (!hp_ends_with(path, ".go") && !hp_ends_with(path, ".s"))
        return false;
    const char *root = strstr(path, "/go/src/"), *rest = root ? root + strlen("/go/src/") : path;
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        if (hp_starts_with(rest, packages[i]))
            return true;
    return strstr(path, "@v") || strstr(path, "/vendor/");
}

// A class of the JDK has no path, only its package.
static bool is_java_library(const char *path)
{
    return hp_starts_with(path, "java/") || hp_starts_with(path, "javax/") ||
           hp_starts_with(path, "jdk/") || hp_starts_with(path, "sun/") ||
           hp_starts_with(path, "com/sun/");
}

bool hp_is_system_source(const char *path)
{
    return hp_is_system_file(path) || is_python_library(path) || hp_starts_with(path, "/rustc/") ||
           is_go_library(path) || is_java_library(path) || hp_starts_with(path, "node:") ||
           strstr(path, "/node_modules/") || hp_starts_with(path, "/usr/local/go/") ||
           strstr(path, "/include/c++/");
}
