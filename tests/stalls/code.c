#include "tests/stalls/code.h"

#include "base/files.h"

struct hp_flow *assemble(const char *text)
{
    HP_AUTO_FREE char *source = hp_format(".intel_syntax noprefix\n%s\n", text);
    write_file("code.s", source);
    shell_ok("as code.s -o code.o && objcopy -O binary -j .text code.o code");
    size_t size;
    HP_AUTO_FREE char *code = hp_read_file(&size, "code");
    assert_ok(hp_ops_load());
    struct hp_flow *flow = hp_flow_create(code, size, CODE_START, NULL);
    cr_assert_not_null(flow, "%s", text);
    return flow;
}
