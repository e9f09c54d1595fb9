#pragma once

#include <vector>

#include "driver/cli/command.h"

// Each command is declared beside the code that runs it.
namespace eplc::driver {

Command init_command();
Command check_command();
Command run_command();
Command bench_command();

Command plan_command();
Command compile_command();
Command diff_command();
Command calibrate_command();

Command authority_command();
Command agent_command();
Command deploy_command();
Command add_command();
Command remove_command();
Command move_command();
Command status_command();
Command set_command();
Command decode_command();

Command pack_command();
Command unpack_command();
Command history_command();

Command streams_command();
Command publish_command();
Command withdraw_command();
Command share_command();
Command unshare_command();

Command completion_command();

/// Commands that `--help` lists under one heading.
struct Topic {
  std::string heading;
  std::vector<Command> commands;
};

std::vector<Topic> all_commands();

}  // namespace eplc::driver
