#include "symbolize/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/system_files.h"
#include "base/text.h"
#include "symbolize/origin.h"

char *hp_mapped_path(const struct hp_map_event *map)
{
    static const char suffix[] = " (deleted)";
    return hp_strndup(map->path,
                      strlen(map->path) - (hp_ends_with(map->path, suffix) ? strlen(suffix) : 0));
}

int hp_open_foreign_root(uint32_t pid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%u/root", pid);
    HP_AUTO_FD int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct statx theirs, ours;
    if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &theirs) < 0 ||
        statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours) < 0)
        return -1;
    bool same = theirs.stx_mask & STATX_MNT_ID && theirs.stx_mnt_id == ours.stx_mnt_id &&
                theirs.stx_ino == ours.stx_ino;
    return same ? -1 : hp_move_fd(&fd);
}

// An inode outlives a rewrite in place, which only the time of the last write gives away.
static bool written_since(const struct stat *status, uint64_t mapped_ns)
{
    int64_t now_ns = hp_clock_ns(CLOCK_REALTIME), written_ns = hp_timespec_ns(status->st_mtim);
    return written_ns <= now_ns &&
           written_ns > now_ns - (hp_now_ns() - (int64_t)mapped_ns) + HP_NS_PER_MS;
}

// Only the inode's time shows an overwrite that kept the old date, as `cp -p` does. But a new hard
// link moves it too, and nobody overwrites a package's file.
static bool is_as_recorded(const struct stat *status, const char *path,
                           const struct hp_origin *origin)
{
    bool has_excuse = status->st_nlink > 1 || hp_is_system_file(path);
    return hp_timespec_ns(status->st_ctim) <= origin->ended_ns ||
           (has_excuse && hp_timespec_ns(status->st_mtim) <= origin->ended_ns);
}

// Overlayfs and btrfs show stat() another device than the kernel records, so the device counts
// only for a file that is not known to be on the target's own file system.
static bool has_mapped_inode(int fd, const struct hp_event *event, const struct hp_origin *origin,
                             bool through_target)
{
    const struct hp_map_event *map = &event->map;
    struct stat status;
    long generation = 0;
    if (fstat(fd, &status) < 0 || status.st_ino != map->inode ||
        (!through_target && status.st_dev != map->device))
        return false;
    if (map->generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 &&
        (uint32_t)generation != (uint32_t)map->generation)
        return false;
    if (origin)
        return is_as_recorded(&status, map->path, origin);
    return !event->time_ns || !written_since(&status, event->time_ns);
}

static struct hp_binary *try_candidate(const char *candidate, const struct hp_event *event,
                                       const struct hp_origin *origin, bool through_target,
                                       enum hp_name_gap *gap)
{
    const struct hp_map_event *map = &event->map;
    HP_AUTO_FD int fd = hp_open_regular(-1, candidate);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE))
        *gap = HP_GAP_NO_DESCRIPTORS;
    else if (fd < 0 && errno == EACCES && *gap != HP_GAP_NO_DESCRIPTORS)
        *gap = HP_GAP_FILE_DENIED;
    if (fd < 0 || (!map->build_id.size && !has_mapped_inode(fd, event, origin, through_target)))
        return NULL;

    HP_AUTO_FREE char *path = hp_mapped_path(map);
    HP_AUTO(hp_binary) struct hp_binary *binary = hp_binary_create(hp_move_fd(&fd), path);
    if (!binary && !map->build_id.size)
        *gap = HP_GAP_FILE_CORRUPT;
    if (!binary || (map->build_id.size && !hp_build_id_equal(&map->build_id, &binary->build_id)))
        return NULL;
    if (!origin)
        binary->root_fd = hp_open_foreign_root(event->tid);
    return HP_MOVE(binary);
}

static struct hp_binary *open_live(const struct hp_event *event, const char *path,
                                   enum hp_name_gap *gap)
{
    const struct hp_map_event *map = &event->map;
    HP_AUTO_FREE char *in_root = hp_format("/proc/%u/root%s", event->tid, path);
    // These two reach a file that was deleted; the second needs privilege.
    HP_AUTO_FREE char *executable = hp_format("/proc/%u/exe", event->tid);
    HP_AUTO_FREE char *mapping = hp_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, event->pid,
                                           map->start, map->start + map->length);
    const char *through_target[] = {in_root, executable, mapping};
    for (size_t i = 0; i < HP_COUNT(through_target); i++) {
        struct hp_binary *binary = try_candidate(through_target[i], event, NULL, true, gap);
        if (binary)
            return binary;
    }
    return try_candidate(path, event, NULL, false, gap);
}

// Every 64-bit process on a kernel has the same vDSO.
static struct hp_binary *open_vdso(const struct hp_event *event, const struct hp_origin *origin)
{
    const struct hp_map_event *map = &event->map;
    if (!origin && map->start <= UINT32_MAX)
        return hp_binary_create_vdso_of(event->tid, map);
    HP_AUTO(hp_binary)
    struct hp_binary *ours = map->start > UINT32_MAX ? hp_binary_create_vdso() : NULL;
    bool same =
        ours && (!origin || (map->build_id.size ? hp_build_id_equal(&ours->build_id, &map->build_id)
                                                : hp_origin_is_this_kernel(origin)));
    return same ? HP_MOVE(ours) : NULL;
}

struct hp_binary *hp_mapped_file_open(const struct hp_event *event, const struct hp_origin *origin,
                                      enum hp_name_gap *gap)
{
    HP_AUTO_FREE char *path = hp_mapped_path(&event->map);
    bool is_vdso = hp_equal(path, "[vdso]");
    *gap = HP_GAP_FILE_GONE;
    struct hp_binary *binary =
        is_vdso  ? open_vdso(event, origin)
        : origin ? try_candidate(path, event, origin, hp_origin_is_this_host(origin), gap)
                 : open_live(event, path, gap);
    if (binary || !origin || !event->map.build_id.size)
        return binary;
    HP_AUTO_FREE char *cached = hp_perf_cache_path(&event->map.build_id, is_vdso ? "vdso" : "elf");
    enum hp_name_gap ignored = HP_GAP_FILE_GONE;
    return try_candidate(cached, event, origin, false, &ignored);
}
