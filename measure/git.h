// What a git working tree has checked out, read from git's files so that no program is started.
#ifndef HP_MEASURE_GIT_H
#define HP_MEASURE_GIT_H

// Each is NULL where there is none: on a detached head, before the first commit, or outside git.
struct hp_git_head {
    char *branch, *commit;
};

// Looks in `directory` and the directories above it.
struct hp_git_head hp_git_head_read(const char *directory);
void hp_git_head_deinit(struct hp_git_head *head);

#endif
