// `bare_sampler HZ PROGRAM...`: the kernel's own cost of sampling with stack copies. It takes the
// same kind of samples as hotprof and throws them away.
#include <linux/perf_event.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RING_BYTES = 4 << 20,
    MOST_CPUS = 1024,
    UNWIND_REGISTERS = 0xff01ff
};

static int open_sampler(long rate_hz, pid_t pid, int cpu)
{
    struct perf_event_attr attr = {
        .size = sizeof(attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000000000 / rate_hz,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = UNWIND_REGISTERS,
        .sample_stack_user = 32 << 10,
        .inherit = 1,
        .exclude_callchain_user = 1,
        .exclude_kernel = geteuid() != 0,
        .exclude_callchain_kernel = geteuid() != 0,
    };
    return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int main(int argc, char **argv)
{
    static struct pollfd fds[MOST_CPUS];
    static struct perf_event_mmap_page *rings[MOST_CPUS];
    int gate[2], cpus = sysconf(_SC_NPROCESSORS_ONLN), status = 0;
    if (argc < 3 || cpus > MOST_CPUS || pipe(gate) < 0)
        return 2;
    pid_t child = fork();
    if (child == 0) {
        close(gate[1]);
        if (read(gate[0], &status, 1) == 1)
            execvp(argv[2], argv + 2);
        return 127;
    }
    for (int cpu = 0; cpu < cpus; cpu++) {
        fds[cpu] = (struct pollfd){.fd = open_sampler(strtol(argv[1], NULL, 10), child, cpu),
                                   .events = POLLIN};
        rings[cpu] =
            mmap(NULL, 4096 + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fds[cpu].fd, 0);
        if (rings[cpu] == MAP_FAILED) {
            perror("bare_sampler");
            return 1;
        }
    }
    if (write(gate[1], "", 1) != 1)
        return 1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        poll(fds, cpus, -1);
        for (int cpu = 0; cpu < cpus; cpu++)
            __atomic_store_n(&rings[cpu]->data_tail,
                             __atomic_load_n(&rings[cpu]->data_head, __ATOMIC_ACQUIRE),
                             __ATOMIC_RELEASE);
    }
    return WEXITSTATUS(status);
}
