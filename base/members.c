#include "base/members.h"

#include <math.h>
#include <string.h>

cJSON *hp_members_to_json(const struct hp_member *members, const void *row, cJSON *object)
{
    for (const struct hp_member *member = members; member->key; member++) {
        const void *field = (const char *)row + member->offset;
        uint64_t whole = 0;
        if (member->type == HP_MEMBER_WHOLE) {
            memcpy(&whole, field, member->size);
            hp_json_add_number(object, member->key, whole);
        } else if (member->type == HP_MEMBER_FLAG) {
            hp_json_add_bool(object, member->key, *(const bool *)field);
        } else if (member->type == HP_MEMBER_TEXT) {
            if (*(const char *const *)field || !member->optional)
                hp_json_add_string(object, member->key, *(const char *const *)field);
        } else if (member->is_flag && !isnan(*(const double *)field)) {
            hp_json_add_bool(object, member->key, *(const double *)field != 0);
        } else if (!isnan(*(const double *)field) || !member->optional) {
            hp_json_add_number(object, member->key, *(const double *)field);
        }
    }
    return object;
}

void hp_members_from_json(const struct hp_member *members, const cJSON *object,
                          struct hp_string_table *strings, void *row)
{
    for (const struct hp_member *member = members; member->key; member++) {
        void *field = (char *)row + member->offset;
        const cJSON *value = hp_json_get(object, member->key);
        double number = cJSON_IsBool(value) ? cJSON_IsTrue(value) : cJSON_GetNumberValue(value);
        if (member->type == HP_MEMBER_WHOLE) {
            bool is_short = member->size == sizeof(int32_t);
            int64_t whole = isnan(number) ? 0
                                          : fmin(fmax(number, -is_short),
                                                 is_short ? UINT32_MAX : HP_LARGEST_WHOLE);
            memcpy(field, &whole, member->size);
        } else if (member->type == HP_MEMBER_FLAG) {
            *(bool *)field = number > 0;
        } else if (member->type == HP_MEMBER_TEXT) {
            *(const char **)field =
                cJSON_IsString(value) ? hp_intern(strings, value->valuestring) : NULL;
        } else {
            *(double *)field = number;
        }
    }
}
