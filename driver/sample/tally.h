#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>

#include "driver/sample/spans.h"
#include "ir/workload.h"
#include "runtime/host/event.h"

namespace eplc::driver {

/// Counts the rows that one operator delivers on a sample.
class Tally {
 public:
  /// Rows have no field, or the one that tells devices apart.
  Tally(host::Fields fields, TimeSpan span) : fields_(fields), span_(span) {}

  void add(const eplc_result& row);

  /// Indexed by `Outlook`, with rates multiplied by `scale`. `bytes` are those of all the rows.
  std::array<ir::Measured, 3> measured(double scale, const ir::RowBytes& bytes) const;
  std::size_t devices() const { return devices_.size(); }

 private:
  struct Counts {
    double inserts = 0;
    double removes = 0;
    double instants = 0;
  };

  host::Fields fields_;
  TimeSpan span_;
  double rows_ = 0;
  std::array<Counts, 4> quarters_;
  std::optional<core::Time> last_;
  std::set<std::string> devices_;
};

}  // namespace eplc::driver
