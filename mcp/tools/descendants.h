// Cleaning up after a tool that launched programs.
#ifndef HP_MCP_TOOLS_DESCENDANTS_H
#define HP_MCP_TOOLS_DESCENDANTS_H

// Ends and reaps every descendant of this process: SIGTERM, and after a grace period SIGKILL.
void hp_end_descendants(void);

#endif
