#include "codegen/accumulator.h"

#include "codegen/expr.h"
#include "ir/diagnostics.h"

namespace eplc::codegen {
namespace {

class Chooser {
 public:
  Chooser(Program& program, const ir::AggregateCall& call, Removal removal, const ir::Capacity& capacity)
      : program_(program), call_(call), removal_(removal), room_(program.room(capacity.rows, 1)) {}

  Accumulator choose(ir::Type result) {
    chosen_.type = call_.merges ? merged(result) : plain(result);
    if (call_.distinct && ir::info(call_.function).family != ir::AggregateFamily::extreme) {
      chosen_.type = use("order", "Distinct<{}, {}, {}>", argument(0), chosen_.type, room_);
      chosen_.decides = false;
    }
    return chosen_;
  }

 private:
  template <class... Arguments>
  std::string use(std::string_view header, fmt::format_string<Arguments...> type, Arguments&&... arguments) {
    program_.include(fmt::format("aggregate/{}", header));
    return fmt::format(type, std::forward<Arguments>(arguments)...);
  }

  std::string argument(std::size_t n) const { return value_type(program_.graph[call_.arguments.at(n)].type); }
  bool fixed() const { return program_.graph.fixed.has_value(); }

  bool is(ir::AggregateFunction function) const { return call_.function == function; }

  std::string plain(ir::Type result) {
    using enum ir::AggregateFamily;
    const ir::AggregateInfo& info = ir::info(call_.function);
    switch (info.family) {
      case count:
        return use("sums", "Count");
      case sum:
        return ir::is_integer(result) ? use("sums", "IntegerSum<{}>", argument(0))
                                      : use("sums", "FloatingSum<{}, {}>", argument(0), fixed());
      case statistic:
        return use(info.statistic.header, "{}<{}>", info.statistic.runtime_class,
                   info.statistic.sums > 0 ? fmt::format("{}", fixed()) : room_);
      case extreme:
        return least_or_greatest(is(ir::AggregateFunction::max) ? 1 : -1);
      case extreme_by:
        return least_or_greatest_by(is(ir::AggregateFunction::max_by) ? 1 : -1);
      case position:
        return by_position();
      case collect:
        return use("sequence", "Collect<{}>", values());
      case first_to_leave:
        return use("partial", "FirstToLeave<{}>", argument(0));
      case host:
        return host_class(result);
      case sketch:
        if (is(ir::AggregateFunction::approx_distinct)) return distinct_sketch(call_.sketch);
        return is(ir::AggregateFunction::approx_quantile) ? quantile_sketch(call_.sketch)
                                                          : frequency_sketch(call_.sketch);
    }
    throw ir::Bug("unknown aggregate function");
  }

  std::string by_position() {
    if (is(ir::AggregateFunction::last))
      return use("sequence", "Last<{}, {}>", removal_ == Removal::none ? newest() : values(), call_.offset);
    const bool alone = is(ir::AggregateFunction::only);
    if (removal_ == Removal::none) return first_ever(alone);
    return alone ? use("order", "Only<{}, {}>", argument(0), room_)
                 : use("sequence", "First<{}, {}>", values(), call_.offset);
  }

  std::string merged(ir::Type result) {
    using enum ir::AggregateFunction;
    if (call_.function == count) return use("partial", "MergedCount");
    if (call_.function == min) return use("partial", "Beginning");
    if (call_.function == sum) return use("partial", "MergedSum<{}, {}>", value_type(result), fixed());
    return use("partial", "Merged{}<{}>", call_.function == avg ? "Average" : "Deviation", fixed());
  }

  std::string least_or_greatest(int sign) {
    if (removal_ == Removal::none) return use("order", "ExtremeEver<{}, {}>", argument(0), sign);
    return use("order", "{}<{}, {}, {}>", removal_ == Removal::in_turn ? "ExtremeSliding" : "Extreme", argument(0),
               sign, room_);
  }

  std::string least_or_greatest_by(int sign) {
    if (removal_ == Removal::none) return use("order", "ExtremeByEver<{}, {}, {}>", argument(0), argument(1), sign);
    return use("order", "ExtremeBy<{}, {}, {}, {}, {}>", argument(0), argument(1), sign, identity(), room_);
  }

  std::string first_ever(bool alone) {
    chosen_.decides = true;
    return use("sequence", "FirstEver<{}, {}, {}>", argument(0), call_.offset, alone);
  }

  std::string values() {
    if (removal_ != Removal::out_of_turn || call_.identity.empty())
      return fmt::format("InTurn<{}, {}>", argument(0), room_);
    return fmt::format("OutOfTurn<{}, {}, {}>", argument(0), identity(), room_);
  }

  std::string newest() const {
    constexpr std::uint32_t kFewValues = 8;
    const std::uint32_t kept = call_.offset + 1;
    return fmt::format("InTurn<{}, {}, {}>", argument(0),
                       kept <= kFewValues ? std::to_string(kept) : program_.room(kept), kept);
  }

  std::string identity() {
    chosen_.identity = declare_row(program_, "RowIdentity", call_.identity);
    return chosen_.identity->name;
  }

  std::string distinct_sketch(const ir::Sketch& sizes) {
    program_.include("sketch/distinct");
    if (removal_ == Removal::none) return fmt::format("DistinctCount<{}, {}, {}>", sizes.bits, sizes.listed, fixed());
    return fmt::format("SlidingDistinctCount<{}, {}, {}>", sizes.bits, sizes.listed, room_);
  }

  std::string quantile_sketch(const ir::Sketch& sizes) {
    program_.include("sketch/quantile");
    return fmt::format("Quantile<{}, {}, {}, {}, {}>", sizes.bits, sizes.width, sizes.billionths,
                       removal_ != Removal::none, room_);
  }

  std::string frequency_sketch(const ir::Sketch& sizes) {
    program_.include("sketch/frequency");
    const std::string counts =
        fmt::format("Frequencies<{}, {}, {}, {}, {}>", sizes.width, sizes.depth, sizes.seed, sizes.listed, fixed());
    return sizes.top == 0 ? counts : fmt::format("TopValues<{}, {}, {}, {}>", argument(0), counts, sizes.top, fixed());
  }

  std::string host_class(ir::Type result) {
    program_.include("host_call");
    const ir::HostFunction& function = program_.graph.host_functions[call_.host.value()];
    Lines arguments{(function.name.starts_with("::") ? "" : "::") + function.name, value_type(result)};
    for (const ir::HostValue& parameter : function.parameters) arguments.push_back(parameter.spelling);
    return fmt::format("HostAggregate<{}>", join(arguments));
  }

  Program& program_;
  const ir::AggregateCall& call_;
  Removal removal_;
  std::string room_;
  Accumulator chosen_;
};

}  // namespace

Accumulator choose_accumulator(Program& program, const ir::AggregateCall& call, ir::Type type, Removal removal,
                               const ir::Capacity& capacity) {
  return Chooser(program, call, removal, capacity).choose(type);
}

}  // namespace eplc::codegen
