#pragma once

#include "placement/system/system_file.h"
#include "tests/fuzz/target.h"
#include "tests/unit/placement/planned.h"

namespace eplc::fuzz {

/// A name in such a file may be a path, which must not lead to the files of this machine.
inline bool may_name_a_path(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return has("\"/") || has("..") || has("\\u002") || has("\\/");
}

/// A system that is accepted must give a plan for the queries of the seeds, or a reason why there is none.
inline void plan(const std::string& system, const placement::Lock* lock = nullptr) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  if (!placement::read_system(sources.add("s.json", system), sources, diagnostics))
    return require(diagnostics.has_errors());
  const placement::test::Planned planned(R"(
    create schema S(id int, zone string, v double);
    @name('mean') select zone, avg(v) as mean from S(v > 0)#time_batch(1 min) group by zone;)",
                                         system, true, lock);
  require(planned.study || !planned.errors.empty());
  if (planned.study) planned.failure();
}

}  // namespace eplc::fuzz
