// Any text as the profile of a device. What is accepted must give a plan, or a reason why there is none.
#include "tests/fuzz/planning.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace placement::test;
  if (!may_name_a_path(input)) plan(replaced(watch_and_cloud(), "nrf52840", write_file("profile.json", input)));
}
