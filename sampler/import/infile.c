#include "sampler/import/infile.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "base/files.h"
#include "base/text.h"

enum {
    PIECE_BYTES = 256 << 10,
    MOST_LAYERS = 4, // the file, two of compression, and a text's encoding
};

// Bytes that are at hand. Each layer but the first is filled by unpacking the one before.
struct layer {
    struct hp_unpacker *unpacker;
    uint8_t *buffer;
    size_t capacity;
    struct hp_cursor ready;
    uint64_t total_bytes;
    bool ended;
};

struct hp_infile {
    int fd;
    unsigned most_expansion;
    size_t top;
    struct layer layers[MOST_LAYERS];
};

struct hp_infile *hp_infile_over(const void *bytes, size_t size)
{
    struct hp_infile *input = HP_NEW(struct hp_infile);
    *input = (struct hp_infile){
        .fd = -1,
        .most_expansion = HP_USUAL_MOST_EXPANSION,
        .layers = {{.ready = hp_cursor_over(bytes, size), .total_bytes = size, .ended = true}}};
    return input;
}

struct hp_error *hp_infile_open(const char *path, struct hp_infile **out)
{
    int fd = hp_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return hp_error_from_errno(errno, "cannot open it");
    *out = hp_infile_over(NULL, 0);
    (*out)->fd = fd;
    (*out)->layers[0].ended = false;
    return NULL;
}

void hp_infile_destroy(struct hp_infile *input)
{
    if (!input)
        return;
    for (size_t i = 0; i <= input->top; i++) {
        hp_unpacker_destroy(input->layers[i].unpacker);
        free(input->layers[i].buffer);
    }
    hp_close(&input->fd);
    free(input);
}

int hp_infile_fd(const struct hp_infile *input)
{
    return input->fd;
}

// For a piece after what is ready. The size is the input's to choose, so a lack of memory is an
// error.
static struct hp_error *make_room(struct layer *layer)
{
    size_t held = layer->ready.left;
    if (held && layer->ready.next != layer->buffer)
        memmove(layer->buffer, layer->ready.next, held);
    layer->ready.next = layer->buffer;
    if (held + PIECE_BYTES <= layer->capacity)
        return NULL;
    size_t capacity = held + held / 4 + PIECE_BYTES;
    uint8_t *grown = realloc(layer->buffer, capacity);
    if (!grown)
        return hp_error_hint(
            hp_error_from_errno(errno, "cannot hold more than %zu MiB", held >> 20),
            "write it to a plain file, and import that");
    layer->ready.next = layer->buffer = grown;
    layer->capacity = capacity;
    return NULL;
}

static struct hp_error *fill(struct hp_infile *input, size_t index, size_t size);

static struct hp_error *read_piece(const struct hp_infile *input, uint8_t *piece, size_t *size)
{
    ssize_t got;
    while ((got = read(input->fd, piece, PIECE_BYTES)) < 0)
        if (!hp_became_ready(input->fd, POLLIN))
            return hp_error_from_errno(errno, "cannot read it");
    *size = got;
    return NULL;
}

static struct hp_error *unpack_piece(struct hp_infile *input, size_t index, uint8_t *piece,
                                     size_t *size)
{
    struct layer *layer = &input->layers[index], *packed = layer - 1;
    uint64_t read_bytes = hp_infile_read_bytes(input);
    if (layer->total_bytes > (HP_FREE_EXPANSION_MIB << 20) + read_bytes * input->most_expansion)
        return hp_expansion_error(input->most_expansion);
    for (;;) {
        size_t before = packed->ready.left;
        *size = PIECE_BYTES;
        HP_TRY(hp_unpacker_step(layer->unpacker, &packed->ready, piece, size));
        bool is_stuck = packed->ready.left == before;
        if (*size || (is_stuck && packed->ended))
            return NULL;
        if (is_stuck || !packed->ready.left)
            HP_TRY(fill(input, index - 1, packed->ready.left + 1));
    }
}

static struct hp_error *fill(struct hp_infile *input, size_t index, size_t size)
{
    struct layer *layer = &input->layers[index];
    while (layer->ready.left < size && !layer->ended) {
        HP_TRY(make_room(layer));
        uint8_t *piece = layer->buffer + layer->ready.left;
        size_t got = 0;
        HP_TRY(index ? unpack_piece(input, index, piece, &got) : read_piece(input, piece, &got));
        layer->ready.left += got;
        layer->total_bytes += got;
        layer->ended = !got;
    }
    return NULL;
}

struct hp_error *hp_infile_peek(struct hp_infile *input, size_t size, struct hp_cursor *out)
{
    HP_TRY(fill(input, input->top, size));
    *out = input->layers[input->top].ready;
    return NULL;
}

void hp_infile_skip(struct hp_infile *input, size_t size)
{
    hp_take(&input->layers[input->top].ready, size);
}

struct hp_error *hp_infile_peek_all(struct hp_infile *input, unsigned most_mib,
                                    struct hp_cursor *out)
{
    size_t most = (size_t)most_mib << 20;
    HP_TRY(hp_infile_peek(input, most + 1, out));
    return out->left > most ? hp_error_create(HP_ERROR_UNSUPPORTED,
                                              "it is larger than the limit of %u MiB", most_mib)
                            : NULL;
}

struct hp_error *hp_infile_unpack_as(struct hp_infile *input, enum hp_packing packing)
{
    if (input->top + 1 == MOST_LAYERS)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "it is compressed too many times over");
    HP_TRY(hp_unpacker_create(packing, &input->layers[input->top + 1].unpacker));
    input->top++;
    return NULL;
}

struct hp_error *hp_infile_unpack(struct hp_infile *input)
{
    for (struct hp_cursor start;;) {
        HP_TRY(hp_infile_peek(input, HP_PACKING_MAGIC_BYTES, &start));
        if (hp_packing_of(start) == HP_PLAIN)
            return NULL;
        HP_TRY(hp_infile_unpack_as(input, hp_packing_of(start)));
    }
}

bool hp_infile_is_packed(const struct hp_infile *input)
{
    return input->top;
}

uint64_t hp_infile_read_bytes(const struct hp_infile *input)
{
    return input->layers[0].total_bytes;
}

void hp_infile_limit_expansion(struct hp_infile *input, unsigned most_expansion)
{
    input->most_expansion = most_expansion;
}

bool hp_infile_is_cut(const struct hp_infile *input)
{
    for (size_t i = 1; i <= input->top; i++)
        if (hp_unpacker_is_cut(input->layers[i].unpacker))
            return true;
    return false;
}
