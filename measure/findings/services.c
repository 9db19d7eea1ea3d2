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

static int kind_of(const struct hp_profile *profile, uint32_t index)
{
    const struct hp_function *function = &profile->functions.items[index];
    enum hp_module_kind module = profile->modules.items[function->module].kind;
    const char *name = function->name;
    // A program's own `read` is not the system's.
    bool is_own =
        module == HP_MODULE_JIT || (hp_profile_is_own_code(profile, index) && function->line);
    if (hp_starts_with(name, "operator new") || hp_starts_with(name, "operator delete"))
        return HP_FINDING_ALLOCATION;
    char word[40];
    if (snprintf(word, sizeof(word), " %s ", without(without(name, "__GI_"), "__libc_")) >=
        (int)sizeof(word))
        return NONE;
    for (size_t i = 0; i < HP_COUNT(services); i++)
        if (services[i].in_kernel == (module == HP_MODULE_KERNEL) && !is_own &&
            strstr(services[i].names, word))
            return services[i].kind;
    return NONE;
}

struct hp_service *hp_services_by_stack(const struct hp_profile *profile)
{
    HP_AUTO_FREE uint8_t *kinds = hp_alloc(profile->functions.count, sizeof(*kinds));
    for (uint32_t i = 0; i < profile->functions.count; i++)
        kinds[i] = kind_of(profile, i);
    struct hp_service *found = hp_alloc(profile->stacks.count, sizeof(*found));
    for (uint32_t stack = HP_STACK_ROOTS; stack < profile->stacks.count; stack++) {
        const struct hp_stack_node *node = &profile->stacks.items[stack];
        const struct hp_location *location = &profile->locations.items[node->location];
        struct hp_service *service = &found[stack];
        *service = found[node->parent];
        // Only the outermost frame is a real call; an inlined `operator new` is a placement.
        uint32_t frame = location->first_frame + location->frame_count - 1;
        int kind = kinds[profile->frames.items[frame].function];
        // A read into fresh memory may be slow for its faults.
        if (kind != NONE && (!service->stack || (service->kind == HP_FINDING_SMALL_IO &&
                                                 kind == HP_FINDING_PAGE_FAULTS)))
            *service = (struct hp_service){stack, frame, kind};
    }
    return found;
}
