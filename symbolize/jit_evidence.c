#include "symbolize/jit_evidence.h"

#include "base/files.h"
#include "base/text.h"

// An embedded runtime generates code where its host does not, so Python comes last.
static enum hp_runtime runtime_of(const struct hp_modules *modules,
                                  const struct hp_process *process)
{
    static const struct {
        const char *prefix;
        enum hp_runtime runtime;
    } files[] = {{"libjvm.", HP_RUNTIME_JAVA},     {"libcoreclr.", HP_RUNTIME_DOTNET},
                 {"libnode.", HP_RUNTIME_NODE},    {"node", HP_RUNTIME_NODE},
                 {"libpython", HP_RUNTIME_PYTHON}, {"python", HP_RUNTIME_PYTHON}};
    for (size_t i = 0; i < HP_COUNT(files); i++)
        HP_EACH (mapping, process->mappings)
            if (mapping->module &&
                hp_starts_with(hp_module_in_profile(modules, mapping->module)->name,
                               files[i].prefix))
                return files[i].runtime;
    return HP_RUNTIME_NATIVE;
}

static uint32_t traits_in(const char *text, size_t size)
{
    static const struct {
        const char *setting;
        uint32_t trait;
    } settings[] = {{"--perf-basic-prof", HP_TRAIT_MAP_ASKED_FOR},
                    {"--perf_basic_prof", HP_TRAIT_MAP_ASKED_FOR},
                    {"+DumpPerfMapAtExit", HP_TRAIT_MAP_ASKED_FOR},
                    {"_PerfMapEnabled=1", HP_TRAIT_MAP_ASKED_FOR},
                    {"+PreserveFramePointer", HP_TRAIT_UNWINDABLE}};
    uint32_t traits = 0;
    for (size_t i = 0; text && i < HP_COUNT(settings); i++)
        traits |= memmem(text, size, settings[i].setting, strlen(settings[i].setting))
                      ? settings[i].trait
                      : 0;
    return traits;
}

void hp_jit_gather_evidence(struct hp_modules *modules, const struct hp_process *process)
{
    struct hp_module_evidence *evidence = &hp_module_in_profile(modules, process->jit)->evidence;
    evidence->runtime = runtime_of(modules, process);
    static const char *const sources[] = {"cmdline",
                                          "environ"}; // each runtime takes flags from both
    for (size_t i = 0; evidence->runtime && !modules->origin && i < HP_COUNT(sources); i++) {
        size_t size = 0;
        HP_AUTO_FREE char *text = hp_read_file(&size, "/proc/%u/%s", process->pid, sources[i]);
        evidence->traits |= traits_in(text, size);
    }
}
