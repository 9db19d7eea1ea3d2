// Which files are the system's, and not the user's own.
#ifndef HP_BASE_SYSTEM_FILES_H
#define HP_BASE_SYSTEM_FILES_H

#include <stdbool.h>

// Whether `path` is where only a package manager writes. /usr/local and /usr/src are not.
bool hp_is_system_file(const char *path);

// Whether it is a library of the system's, or a language's runtime wherever that was installed.
bool hp_is_system_library(const char *path);

// Whether a source file is of a language's standard library, wherever that was installed.
bool hp_is_standard_source(const char *path);

bool hp_is_in_python_package(const char *path);

// Whether a source file is of a package that was installed or fetched, and not one that the user
// writes.
bool hp_is_installed_source(const char *path);

#endif
