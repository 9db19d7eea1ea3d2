// Advice follows from the evidence for the module, and names nothing that is in use.
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(code_advice);

static const char *advice(const char *about, enum hp_module_kind kind, enum hp_name_gap gap,
                          enum hp_runtime runtime, uint32_t traits)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "?|leaf", 100);
    struct hp_module *module = run->profile->modules.items;
    module->size = 1;
    module->kind = kind;
    module->gap = gap;
    module->evidence = (struct hp_module_evidence){runtime, .traits = traits};
    run->profile->functions.items[0].unnamed = true;
    return warning_with(shell_json("hotprof report %s --json", fixture_store(run)), about);
}

Test(code_advice, for_files)
{
#define OF_FILE(about, runtime, traits)                                                            \
    advice(about, HP_MODULE_PROGRAM, HP_GAP_STRIPPED, runtime, traits)
    assert_contains(OF_FILE("truncated", HP_RUNTIME_NATIVE, 0), "-fasynchronous-unwind-tables");
    assert_lacks(OF_FILE("truncated", HP_RUNTIME_NATIVE, HP_TRAIT_UNWINDABLE), "Fix");
    assert_contains(OF_FILE("truncated", HP_RUNTIME_GO, 0), "launch the Go program itself");
    assert_contains(OF_FILE("unnamed", HP_RUNTIME_GO, 0), "-ldflags");
    assert_contains(OF_FILE("unnamed", HP_RUNTIME_RUST, 0), "Cargo");
    assert_lacks(OF_FILE("unnamed", HP_RUNTIME_NATIVE, HP_TRAIT_SYMBOLS), "it is stripped");
    assert_lacks(advice("unnamed", HP_MODULE_PROGRAM, HP_GAP_FILE_DENIED, 0, HP_TRAIT_READ_AS_ROOT),
                 "root");
    assert_contains(advice("unnamed", HP_MODULE_PROGRAM, HP_GAP_NO_DESCRIPTORS, 0, 0), "ulimit -n");
}

Test(code_advice, for_generated_code)
{
#define OF_JIT(about, runtime, traits)                                                             \
    advice(about, HP_MODULE_JIT, HP_GAP_NO_JIT_MAP, runtime, traits)
    assert_contains(OF_JIT("truncated", HP_RUNTIME_JAVA, 0), "PreserveFramePointer");
    assert_lacks(OF_JIT("truncated", HP_RUNTIME_JAVA, HP_TRAIT_UNWINDABLE), "PreserveFramePointer");
    assert_lacks(OF_JIT("truncated", HP_RUNTIME_PYTHON, 0), "java");
    assert_lacks(OF_JIT("unnamed", HP_RUNTIME_PYTHON, 0), "java");
    assert_contains(OF_JIT("unnamed", HP_RUNTIME_JAVA, 0), "DumpPerfMapAtExit");
    assert_lacks(OF_JIT("unnamed", HP_RUNTIME_JAVA, HP_TRAIT_MAP_ASKED_FOR), "DumpPerfMapAtExit");
    assert_lacks(OF_JIT("unnamed", HP_RUNTIME_NODE, HP_TRAIT_SYMBOLS), "--perf-basic-prof");
}
