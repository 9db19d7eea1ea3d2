// For JSON that is printed as it comes, since it may have millions of items.
#ifndef HP_REPORT_EXPORT_JSON_STREAM_H
#define HP_REPORT_EXPORT_JSON_STREAM_H

#include "base/text.h"

// Made printable, and in quotes.
static inline void hp_json_write_string(const char *text, FILE *out)
{
    HP_AUTO_FREE char *printable = hp_text_printable(text),
                      *escaped = hp_text_escape(printable, "\"\\", "\\%c");
    fprintf(out, "\"%s\"", escaped);
}

// Writes `"key":[...],` with a statement that prints each item, which it sees as `item`.
#define HP_JSON_WRITE_COLUMN(out, key, item, vec, ...)                                             \
    do {                                                                                           \
        fputs("\"" key "\":[", out);                                                               \
        HP_EACH (item, vec) {                                                                      \
            fputs((item) == (vec).items ? "" : ",", out);                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        fputs("],", out);                                                                          \
    } while (0)

#endif
