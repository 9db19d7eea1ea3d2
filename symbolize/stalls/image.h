// What a binary loads besides its code: tables and variables. Any thread may use one as const.
#ifndef HP_SYMBOLIZE_STALLS_IMAGE_H
#define HP_SYMBOLIZE_STALLS_IMAGE_H

#include "symbolize/binary.h"

struct hp_image;

HP_NEVER_NULL struct hp_image *hp_image_create(const struct hp_binary *binary);
void hp_image_destroy(struct hp_image *image);

bool hp_image_is_x86_64(const struct hp_image *image);
bool hp_image_holds(const struct hp_image *image, uint64_t elf_vaddr);

// Returns how many of the bytes the file has.
size_t hp_image_read(const struct hp_image *image, uint64_t elf_vaddr, void *bytes, size_t size);

// The symbol of the variable at an address, or NULL. It lives as long as the image.
const char *hp_image_variable(struct hp_image *image, uint64_t elf_vaddr, uint64_t *offset);

#endif
