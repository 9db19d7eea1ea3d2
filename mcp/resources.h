// Resources: answers that have a URI, served as text.
#ifndef HP_MCP_RESOURCES_H
#define HP_MCP_RESOURCES_H

#include "mcp/message.h"

void hp_mcp_list_resources(struct hp_mcp_request *request);
void hp_mcp_list_resource_templates(struct hp_mcp_request *request);
void hp_mcp_read_resource(struct hp_mcp_request *request);

#endif
