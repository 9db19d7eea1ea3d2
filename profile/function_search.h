// Finds functions by a name as people type it.
#ifndef HP_PROFILE_FUNCTION_SEARCH_H
#define HP_PROFILE_FUNCTION_SEARCH_H

#include "profile/profile.h"

// The indices, among `candidates`, that the first of these ways finds:
//  1. the name or signature, also as a report prints it; or FILE:NAME
//  2. the same without template arguments and parameters
//  3. the end of a qualified name: `query` for geo::query
//  4. that in any letter case
// They may differ in name. The caller frees `items`.
hp_index_vec hp_functions_named(const struct hp_profile *profile, const hp_index_vec *candidates,
                                const char *name);

// The candidates that contain `name` or are a few edits from it, nearest first and otherwise in
// their order. The caller frees `items`.
hp_index_vec hp_functions_near(const struct hp_profile *profile, const hp_index_vec *candidates,
                               const char *name);

// The bytes to take as one at this point of a name: more than 1 where `<` or `>` is no bracket.
size_t hp_name_token_length(const char *name);

// Without template arguments, and without the C++ library's hidden namespaces. The caller frees it.
HP_NEVER_NULL char *hp_bare_name(const char *name);

#endif
