#pragma once

#include <optional>
#include <string>
#include <vector>

#include "placement/report/terminal.h"
#include "placement/study.h"

namespace eplc::placement {

/// What a plan sheds, beside what its nodes would if each decided alone. Empty if it has no drops.
struct ShedReport {
  /// One for each source stream of each drop.
  struct Drop {
    std::string stream;
    std::string node;
    /// Of what would come to it if nothing were shed.
    double keep = 1;
    double local_keep = 1;
    std::uint32_t number = 0;
    ir::NodeId op{};
    bool by_value = false;
    std::vector<std::string> outputs;
  };
  struct Output {
    std::string name;
    double loss = 0;
    double local_loss = 0;
  };
  /// The share that is used of a processor or a link.
  struct Resource {
    std::string name;
    double demand = 0;
    double load = 0;
  };

  std::vector<Drop> drops;
  std::vector<Output> outputs;
  std::vector<Resource> resources;
  /// The shares of all rows that may be shed.
  double loss = 0;
  double local_loss = 0;
};

/// Without `compares`, the local figures are left alone.
ShedReport shed_report_of(const Study& study, const Candidate& candidate, bool compares);

std::vector<Section> shedding_sections(const ShedReport& report);

/// Of curves that have no effect, and of drops that cannot follow the load.
std::vector<std::string> shedding_notes(const Candidate& chosen);

/// `9%`, with more digits only where that would say nothing or all.
std::string show_share(double share);

}  // namespace eplc::placement
