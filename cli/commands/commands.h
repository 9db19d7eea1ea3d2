// Every command, by the file that declares it.
#ifndef HP_CLI_COMMANDS_COMMANDS_H
#define HP_CLI_COMMANDS_COMMANDS_H

#include "cli/command.h"
#include "sampler/target.h"

extern const struct hp_command hp_record_command, hp_import_command, hp_report_command,
    hp_annotate_command; // profile.c
extern const struct hp_command hp_collect_command, hp_query_command,
    hp_explain_command;                                               // topdown.c
extern const struct hp_command hp_list_command, hp_delete_command;    // runs.c
extern const struct hp_command hp_doctor_command, hp_version_command; // machine.c
extern const struct hp_command hp_threads_command, hp_compare_command, hp_bench_command,
    hp_agent_command, hp_install_service_command, hp_serve_command, hp_generate_command,
    hp_export_command, hp_setup_command, hp_install_server_command;

// What a program leaves running is followed if a time limit or Ctrl-C can end that.
void hp_choose_following(struct hp_target_options *target, bool once);

#endif
