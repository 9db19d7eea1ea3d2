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
    static const char *const runtimes[] = {"libc.so",    "libm.so",   "libstdc++.",
                                           "libc++.",    "libgcc_s.", "ld-",
                                           "libpython3", "python3.",  "["};
    const char *name = hp_basename(path);
    for (size_t i = 0; i < HP_COUNT(runtimes); i++)
        if (hp_starts_with(name, runtimes[i]))
            return true;
    return (hp_is_system_file(path) || is_python_library(path)) && strstr(name, ".so");
}

bool hp_is_system_source(const char *path)
{
    return hp_is_system_file(path) || is_python_library(path) || hp_starts_with(path, "/rustc/") ||
           hp_starts_with(path, "/usr/local/go/") || strstr(path, "/include/c++/");
}
