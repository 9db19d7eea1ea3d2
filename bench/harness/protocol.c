#include "bench/harness/protocol.h"

#include <fcntl.h>

#include "base/text.h"

#define BATCH_FIELDS(X)                                                                            \
    X(iterations) X(wall_ns) X(cpu_ns) X(faults) X(waits) X(preemptions) X(spans)

double hp_timed_batch_undisturbed_ns(const struct hp_timed_batch *batch)
{
    return batch->preemptions > 0 && batch->waits == 0 ? HP_MIN(batch->wall_ns, batch->cpu_ns)
                                                       : batch->wall_ns;
}

double hp_timed_batch_own_ns(const struct hp_timed_batch *batch)
{
    return batch->waits > 0 ? batch->wall_ns : HP_MIN(batch->wall_ns, batch->cpu_ns);
}

void hp_timed_batch_add(struct hp_timed_batch *sum, const struct hp_timed_batch *batch)
{
#define ADD(field) sum->field += batch->field;
    BATCH_FIELDS(ADD)
}

cJSON *hp_timed_batch_encode(const struct hp_timed_batch *batch)
{
    cJSON *json = hp_json_object();
#define ENCODE(field) hp_json_add_number(json, #field, batch->field);
    BATCH_FIELDS(ENCODE)
    return json;
}

struct hp_timed_batch hp_timed_batch_decode(const cJSON *json)
{
#define DECODE(field) .field = hp_json_number(json, #field),
    return (struct hp_timed_batch){BATCH_FIELDS(DECODE)};
}

// An event travels as the bytes of the kernel's own structure, up to config2.
cJSON *hp_groups_encode(const hp_counter_groups *groups)
{
    cJSON *json = hp_json_array();
    HP_EACH (group, *groups) {
        cJSON *events = hp_json_add_array(json, NULL);
        for (size_t i = 0; i < group->count; i++) {
            HP_AUTO_FREE char *hex =
                hp_text_hex((const uint8_t *)&group->attrs[i], PERF_ATTR_SIZE_VER1);
            hp_json_add_string(events, NULL, hex);
        }
    }
    return json;
}

static struct perf_event_attr decode_event(const char *hex)
{
    struct perf_event_attr attr = {0};
    for (size_t i = 0; hex && i < sizeof(attr) && hex[2 * i] && hex[2 * i + 1]; i++)
        ((uint8_t *)&attr)[i] = strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return attr;
}

hp_counter_groups hp_groups_decode(const cJSON *json)
{
    hp_counter_groups groups = {0};
    HP_EACH_JSON (events, json) {
        struct hp_counter_group group = {0};
        HP_EACH_JSON (event, events)
            if (group.count < HP_MOST_GROUP_EVENTS)
                group.attrs[group.count++] = decode_event(event->valuestring);
        HP_PUSH(groups, group);
    }
    return groups;
}

cJSON *hp_counts_encode(const hp_counter_groups *groups)
{
    cJSON *json = hp_json_array();
    HP_EACH (group, *groups) {
        cJSON *row = hp_json_add_object(json, NULL), *values = hp_json_add_array(row, "values");
        for (size_t i = 0; i < group->count; i++)
            hp_json_add_number(values, NULL, group->values[i]);
        hp_json_add_number(row, "running_seconds", group->running_seconds);
        hp_json_add_number(row, "wanted_seconds", group->wanted_seconds);
    }
    return json;
}

int hp_take_inherited_fd(const char *variable)
{
    const char *text = getenv(variable);
    int fd = text && *text ? (int)strtol(text, NULL, 10) : -1;
    unsetenv(variable);
    return fd > STDERR_FILENO && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -1;
}
