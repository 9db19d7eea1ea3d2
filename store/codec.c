#include "store/codec.h"

void hp_codec_table(struct hp_codec *codec, const struct hp_layout *layout, void *rows,
                    size_t *count, size_t *capacity)
{
    void *items;
    memcpy(&items, rows, sizeof(items));
    if (codec->out) {
        HP_AUTO_VEC hp_bytes bytes = {0};
        hp_columns_write(layout, items, *count, codec->written, &bytes);
        hp_put_block(codec->out, bytes.items, bytes.count);
        return;
    }
    if (codec->error || !codec->in.left)
        return;
    free(HP_MOVE(items));
    *count = 0;
    codec->error =
        hp_columns_read(layout, hp_take_block(&codec->in), codec->strings, &items, count);
    *capacity = *count;
    memcpy(rows, &items, sizeof(items));
}

bool hp_codec_row(struct hp_codec *codec, const struct hp_layout *layout, void *row)
{
    void *pointer;
    memcpy(&pointer, row, sizeof(pointer));
    size_t count = pointer != NULL, capacity;
    hp_codec_table(codec, layout, &pointer, &count, &capacity);
    if (!codec->out) {
        if (!count)
            free(HP_MOVE(pointer));
        memcpy(row, &pointer, sizeof(pointer));
    }
    return pointer;
}
