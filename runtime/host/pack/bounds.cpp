#include "runtime/host/pack/bounds.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "runtime/host/error.h"
#include "runtime/host/pack/table_buffer.h"
#include "runtime/host/text/words.h"

namespace eplc::host::pack {
namespace {

bool is_number(const Column& column) { return is_integer(column.type) || is_floating(column.type); }

/// `jobId` and `job_id` give `Id` and `id`.
std::string_view last_word(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::size_t start = name.size();
  while (start > 0 && is_letter(name[start - 1]) &&
         (start == name.size() || is_lower(name[start]) || !is_lower(name[start - 1])))
    --start;
  return name.substr(start);
}

bool is_time_name(std::string_view name) { return is_one_of(last_word(name), {"ts", "time", "timestamp"}); }
bool is_key_name(std::string_view name) { return is_one_of(last_word(name), {"id", "key", "idx", "index", "seq"}); }

std::vector<double> numbers_of(const Column& column, const eplc_column& values, std::uint32_t rows) {
  std::vector<double> numbers;
  with_number_type(column.type, [&](auto zero) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (const auto [value, present] = field_at<decltype(zero)>(values, row); present) numbers.push_back(value);
    }
  });
  return numbers;
}

/// Noise gathers around its mean, as a sensor's at rest does: over a quarter of it lies within 0.37 deviations.
bool looks_like_noise(const std::vector<double>& numbers) {
  const auto count = static_cast<double>(numbers.size());
  const double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0) / count;
  double variance = 0;
  for (const double number : numbers) variance += (number - mean) * (number - mean) / count;
  const auto is_central = [&](double number) { return std::abs(number - mean) < 0.37 * std::sqrt(variance); };
  return static_cast<double>(std::count_if(numbers.begin(), numbers.end(), is_central)) > count / 4;
}

/// A label is one of few values, or comes back from afar without regard to its neighbours.
bool looks_like_labels(const std::vector<double>& numbers) {
  constexpr std::size_t kFewestRows = 256;
  constexpr std::size_t kFewValues = 16;
  if (numbers.size() < kFewestRows) return false;
  const std::size_t distinct = std::set(numbers.begin(), numbers.end()).size();
  double near = 0;
  double far = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    near += std::abs(numbers[i] - numbers[i - 1]);
    far += std::abs(numbers[i] - numbers[(i + (numbers.size() / 2)) % numbers.size()]);
  }
  return distinct <= kFewValues || (4 * distinct < numbers.size() && near > 0.75 * far && !looks_like_noise(numbers));
}

bool looks_like_key(const Columns& columns, std::size_t position, const Table& rows) {
  const Column& column = columns[position];
  if (is_key_name(column.name)) return true;
  if (!is_integer(column.type)) return false;
  const auto measures = [](const Column& other) { return is_floating(other.type) && !is_time_name(other.name); };
  return std::any_of(columns.begin(), columns.end(), measures) ||
         looks_like_labels(numbers_of(column, rows.columns[position], rows.rows));
}

Column& column_named(Columns& columns, const std::string& name, const char* option) {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const Column& each) { return each.name == name; });
  if (found != columns.end()) return *found;
  throw UsageError(std::string(option) + ": " + quote(name) + " is not among the columns " + list_names(columns));
}

core::codec::Grid grid_of(const Bound& bound, const Column& column) {
  using core::codec::Grid;
  const bool integers = is_integer(column.type);
  if (bound.amount == 0 || (integers && !bound.is_share && bound.amount < 1)) return {};
  return bound.is_share ? Grid::within_share(bound.amount) : Grid::within(bound.amount, integers);
}

}  // namespace

Bound parse_bound(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  Bound bound{std::string(equals != std::string_view::npos ? trim(text.substr(0, equals)) : "")};
  const std::string_view amount = trim(text.substr(equals + 1));
  const auto [end, error] = std::from_chars(amount.begin(), amount.end(), bound.amount);
  const std::string_view rest = trim(between(end, amount.end()));
  bound.is_share = rest == "%";
  if (error != std::errc{} || (!bound.is_share && !rest.empty()) || equals == 0) {
    throw UsageError(quote(text) + " is not a bound such as 0.5, 1% or COLUMN=0.5");
  }
  const bool is_usable = bound.amount >= 1e-30 && bound.amount < (bound.is_share ? 100 : 1e30);
  if (!is_usable && bound.amount != 0) throw UsageError(quote(text) + " is not from 1e-30 to 1e30, or below 100%");
  bound.amount /= bound.is_share ? 100 : 1;
  return bound;
}

std::vector<std::string> apply_bounds(Columns& columns, const std::vector<Bound>& bounds,
                                      const std::vector<std::string>& keys, const Table& first_rows) {
  std::set<const Column*> settled;
  for (const std::string& key : keys) settled.insert(&column_named(columns, key, "--key"));
  const Bound* general = nullptr;
  for (const Bound& bound : bounds) {
    if (bound.column.empty()) {
      general = &bound;
      continue;
    }
    Column& column = column_named(columns, bound.column, "--max-error");
    if (!is_number(column)) throw UsageError("--max-error: " + quote(column.name) + " is not a number");
    column.grid = grid_of(bound, column);
    settled.insert(&column);
  }
  std::vector<std::string> spared;
  for (std::size_t i = 0; general != nullptr && i < columns.size(); ++i) {
    Column& column = columns[i];
    if (settled.count(&column) != 0 || !is_number(column) || is_time_name(column.name)) continue;
    const core::codec::Grid grid = grid_of(*general, column);
    if (grid.is_lossy() && looks_like_key(columns, i, first_rows)) {
      spared.push_back(column.name);
    } else {
      column.grid = grid;
    }
  }
  return spared;
}

}  // namespace eplc::host::pack
