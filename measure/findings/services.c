#include "measure/findings/services.h"

#include "base/text.h"

enum {
    NONE = HP_FINDING_KIND_COUNT
};

// Each name is between spaces, and without the prefixes below.
static const struct {
    enum hp_finding_kind kind;
    bool in_kernel;
    const char *names;
} services[] = {
    {HP_FINDING_ALLOCATION, false,
     " malloc calloc realloc reallocarray free cfree memalign posix_memalign aligned_alloc "
     "_int_malloc _int_free _int_realloc __rust_alloc __rust_alloc_zeroed __rust_dealloc "
     "__rust_realloc runtime.mallocgc "},
    {HP_FINDING_EXCEPTIONS, false,
     " __cxa_throw __cxa_rethrow __cxa_allocate_exception __cxa_begin_catch __cxa_end_catch "
     "_Unwind_RaiseException _Unwind_Resume _Unwind_Resume_or_Rethrow std::rethrow_exception "},
    {HP_FINDING_SMALL_IO, false,
     " read write pread pwrite pread64 pwrite64 send recv sendto recvfrom __read_nocancel "
     "__write_nocancel "},
    {HP_FINDING_SPIN, false, " sched_yield __sched_yield "},
    {HP_FINDING_PAGE_FAULTS, true,
     " asm_exc_page_fault exc_page_fault page_fault async_page_fault do_user_addr_fault "},
};

static const char *without(const char *name, const char *prefix)
{
    return name + (hp_starts_with(name, prefix) ? strlen(prefix) : 0);
}

static int kind_of(const struct hp_profile *profile, uint32_t index, const struct hp_map *shapes)
{
    const struct hp_function *function = &profile->functions.items[index];
    const char *name = function->name;
    if (hp_starts_with(name, "operator new") || hp_starts_with(name, "operator delete"))
        return HP_FINDING_ALLOCATION;
    name = without(without(name, "__GI_"), "__libc_");
    enum hp_module_kind module = profile->modules.items[function->module].kind;
    // A program's own `read` is not the system's.
    if (!hp_map_get(shapes, *name, strlen(name)) || module == HP_MODULE_JIT ||
        (hp_profile_is_own_code(profile, index) && function->line))
        return NONE;
    HP_AUTO_FREE char *word = hp_format(" %s ", name);
    for (size_t i = 0; i < HP_COUNT(services); i++)
        if (services[i].in_kernel == (module == HP_MODULE_KERNEL) &&
            strstr(services[i].names, word))
            return services[i].kind;
    return NONE;
}

// Only a location's outermost frame is a real call; an inlined `operator new` is a placement.
static uint8_t *kinds_by_location(const struct hp_profile *profile)
{
    HP_SCOPED(hp_map_deinit) struct hp_map shapes = {0}; // by first letter and length
    for (size_t i = 0; i < HP_COUNT(services); i++)
        for (const char *name = services[i].names + 1; *name; name += strcspn(name, " ") + 1)
            hp_map_put(&shapes, *name, strcspn(name, " "), true);
    HP_AUTO_FREE uint8_t *by_function = hp_alloc(profile->functions.count, 1);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        by_function[i] = kind_of(profile, i, &shapes);
    uint8_t *kinds = hp_alloc(profile->locations.count, 1);
    HP_EACH (location, profile->locations)
        kinds[location - profile->locations.items] =
            by_function[hp_outermost_frame(profile, location)->function];
    return kinds;
}

struct hp_services hp_services_of(const struct hp_profile *profile)
{
    struct hp_services found = {hp_alloc(profile->stacks.count, sizeof(*found.entries)),
                                kinds_by_location(profile)};
    const struct hp_stack_node *nodes = profile->stacks.items;
    for (uint32_t stack = HP_STACK_ROOTS; stack < profile->stacks.count; stack++) {
        uint32_t outer = found.entries[nodes[stack].parent];
        int kind = found.kinds[nodes[stack].location];
        // A read into fresh memory may be slow for its faults.
        bool enters =
            kind != NONE && (!outer || (kind == HP_FINDING_PAGE_FAULTS &&
                                        found.kinds[nodes[outer].location] == HP_FINDING_SMALL_IO));
        found.entries[stack] = enters ? stack : outer;
    }
    return found;
}

void hp_services_deinit(struct hp_services *found)
{
    free(found->entries);
    free(found->kinds);
}
