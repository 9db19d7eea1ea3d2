// Waits in the way that its argument names.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
// Keeps a call from becoming a jump.
#define STAY __asm__ volatile("")

enum {
    NAP_US = 200000
};

static struct sockaddr_in address = {.sin_family = AF_INET};
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t left_fork = PTHREAD_MUTEX_INITIALIZER,
                       right_fork = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;
static _Atomic int plain_lock = 2;

static void check(int result)
{
    if (result < 0)
        abort();
}

static FRAME void dawdle(void)
{
    usleep(NAP_US);
    STAY;
}

static FRAME void *serve(void *listener)
{
    int client = accept(*(int *)listener, NULL, NULL);
    dawdle();
    check((int)write(client, "x", 1));
    return NULL;
}

static FRAME void ask(void)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    check(fd);
    check(connect(fd, (struct sockaddr *)&address, sizeof(address)));
    check((int)read(fd, &(char){0}, 1));
    STAY;
}

static int listen_here(void)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    check(fd);
    check(bind(fd, (struct sockaddr *)&address, sizeof(address)));
    check(listen(fd, 1));
    check(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}));
    return fd;
}

static FRAME void await_events(int fd)
{
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    check(epoll_ctl(set, EPOLL_CTL_ADD, fd, &event));
    epoll_wait(set, &event, 1, NAP_US / 1000);
    STAY;
}

static FRAME void take_file(int operation)
{
    int fd = open("guard", O_RDWR | O_CREAT, 0666);
    check(fd);
    check(flock(fd, operation));
    STAY;
}

static FRAME void *read_table(void *unused)
{
    pthread_rwlock_rdlock(&table_lock);
    pthread_rwlock_unlock(&table_lock);
    return unused;
}

static FRAME void dine(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&ready);
    if (first == &left_fork)
        close(open("stuck", O_WRONLY | O_CREAT, 0666));
    pthread_mutex_lock(second);
    STAY;
}

static void *dine_left_handed(void *unused)
{
    dine(&right_fork, &left_fork);
    return unused;
}

// A lock that does not record its owner, as Rust's.
static FRAME void *take_plain_lock(void *unused)
{
    while (plain_lock)
        syscall(SYS_futex, &plain_lock, FUTEX_WAIT_BITSET_PRIVATE, 2, NULL, NULL,
                FUTEX_BITSET_MATCH_ANY);
    return unused;
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

static FRAME void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    STAY;
}

// Its array holds the return addresses of `descend`, and its size is known only when it runs.
static FRAME void sleep_over_litter(size_t size)
{
    volatile char litter[512], *more = __builtin_alloca(size);
    litter[0] = more[0] = 0;
    usleep(NAP_US + litter[0]);
    STAY;
}

static FRAME void leave_litter(void)
{
    descend(100);
    sleep_over_litter(16);
    STAY;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    pthread_t thread;
    int ends[2];
    check(pipe(ends));
    if (!strcmp(name, "socket")) {
        int listener = listen_here();
        printf("tcp 127.0.0.1:%d", ntohs(address.sin_port));
        pthread_create(&thread, NULL, serve, &listener);
        usleep(NAP_US / 4);
        ask();
        pthread_join(thread, NULL);
    } else if (!strcmp(name, "epoll") || !strcmp(name, "server")) {
        await_events(*name == 'e' ? ends[0] : listen_here());
    } else if (!strcmp(name, "file")) {
        if (!fork()) {
            take_file(LOCK_EX);
            check((int)write(ends[1], "x", 1));
            dawdle();
            return 0;
        }
        check((int)read(ends[0], &(char){0}, 1));
        take_file(LOCK_SH);
        wait(NULL);
    } else if (!strcmp(name, "rwlock")) {
        pthread_rwlock_wrlock(&table_lock);
        pthread_create(&thread, NULL, read_table, NULL);
        dawdle();
        pthread_rwlock_unlock(&table_lock);
        pthread_join(thread, NULL);
    } else if (!strcmp(name, "ownerless")) {
        pthread_create(&thread, NULL, take_plain_lock, NULL);
        dawdle();
        plain_lock = 0;
        syscall(SYS_futex, &plain_lock, FUTEX_WAKE_PRIVATE, 1);
        pthread_join(thread, NULL);
    } else if (!strcmp(name, "pool")) {
        for (long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0; count > 0; count--)
            pthread_create(&thread, NULL, rest, NULL);
        pause();
    } else if (!strcmp(name, "deadlock")) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        alarm(20);
        pthread_barrier_init(&ready, NULL, 2);
        pthread_create(&thread, NULL, dine_left_handed, NULL);
        dine(&left_fork, &right_fork);
    } else if (!strcmp(name, "secret")) {
        prctl(PR_SET_DUMPABLE, 0);
        dawdle();
    } else {
        leave_litter();
    }
    return 0;
}
