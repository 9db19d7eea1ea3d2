#include "sampler/pfm.h"

#include <perfmon/pfmlib.h>

#include "base/library.h"

#define PFM_FUNCTIONS(X) X(pfm_initialize) X(pfm_get_os_event_encoding) X(pfm_strerror)
HP_LAZY_LIBRARY(pfm, "libpfm.so.4", "libpfm4", PFM_FUNCTIONS)

// The layout of pfm_perf_encode_arg_t, whose header clashes with <linux/perf_event.h>.
struct encoding_request {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

struct hp_error *hp_pfm_encode(const char *name, struct perf_event_attr *out)
{
    HP_TRY(pfm_load());
    struct perf_event_attr attr = {.size = sizeof(attr)};
    struct encoding_request request = {.attr = &attr, .size = sizeof(request)};
    int status = pfm.pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
                                               &request);
    if (status != PFM_SUCCESS)
        return hp_error_create(HP_ERROR_USAGE, "unknown event '%s' (libpfm4: %s)", name,
                               pfm.pfm_strerror(status));

    *out = (struct perf_event_attr){
        .type = attr.type,
        .config = attr.config,
        .config1 = attr.config1,
        .precise_ip = attr.precise_ip,
        .exclude_user = attr.exclude_user,
        .exclude_kernel = attr.exclude_kernel,
    };
    return NULL;
}
