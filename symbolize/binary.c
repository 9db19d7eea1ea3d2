#include "symbolize/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/system_files.h"
#include "base/text.h"

enum {
    LARGEST_VDSO = 64 << 10,
    LONGEST_SEARCH_BYTES = 1 << 20,
    OPCODE_CALL = 0xe8,
    CALL_BYTES = 5
};

int hp_open_regular(int root_fd, const char *path)
{
    const char *relative = root_fd < 0 ? path : path + strspn(path, "/");
    int directory = root_fd < 0 ? AT_FDCWD : root_fd;
    struct stat status;
    if (fstatat(directory, relative, &status, 0) < 0)
        return -1;
    errno = ENOENT;
    return S_ISREG(status.st_mode) ? openat(directory, relative, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                   : -1;
}

static void initialise_libelf(void)
{
    elf_version(EV_CURRENT);
}

static bool belongs_to_package(int fd)
{
    HP_AUTO_FREE char *link = hp_format("/proc/self/fd/%d", fd);
    char start[16] = "";
    // One that was written lately is someone's own build, and may be overwritten in place.
    const time_t day = 24 * 60 * 60;
    struct stat status;
    return readlink(link, start, sizeof(start) - 1) > 0 && hp_is_system_file(start) &&
           fstat(fd, &status) == 0 && status.st_mtime <= time(NULL) - day;
}

Elf *hp_elf_begin(int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_libelf);
    return elf_begin(fd, belongs_to_package(fd) ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
}

Elf_Scn *hp_elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    // elf_strptr() would check the table anew for each name.
    const Elf_Data *table = elf_getdata(elf_getscn(elf, names), NULL);
    size_t size = strlen(name) + 1;
    if (!table || !table->d_buf || table->d_size < size)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            header->sh_name <= table->d_size - size &&
            memcmp((const char *)table->d_buf + header->sh_name, name, size) == 0)
            return section;
    return NULL;
}

struct hp_build_id hp_elf_build_id(Elf *elf)
{
    struct hp_build_id id = {0};
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    if (size > 0) {
        id.size = HP_MIN(size, HP_BUILD_ID_MAX);
        memcpy(id.bytes, bytes, id.size);
    }
    return id;
}

// Old recordings pad short ids with zeros, so the sizes need not agree.
bool hp_build_id_equal(const struct hp_build_id *a, const struct hp_build_id *b)
{
    return a->size && b->size && memcmp(a->bytes, b->bytes, HP_BUILD_ID_MAX) == 0;
}

static void read_layout(struct hp_binary *binary, Elf *elf)
{
    GElf_Ehdr header;
    size_t count;
    if (!elf || !gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count) < 0)
        return;
    binary->entry = header.e_entry;
    binary->is_32_bit = header.e_machine == EM_386;
    binary->build_id = hp_elf_build_id(elf);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            hp_ranges_paint(segment.p_flags & PF_X ? &binary->code : &binary->data,
                            (struct hp_range){segment.p_offset, segment.p_offset + segment.p_filesz,
                                              segment.p_vaddr - segment.p_offset});
}

struct hp_binary *hp_binary_create(int fd, const char *path)
{
    HP_AUTO(hp_binary) struct hp_binary *binary = HP_NEW(struct hp_binary);
    *binary = (struct hp_binary){.fd = fd, .root_fd = -1, .path = hp_strdup(path)};
    if (fstat(fd, &binary->status) < 0)
        return NULL;
    Elf *elf = hp_elf_begin(fd);
    read_layout(binary, elf);
    elf_end(elf);
    return binary->code.count ? HP_MOVE(binary) : NULL;
}

static struct hp_binary *vdso_from(const void *image, size_t size)
{
    HP_AUTO_FD int fd = memfd_create("vdso", MFD_CLOEXEC);
    return fd < 0 || write(fd, image, size) < 0 ? NULL
                                                : hp_binary_create(hp_move_fd(&fd), "[vdso]");
}

struct hp_binary *hp_binary_create_vdso(void)
{
    const Elf64_Ehdr *image =
        (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    return image ? vdso_from(image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize)
                 : NULL;
}

struct hp_binary *hp_binary_create_vdso_of(uint32_t pid, const struct hp_map_event *map)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%u/mem", pid), *image = hp_alloc(LARGEST_VDSO, 1);
    HP_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : pread(fd, image, HP_MIN(map->length, LARGEST_VDSO), map->start);
    return size > 0 ? vdso_from(image, size) : NULL;
}

struct hp_binary *hp_binary_outline(const struct hp_binary *binary)
{
    struct hp_binary *outline = HP_NEW(struct hp_binary);
    *outline = (struct hp_binary){-1,
                                  -1,
                                  hp_strdup(binary->path),
                                  binary->build_id,
                                  binary->status,
                                  binary->entry,
                                  .is_32_bit = binary->is_32_bit};
    HP_EACH (segment, binary->code)
        HP_PUSH(outline->code, *segment);
    return outline;
}

struct hp_binary *hp_binary_share(struct hp_binary *binary)
{
    binary->sharers++;
    return binary;
}

void hp_binary_destroy(struct hp_binary *binary)
{
    if (!binary || binary->sharers--)
        return;
    hp_close(&binary->fd);
    hp_close(&binary->root_fd);
    free(binary->path);
    free(binary->code.items);
    free(binary->data.items);
    free(binary);
}

bool hp_file_unchanged(int fd, const struct stat *before)
{
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_size == before->st_size &&
           hp_timespec_ns(now.st_mtim) == hp_timespec_ns(before->st_mtim);
}

bool hp_binary_unchanged(const struct hp_binary *binary)
{
    return hp_file_unchanged(binary->fd, &binary->status);
}

bool hp_binary_address(const struct hp_binary *binary, uint64_t file_offset, uint64_t *elf_vaddr)
{
    const struct hp_range *segment = hp_ranges_find(&binary->code, file_offset);
    if (segment)
        *elf_vaddr = file_offset + segment->value;
    return segment;
}

static const struct hp_range *segment_at(const struct hp_binary *binary, uint64_t elf_vaddr)
{
    HP_EACH (segment, binary->code)
        if (elf_vaddr - segment->value >= segment->start &&
            elf_vaddr - segment->value < segment->end)
            return segment;
    return NULL;
}

bool hp_binary_has_code_at(const struct hp_binary *binary, uint64_t elf_vaddr)
{
    return segment_at(binary, elf_vaddr);
}

void hp_binary_read_code(const struct hp_binary *binary, uint64_t elf_vaddr, void *bytes,
                         size_t size)
{
    const struct hp_range *segment = segment_at(binary, elf_vaddr);
    if (!segment)
        segment = segment_at(binary, elf_vaddr + size - 1);
    ssize_t got = segment ? pread(binary->fd, bytes, size, elf_vaddr - segment->value) : 0;
    got = got > 0 && hp_binary_unchanged(binary) ? got : 0;
    memset((char *)bytes + got, 0, size - got);
}

size_t hp_binary_find_calls(const struct hp_binary *binary, struct hp_range within, uint64_t target,
                            uint64_t *return_vaddr)
{
    size_t size = HP_MIN(within.end - within.start, LONGEST_SEARCH_BYTES), count = 0;
    HP_AUTO_FREE uint8_t *code = hp_alloc(size + 1, 1);
    hp_binary_read_code(binary, within.start, code, size);
    for (size_t end = CALL_BYTES; end <= size; end++) {
        int32_t distance;
        memcpy(&distance, code + end - sizeof(distance), sizeof(distance));
        if (code[end - CALL_BYTES] == OPCODE_CALL && within.start + end + distance == target) {
            *return_vaddr = within.start + end;
            count++;
        }
    }
    return count;
}
