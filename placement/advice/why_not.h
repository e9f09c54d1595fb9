#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "placement/report/priced_plan.h"
#include "placement/study.h"

namespace eplc::placement {

struct Answer {
  std::string question;
  std::vector<std::string> sentences;
};

/// A question names an operator or a node that there is not.
struct BadQuestion : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Answers `OPERATOR@NODE` by planning again with the operator there. It is its number in the chosen plan, or as
/// `find_operators` takes it.
Answer why_not(Study& study, const PricedPlan& chosen, Objective objective, const std::string& question);

}  // namespace eplc::placement
