// Any text as a system file, with all its quantities. What is accepted must give a plan, or a reason why there is none.
#include "tests/fuzz/planning.h"

void eplc::fuzz::test(std::string_view input) {
  if (!may_name_a_path(input)) plan(std::string(input));
}
