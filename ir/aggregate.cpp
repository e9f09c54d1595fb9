#include "ir/aggregate.h"

#include <algorithm>

namespace eplc::ir {
namespace {

using Fn = AggregateFunction;
using Family = AggregateFamily;

// clang-format off
constexpr AggregateInfo kAggregates[] = {
    {Fn::count, "count", Family::count, true},
    {Fn::sum, "sum", Family::sum, true},
    {Fn::avg, "avg", Family::statistic, true,
     {"sums", "Average", 1, "sum.double", {"sum_result.double", "divide.double", "convert.double"}}},
    {Fn::stddev, "stddev", Family::statistic, true,
     {"sums", "StandardDeviation", 3, "deviation.double", {"deviation_result.double"}}},
    {Fn::avedev, "avedev", Family::statistic, false,
     {"order", "MeanDeviation", 0, "rank.double", {"divide.double", "convert.double"}}},
    {Fn::median, "median", Family::statistic, false,
     {"order", "Median", 0, "rank.double", {"add.double", "multiply.double"}}},
    {Fn::min, "min", Family::extreme, true},
    {Fn::max, "max", Family::extreme, true},
    {Fn::first, "first", Family::position},
    {Fn::last, "last", Family::position},
    {Fn::min_by, "min_by", Family::extreme_by},
    {Fn::max_by, "max_by", Family::extreme_by},
    {Fn::collect, "collect", Family::collect},
    {Fn::only, "only", Family::position},
    {Fn::host, "host", Family::host},
    {Fn::approx_distinct, "approx_distinct", Family::sketch, true},
    {Fn::approx_quantile, "approx_quantile", Family::sketch},
    {Fn::approx_frequency, "approx_frequency", Family::sketch},
    {Fn::first_to_leave, "first_to_leave", Family::first_to_leave},
};
// clang-format on

constexpr bool is_in_place(const AggregateInfo& row) { return &row - kAggregates == static_cast<int>(row.function); }

static_assert(std::ranges::all_of(kAggregates, is_in_place) && std::end(kAggregates)[-1].function == Fn::first_to_leave,
              "each function has a row, in the order of the enumerators");

}  // namespace

std::span<const AggregateInfo> all_aggregates() { return kAggregates; }

const AggregateInfo& info(AggregateFunction function) { return kAggregates[static_cast<std::size_t>(function)]; }

}  // namespace eplc::ir
