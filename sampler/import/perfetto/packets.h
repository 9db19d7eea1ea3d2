// Cuts a stream of bytes into a trace's packets, and expands it first if it is compressed.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_PACKETS_H
#define HP_SAMPLER_IMPORT_PERFETTO_PACKETS_H

#include "sampler/import/unpacker.h"

enum {
    HP_LARGEST_PACKET_MIB = 64,
    // Beyond HP_FREE_EXPANSION_MIB, compressed data may expand to so many times the bytes read.
    HP_MOST_EXPANSION = 100,
};

struct hp_packet_sink {
    struct hp_error *(*receive)(void *context, struct hp_cursor packet);
    void *context;
    uint64_t *allowance_bytes; // what may yet be expanded; shared by all streams of a file
};

struct hp_packet_stream;

HP_MUST_USE struct hp_error *hp_packet_stream_create(enum hp_packing packing,
                                                     struct hp_packet_sink sink,
                                                     struct hp_packet_stream **out);
void hp_packet_stream_destroy(struct hp_packet_stream *stream);
HP_DEFINE_CLEANUP(hp_packet_stream, hp_packet_stream_destroy)

// Bytes that are no packets give HP_ERROR_CORRUPT, and passing a limit HP_ERROR_UNSUPPORTED.
HP_MUST_USE struct hp_error *hp_packet_stream_feed(struct hp_packet_stream *stream,
                                                   const uint8_t *bytes, size_t size);

// Whether what was fed ends in the middle of a packet or of compressed data.
bool hp_packet_stream_is_cut(const struct hp_packet_stream *stream);

#endif
