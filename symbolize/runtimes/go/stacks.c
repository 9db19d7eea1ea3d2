#include "symbolize/runtimes/go/stacks.h"

#include <linux/perf_event.h>

#include "base/text.h"
#include "symbolize/runtimes/go/table.h"

struct build {
    struct hp_runtime_host *host;
    uint32_t module;
};

static bool is_go(int fd)
{
    Elf *elf = fd < 0 ? NULL : hp_elf_begin(fd);
    bool found = hp_elf_is_go(elf);
    elf_end(elf);
    return found;
}

// A static program does not say what it calls.
static bool may_start_programs(Elf *elf)
{
    static const char *const calls[] = {"execl", "execv", "posix_spawn", "system", "popen"};
    GElf_Shdr header;
    Elf_Data *symbols = elf_getdata(hp_elf_section(elf, ".dynsym", &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name =
            symbol.st_shndx == SHN_UNDEF ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
        for (size_t call = 0; name && call < HP_COUNT(calls); call++)
            if (hp_starts_with(name, calls[call]))
                return true;
    }
    return !symbols;
}

bool hp_go_may_run(const char *path)
{
    HP_AUTO_FD int fd = hp_open_regular(-1, path);
    Elf *elf = fd < 0 ? NULL : hp_elf_begin(fd);
    bool may = !elf || hp_elf_is_go(elf) || may_start_programs(elf);
    elf_end(elf);
    return may;
}

static void *recognise(struct hp_runtime_host *host, struct hp_code_module *module)
{
    if (hp_module_in_profile(host->modules, module)->kind == HP_MODULE_LIBRARY ||
        !hp_module_open(host->modules, module) || !is_go(module->binary->fd))
        return NULL;
    return hp_memdup(&(struct build){host, module->index}, sizeof(struct build));
}

static void *attach(void *build, struct hp_remote *remote, uint64_t bias)
{
    (void)remote, (void)bias;
    return hp_memdup(build, sizeof(struct build));
}

// The chain from the return address that is saved beside `frame_pointer`; empty if the kernel did
// not pass there, as after C code that uses the register for something else.
static struct hp_cursor chain_from(const struct hp_walk *walk, uint64_t frame_pointer)
{
    const struct hp_sample_event *sample = &walk->event->sample;
    struct hp_cursor chain = hp_cursor_over(sample->callchain, sample->callchain_length * 8);
    while (chain.left && hp_take_u64(&chain) != (uint64_t)PERF_CONTEXT_USER)
        continue;
    hp_take_u64(&chain); // the sampled instruction
    for (uint64_t link = sample->user.value[HP_RBP]; chain.left && link != frame_pointer;) {
        if (!hp_walk_read_stack(walk, link, &link))
            return (struct hp_cursor){0};
        hp_take_u64(&chain);
    }
    return chain;
}

static void follow_chain(void *instance, struct hp_walk *walk)
{
    const struct build *build = instance;
    const struct hp_registers *last = &walk->registers[walk->count - 1];
    if (walk->end == HP_UNWIND_COMPLETE || !(last->known >> HP_RBP & 1) ||
        hp_runtime_location(build->host, walk->sites[walk->count - 1])->module != build->module)
        return;
    struct hp_cursor chain = chain_from(walk, last->value[HP_RBP]);
    while (chain.left && walk->count + 3 <= HP_MOST_FRAMES) {
        const struct hp_code_site *site =
            walk->lookup->find(walk->lookup->context, hp_take_u64(&chain), true);
        if (!site)
            return;
        size_t first = walk->count;
        walk->count += hp_sites_skipped(build->host->modules->sites, walk->sites[first - 1], site,
                                        walk->sites + first);
        walk->sites[walk->count++] = site;
        memset(walk->registers + first, 0, (walk->count - first) * sizeof(*walk->registers));
        if (site->rule.kind == HP_RULE_ROOT) {
            walk->end = HP_UNWIND_COMPLETE;
            return;
        }
    }
}

const struct hp_runtime_reader hp_go_reader = {recognise, free, attach, free, .walk = follow_chain};
