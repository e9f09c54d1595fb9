#include "driver/cli/commands.h"

namespace eplc::driver {

std::vector<Topic> all_commands() {
  return {
      {"Queries",
       {
           init_command(),
           check_command(),
           run_command(),
           bench_command(),
       }},
      {"Devices",
       {
           plan_command(),
           compile_command(),
           diff_command(),
           calibrate_command(),
       }},
      {"Running systems",
       {
           authority_command(),
           agent_command(),
           deploy_command(),
           add_command(),
           remove_command(),
           move_command(),
           status_command(),
           set_command(),
           decode_command(),
       }},
      {"Stored streams",
       {
           pack_command(),
           unpack_command(),
           history_command(),
       }},
      {"Shared streams",
       {
           streams_command(),
           publish_command(),
           withdraw_command(),
           share_command(),
           unshare_command(),
       }},
      {"Shell", {completion_command()}},
  };
}

}  // namespace eplc::driver
