// Prompts: the two workflows, spelled out for a model.
#ifndef HP_MCP_PROMPTS_H
#define HP_MCP_PROMPTS_H

#include "mcp/message.h"

void hp_mcp_list_prompts(struct hp_mcp_request *request);
void hp_mcp_get_prompt(struct hp_mcp_request *request);

#endif
