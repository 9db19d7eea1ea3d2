#include "mcp/http/headers.h"

#include "base/json.h"
#include "base/text.h"
#include "mcp/revision.h"

// Decodes in place. Returns false unless it is padded base64 of text.
static bool decode_base64(char *text)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t digits = strspn(text, alphabet), padding = strspn(text + digits, "="), size = 0;
    if (text[digits + padding] || padding > 2 || (digits + padding) % 4)
        return false;
    for (unsigned i = 0, bits = 0, count = 0; i < digits; i++) {
        bits = bits << 6 | (strchr(alphabet, text[i]) - alphabet);
        count += 6;
        if (count >= 8)
            text[size++] = bits >> (count -= 8);
    }
    text[size] = '\0';
    return strlen(text) == size;
}

static bool says(const char *header, const char *expected)
{
    static const char opening[] = "=?base64?", closing[] = "?=";
    if (!header)
        return false;
    HP_AUTO_FREE char *copy = hp_strdup(header);
    char *value = hp_trim(copy);
    if (!hp_starts_with(value, opening) || !hp_ends_with(value + strlen(opening), closing))
        return hp_equal(value, expected);
    value += strlen(opening);
    value[strlen(value) - strlen(closing)] = '\0';
    return decode_base64(value) && hp_equal(value, expected);
}

static const char *name_in(const struct hp_mcp_request *request)
{
    if (hp_equal(request->method, "resources/read"))
        return hp_json_string(request->params, "uri");
    bool named =
        hp_equal(request->method, "tools/call") || hp_equal(request->method, "prompts/get");
    return named ? hp_json_string(request->params, "name") : NULL;
}

void hp_mcp_check_headers(struct hp_mcp_request *request, struct hp_mcp_headers headers)
{
    const char *version =
        hp_json_string(hp_json_get(request->params, "_meta"), HP_MCP_META("protocolVersion"));
    const char *name = name_in(request), *wrong = NULL;
    enum hp_mcp_revision known;
    if (request->fault == HP_MCP_PARSE_ERROR || request->fault == HP_MCP_INVALID_REQUEST)
        return;
    if (version && !says(headers.version, version))
        wrong = "MCP-Protocol-Version";
    else if (headers.version && !hp_mcp_revision_find(headers.version, &known))
        hp_mcp_fail_version(request, headers.version);
    else if (request->fault || !request->id || !hp_mcp_is_modern(request->peer.revision))
        return;
    else if (!says(headers.method, request->method))
        wrong = "Mcp-Method";
    else if (name && !says(headers.name, name))
        wrong = "Mcp-Name";
    if (wrong)
        hp_mcp_fail(request, HP_MCP_HEADER_MISMATCH,
                    "the header %s is missing, or differs from the message", wrong);
}
