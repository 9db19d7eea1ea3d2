#include "base/timestamp.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/clock.h"

struct hp_timestamp hp_timestamp(int64_t time_ns)
{
    time_ns = time_ns > 0 ? time_ns : 0;
    struct hp_timestamp stamp;
    struct tm utc;
    gmtime_r(&(time_t){time_ns / HP_NS_PER_SECOND}, &utc);
    size_t length = strftime(stamp.text, sizeof(stamp.text), "%Y-%m-%dT%H:%M:%S", &utc);
    snprintf(stamp.text + length, sizeof(stamp.text) - length, ".%06d+00:00",
             (int)(time_ns % HP_NS_PER_SECOND / 1000));
    return stamp;
}

int64_t hp_timestamp_parse(const char *text)
{
    struct tm parts = {0};
    text = strptime(text, "%Y-%m-%d", &parts);
    text = text && *text ? strptime(text + 1, "%H:%M:%S", &parts) : NULL;
    if (!text)
        return 0;
    int64_t fraction_ns = 0;
    text += *text == '.';
    for (int64_t place = HP_NS_PER_SECOND / 10; isdigit((unsigned char)*text); place /= 10)
        fraction_ns += (*text++ - '0') * place;
    long offset = strptime(text, "%z", &parts) ? parts.tm_gmtoff : 0;
    int64_t seconds = timegm(&parts) - offset;
    bool in_range = seconds >= 0 && seconds < INT64_MAX / HP_NS_PER_SECOND;
    return in_range ? seconds * HP_NS_PER_SECOND + fraction_ns : 0;
}
