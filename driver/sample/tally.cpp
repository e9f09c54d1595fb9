#include "driver/sample/tally.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace eplc::driver {
namespace {

/// What never happened in a sample does so less than three times in as long, with 95% confidence.
constexpr std::array kUnseenRows{0.5, 0.0, 3.0};
/// Another recording compresses a little better or worse.
constexpr std::array kBytesSpread{1.0, 0.8, 1.25};

std::string bytes_of(const core::FieldInfo& field, const void* row) {
  if (host::is_text(field.type)) {
    const auto text = host::load<eplc_text>(row, field.offset);
    return {text.data, text.size};
  }
  return {static_cast<const char*>(row) + field.offset, host::value_size(field.type)};
}

}  // namespace

void Tally::add(const eplc_result& row) {
  ++rows_;
  const double position = (static_cast<double>(row.time) - span_.begin) / (span_.end - span_.begin);
  if (position < 0 || position >= 1) return;
  Counts& counts = quarters_.at(static_cast<std::size_t>(position * static_cast<double>(quarters_.size())));
  ++(row.removed ? counts.removes : counts.inserts);
  if (std::exchange(last_, row.time) != row.time) ++counts.instants;
  if (fields_.size > 0) devices_.insert(bytes_of(fields_[0], &row));
}

std::array<ir::Measured, 3> Tally::measured(double scale, const ir::RowBytes& bytes) const {
  const double one_per_s = scale / span_.seconds();
  const auto rates = [&](double Counts::* kind) {
    std::array<double, 3> rate{0, INFINITY, 0};
    for (const Counts& quarter : quarters_) {
      const double by_itself = quarter.*kind * one_per_s * static_cast<double>(quarters_.size());
      rate = {rate[0] + (quarter.*kind * one_per_s), std::min(rate[1], by_itself), std::max(rate[2], by_itself)};
    }
    return rate;
  };
  std::array<ir::Measured, 3> all;
  for (std::size_t outlook = 0; outlook < all.size(); ++outlook) {
    const double unseen = kUnseenRows[outlook] * one_per_s;
    all[outlook] = {unseen, 0, unseen, one_per_s};
    if (!last_) continue;
    all[outlook] = {rates(&Counts::inserts)[outlook], rates(&Counts::removes)[outlook],
                    rates(&Counts::instants)[outlook], one_per_s, bytes};
    for (double& each : *all[outlook].row_bytes) each *= kBytesSpread[outlook] / rows_;
  }
  return all;
}

}  // namespace eplc::driver
