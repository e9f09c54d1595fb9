// Any text as a lock file. What is accepted must be written so that it reads the same, and be kept or refused.
#include "placement/lock/lock.h"
#include "tests/fuzz/planning.h"

namespace eplc::fuzz {
namespace {

std::optional<placement::Lock> lock_of(std::string_view text) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  return placement::read_lock(sources.add("lock.json", std::string(text)), sources, diagnostics);
}

}  // namespace

void test(std::string_view input) {
  const std::optional<placement::Lock> lock = lock_of(input);
  if (!lock) return;
  require(to_json(lock_of(to_json(*lock)).value()) == to_json(*lock));
  plan(placement::test::watch_and_cloud(), &*lock);
}

}  // namespace eplc::fuzz
