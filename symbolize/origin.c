#include "symbolize/origin.h"

#include <sys/utsname.h>

#include "base/text.h"

bool hp_origin_is_this_host(const struct hp_origin *origin)
{
    struct utsname here;
    return origin->host && uname(&here) == 0 && hp_equal(origin->host, here.nodename);
}

bool hp_origin_is_this_kernel(const struct hp_origin *origin)
{
    struct utsname here;
    return hp_origin_is_this_host(origin) && origin->kernel_release && uname(&here) == 0 &&
           hp_equal(origin->kernel_release, here.release);
}

char *hp_perf_cache_path(const struct hp_build_id *id, const char *kind)
{
    const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    HP_AUTO_FREE char *cache =
        chosen ? hp_strdup(chosen) : hp_format("%s/.debug", home ? home : "");
    HP_AUTO_FREE char *hex = hp_text_hex(id->bytes, id->size);
    return hp_format("%s/.build-id/%.2s/%s/%s", cache, hex, *hex ? hex + 2 : "", kind);
}
