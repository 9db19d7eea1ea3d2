// The lines of `perf script`. They are told apart by content, because indentation and blank lines
// do not survive being pasted. Each function that accepts a line cuts it into strings in place.
#ifndef HP_MEASURE_IMPORT_PERF_SCRIPT_LINE_H
#define HP_MEASURE_IMPORT_PERF_SCRIPT_LINE_H

#include <stdbool.h>
#include <stdint.h>

// `comm pid/tid [cpu] time: period event: rest`, of which -F may leave out any part.
struct hp_script_header {
    char *comm, *event, *rest; // "" if absent
    bool has_tid;
    uint32_t pid, tid; // both are the tid if there is one number
    uint64_t period;   // 0 if absent
    int64_t time_ns;   // likewise
};

// `address symbol+0x12 (module)`
struct hp_script_frame {
    uint64_t address;
    char *symbol, *module; // "" if absent
    bool is_inlined;
};

// `file.c:12`, which -F +srcline puts under a frame.
struct hp_script_position {
    char *file; // NULL if perf knew none
    uint32_t line;
    bool is_inlined;
};

// Any line makes a header without a time, so the caller must know that it is one.
bool hp_script_header_parse(char *line, bool needs_time, struct hp_script_header *out);
bool hp_script_frame_parse(char *line, struct hp_script_frame *out);
bool hp_script_position_parse(char *line, struct hp_script_position *out);

// Where the frame starts in the rest of a header, which may have a data address first.
char *hp_script_frame_in(char *rest);

#endif
