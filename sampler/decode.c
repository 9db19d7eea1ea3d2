#include "sampler/decode.h"

#include <asm/perf_regs.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/cleanup.h"
#include "base/cursor.h"

static const uint8_t perf_register_of[HP_REGISTER_COUNT] = {
    PERF_REG_X86_AX,  PERF_REG_X86_DX,  PERF_REG_X86_CX,  PERF_REG_X86_BX,  PERF_REG_X86_SI,
    PERF_REG_X86_DI,  PERF_REG_X86_BP,  PERF_REG_X86_SP,  PERF_REG_X86_R8,  PERF_REG_X86_R9,
    PERF_REG_X86_R10, PERF_REG_X86_R11, PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14,
    PERF_REG_X86_R15, PERF_REG_X86_IP,
};

uint64_t hp_unwind_register_mask(void)
{
    uint64_t mask = 0;
    for (int i = 0; i < HP_REGISTER_COUNT; i++)
        mask |= 1ULL << perf_register_of[i];
    return mask;
}

static uint64_t take_if(struct hp_cursor *body, uint64_t present)
{
    return present ? hp_take_u64(body) : 0;
}

static void skip_counter_values(struct hp_cursor *body, uint64_t format)
{
    size_t times = __builtin_popcountll(
        format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    size_t per_counter = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
    uint64_t counters = format & PERF_FORMAT_GROUP ? hp_take_u64(body) : 1;
    hp_take_array(body, times, 8);
    hp_take_array(body, counters, per_counter * 8);
}

static void take_user_registers(struct hp_cursor *body, uint64_t mask,
                                struct hp_sample_event *sample)
{
    uint64_t abi = hp_take_u64(body), by_perf_number[64];
    sample->is_kernel_only = sample->in_kernel && abi == PERF_SAMPLE_REGS_ABI_NONE;
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    for (uint64_t left = mask; left; left &= left - 1)
        by_perf_number[__builtin_ctzll(left)] = hp_take_u64(body);
    for (int i = 0; i < HP_REGISTER_COUNT; i++) {
        if (mask >> perf_register_of[i] & 1) {
            sample->user.value[i] = by_perf_number[perf_register_of[i]];
            sample->user.known |= 1U << i;
        }
    }
}

static void take_sample_payloads(const struct perf_event_attr *attr, struct hp_cursor *body,
                                 struct hp_sample_event *sample)
{
    uint64_t fields = attr->sample_type;
    if (fields & PERF_SAMPLE_READ) {
        struct hp_cursor start = *body;
        skip_counter_values(body, attr->read_format);
        sample->counters = start.next;
        sample->counters_size = start.left - body->left;
    }
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        sample->callchain_length = hp_take_u64(body);
        sample->callchain = hp_take_array(body, sample->callchain_length, 8);
    }
    if (fields & PERF_SAMPLE_RAW) {
        sample->raw_size = hp_take_u32(body);
        sample->raw = hp_take(body, sample->raw_size);
    }
    if (fields & PERF_SAMPLE_BRANCH_STACK) {
        const uint64_t with_counters = 1 << 19; // PERF_SAMPLE_BRANCH_COUNTERS, Linux 6.8
        uint64_t branches = hp_take_u64(body);
        take_if(body, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
        hp_take_array(body, branches,
                      sizeof(struct perf_branch_entry) +
                          (attr->branch_sample_type & with_counters ? 8 : 0));
    }
    if (fields & PERF_SAMPLE_REGS_USER)
        take_user_registers(body, attr->sample_regs_user, sample);
    if (fields & PERF_SAMPLE_STACK_USER) {
        uint64_t reserved = hp_take_u64(body);
        sample->stack = hp_take(body, reserved);
        uint64_t copied = take_if(body, reserved);
        sample->stack_size = HP_MIN(copied, reserved);
    }
    uint64_t weight = take_if(body, fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
    sample->latency = fields & PERF_SAMPLE_WEIGHT_STRUCT ? (uint32_t)weight : weight;
    sample->data_source = take_if(body, fields & PERF_SAMPLE_DATA_SRC);
}

static void take_task_and_time(uint64_t fields, struct hp_cursor *cursor, struct hp_event *event)
{
    if (fields & PERF_SAMPLE_TID) {
        event->pid = hp_take_u32(cursor);
        event->tid = hp_take_u32(cursor);
    }
    event->time_ns = take_if(cursor, fields & PERF_SAMPLE_TIME);
}

static void take_cpu(uint64_t fields, struct hp_cursor *cursor, struct hp_event *event)
{
    take_if(cursor, fields & PERF_SAMPLE_ID);
    take_if(cursor, fields & PERF_SAMPLE_STREAM_ID);
    event->cpu = take_if(cursor, fields & PERF_SAMPLE_CPU);
}

static bool in_kernel(uint16_t misc)
{
    unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
           mode == PERF_RECORD_MISC_HYPERVISOR;
}

bool hp_record_is_from_guest(uint16_t misc)
{
    unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

static void take_sample(const struct perf_event_attr *attr, uint16_t misc, struct hp_cursor *body,
                        struct hp_event *event)
{
    uint64_t fields = attr->sample_type;
    struct hp_sample_event *sample = &event->sample;
    event->type = HP_EVENT_SAMPLE;
    sample->in_kernel = in_kernel(misc);
    sample->in_guest = hp_record_is_from_guest(misc);
    sample->exact_ip = misc & PERF_RECORD_MISC_EXACT_IP;
    sample->is_precise =
        sample->exact_ip || (attr->precise_ip && attr->type != PERF_TYPE_SOFTWARE &&
                             attr->type != PERF_TYPE_TRACEPOINT);
    take_if(body, fields & PERF_SAMPLE_IDENTIFIER);
    sample->ip = take_if(body, fields & PERF_SAMPLE_IP);
    take_task_and_time(fields, body, event);
    sample->data_address = take_if(body, fields & PERF_SAMPLE_ADDR);
    take_cpu(fields, body, event);
    uint64_t fixed_period = attr->freq || !attr->sample_period ? 1 : attr->sample_period;
    sample->period = fields & PERF_SAMPLE_PERIOD ? hp_take_u64(body) : fixed_period;
    take_sample_payloads(attr, body, sample);
}

// Other records end with the identifying fields of a sample. Takes them off the end of `body`.
static void take_trailer(const struct perf_event_attr *attr, struct hp_cursor *body,
                         struct hp_event *event)
{
    uint64_t fields = attr->sample_id_all ? attr->sample_type : 0;
    size_t size = 8 * __builtin_popcountll(fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                                     PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                                     PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
    if (size > body->left) {
        body->overrun = true;
        return;
    }
    body->left -= size;
    struct hp_cursor trailer = hp_cursor_over(body->next + body->left, size);
    take_task_and_time(fields, &trailer, event);
    take_cpu(fields, &trailer, event);
}

static void take_file_identity(uint16_t misc, struct hp_cursor *body, struct hp_map_event *map)
{
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        uint8_t size = hp_take_u32(body);
        const void *bytes = hp_take(body, HP_BUILD_ID_MAX);
        if (bytes) {
            map->build_id.size = HP_MIN(size, HP_BUILD_ID_MAX);
            memcpy(map->build_id.bytes, bytes, map->build_id.size);
        }
        return;
    }
    uint32_t major = hp_take_u32(body), minor = hp_take_u32(body);
    map->device = makedev(major, minor);
    map->inode = hp_take_u64(body);
    map->generation = hp_take_u64(body);
}

static void take_map(struct perf_event_header header, struct hp_cursor *body,
                     struct hp_event *event)
{
    struct hp_map_event *map = &event->map;
    event->type = HP_EVENT_MAP;
    event->pid = hp_take_u32(body);
    event->tid = hp_take_u32(body);
    map->start = hp_take_u64(body);
    map->length = hp_take_u64(body);
    map->file_offset = hp_take_u64(body);
    map->in_kernel = in_kernel(header.misc);
    map->executable = !(header.misc & PERF_RECORD_MISC_MMAP_DATA);
    if (header.type == PERF_RECORD_MMAP2) {
        take_file_identity(header.misc, body, map);
        hp_take(body, 8); // protection and flags
    }
    map->path = hp_take_string(body);
}

static void take_side_record(struct perf_event_header header, struct hp_cursor *body,
                             struct hp_event *event)
{
    switch (header.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_map(header, body, event);
        break;
    case PERF_RECORD_COMM:
        event->type = HP_EVENT_NAME;
        event->pid = hp_take_u32(body);
        event->tid = hp_take_u32(body);
        event->name.text = hp_take_string(body);
        event->name.is_exec = header.misc & PERF_RECORD_MISC_COMM_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->type = header.type == PERF_RECORD_FORK ? HP_EVENT_FORK : HP_EVENT_EXIT;
        event->pid = hp_take_u32(body);
        event->parent.pid = hp_take_u32(body);
        event->tid = hp_take_u32(body);
        event->parent.tid = hp_take_u32(body);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        event->type = HP_EVENT_SWITCH;
        event->context_switch.of_cpu = header.type == PERF_RECORD_SWITCH_CPU_WIDE;
        event->context_switch.out = header.misc & PERF_RECORD_MISC_SWITCH_OUT;
        event->context_switch.preempted = header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        event->type = HP_EVENT_LOST;
        take_if(body, header.type == PERF_RECORD_LOST);
        event->lost.count = hp_take_u64(body);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        event->type = HP_EVENT_THROTTLE;
        event->time_ns = hp_take_u64(body);
        event->throttle.id = hp_take_u64(body);
        event->throttle.counter = hp_take_u64(body);
        event->throttle.ends = header.type == PERF_RECORD_UNTHROTTLE;
        break;
    default:
        break;
    }
}

bool hp_record_decode(const struct perf_event_attr *attr, const void *record, size_t size,
                      struct hp_event *out)
{
    struct hp_cursor body = hp_cursor_over(record, size);
    struct perf_event_header header;
    header.type = hp_take_u32(&body);
    header.misc = hp_take_u16(&body);
    header.size = hp_take_u16(&body);

    memset(out, 0, sizeof(*out));
    if (header.type == PERF_RECORD_SAMPLE) {
        take_sample(attr, header.misc, &body, out);
    } else if (header.type < PERF_RECORD_MAX) {
        take_trailer(attr, &body, out);
        take_side_record(header, &body, out);
    }
    return !body.overrun;
}
