#include "runtime/host/control/setter.h"

#include <algorithm>

#include "runtime/host/control/set_requests.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

using core::control::Order;
using core::control::Standing;

/// An order for firmware or an app is one reply of theirs, less the byte that says `advice`.
constexpr std::size_t kLongestNarrowOrder = core::delivery::kLongestHead - 1;
constexpr std::size_t kMostOrdersAhead = 1000;
constexpr std::size_t kLongestDeviceName = 255;

core::View<core::VariableInfo> variables_in(const std::optional<ControlLines::Access>& lines) {
  return lines ? core::View<core::VariableInfo>{lines->calls.variables, lines->calls.variable_count}
               : core::View<core::VariableInfo>{};
}

std::vector<Standing> standing_in(const std::optional<ControlLines::Access>& lines) {
  std::vector<Standing> all;
  for (std::uint32_t n = 0; lines && n < lines->calls.count(lines->fragment); ++n)
    all.push_back(lines->calls.standing(lines->fragment, n));
  return all;
}

/// A request that has been checked against the variable and against the orders that stand. It throws `Error`.
class CheckedOrder {
 public:
  CheckedOrder(const std::string& body, ControlLines& lines, const std::string& own_name) {
    Decoder in(bytes_of(body));
    request_ = SetRequest::read(in);
    if (!in.at_end() || request_.id == 0 || request_.id >> 48 != 0) throw Error("the request is malformed");
    const std::optional<ControlLines::Access> access = lines.access();
    find_variable(variables_in(access));
    value_ = encode_value(request_.assignment, variable_->type, variable_->is_list);
    if (request_.device == own_name) request_.device.clear();
    if (!request_.device.empty()) check_device();
    const std::vector<Standing> standing = standing_in(access);
    for (const Standing& one : standing) request_.id = std::max(request_.id, one.order.id + 1);
    check_size();
    if (request_.at != core::control::kAtOnce) check_time(access->calls.clock(access->fragment), standing);
  }

  Order order() const {
    return {request_.id, variable_->key, request_.at, bytes_of(request_.device), bytes_of(value_)};
  }
  std::string describe() const {
    return quote(request_.assignment.name) + " to " + quote(request_.assignment.value) +
           (request_.device.empty() ? "" : " on " + request_.device) +
           (request_.at == core::control::kAtOnce ? "" : " at " + std::to_string(request_.at));
  }

 private:
  void find_variable(core::View<core::VariableInfo> variables) {
    const std::string& name = request_.assignment.name;
    variable_ = std::find_if(variables.begin(), variables.end(), [&](const auto& one) { return one.name == name; });
    if (variable_ == variables.end())
      throw Error("it can set no variable " + quote(name) + "; it has " + list_names(variables));
  }

  void check_device() const {
    const std::string node = request_.device.substr(0, request_.device.find('/'));
    const std::string_view classes = variable_->classes;
    if (node.size() + 1 < request_.device.size() && request_.device.size() <= kLongestDeviceName &&
        node.find(' ') == std::string::npos && classes.find(" " + node + " ") != std::string_view::npos)
      return;
    throw Error(quote(variable_->name) + " is read on node " + variable_->node + ", and " +
                (trim(classes).empty() ? "no single device on the way there can be named"
                                       : "a device on the way there is named as NODE/KEY, with a node of: " +
                                             std::string(trim(classes))));
  }

  /// The device's name is not passed on to the device itself.
  void check_size() const {
    Order passed = order();
    passed.device = {};
    const std::size_t size =
        core::control::write_message({core::control::Message::Kind::order, passed, {}}, nullptr, 0);
    if (variable_->is_narrow && (size > kLongestNarrowOrder || value_.size() > core::control::kNarrowValueBytes))
      throw Error("a value that goes to firmware or through an app has 28 bytes at most");
    if (stored_bytes() > variable_->longest_text) {
      throw Error("node " + std::string(variable_->node) + " has room for " + std::to_string(variable_->longest_text) +
                  " bytes of a string or list");
    }
  }

  /// Of a string or list: its length comes after the flag that it is there.
  std::uint64_t stored_bytes() const {
    if (value_.size() == 1 || (!variable_->is_list && !is_text(variable_->type))) return 0;
    Decoder in(bytes_of(value_));
    in.number();
    return in.number() / 2 * (variable_->is_list ? element_size(variable_->type) : 1);
  }

  void check_time(core::Time clock, const std::vector<Standing>& standing) const {
    if (request_.at <= clock)
      throw Error("its clock is at " + std::to_string(clock) + ", so " + std::to_string(request_.at) + " has passed");
    const auto competes = [&](const Standing& one) {
      const bool is_amended = one.order.at == request_.at && one.order.variable == variable_->key;
      return !one.is_due && one.order.at != core::control::kAtOnce && !is_amended &&
             (one.order.device.size == 0 || request_.device.empty() || text_in(one.order.device) == request_.device);
    };
    const std::size_t most = variable_->is_narrow ? core::control::kMostAhead : kMostOrdersAhead;
    if (static_cast<std::size_t>(std::count_if(standing.begin(), standing.end(), competes)) >= most)
      throw Error(std::to_string(most) + " changes wait for their time already, and there is room for no more");
  }

  SetRequest request_;
  const core::VariableInfo* variable_ = nullptr;
  Bytes value_;
};

template <class... Fields>
std::string answer_of(const Fields&... fields) {
  const Bytes bytes = encoded(fields...);
  return {bytes.begin(), bytes.end()};
}

std::string list_variables(ControlLines& lines, const std::string& name) {
  Bytes bytes;
  Encoder out(bytes);
  out(name);
  for (const core::VariableInfo& one : variables_in(lines.access()))
    Settable{one.name, one.node, one.devices, one.hops}.write(out);
  return {bytes.begin(), bytes.end()};
}

std::string count_receipts(ControlLines& lines, std::uint64_t id) {
  for (const Standing& one : standing_in(lines.access())) {
    if (one.order.id == id) return answer_of(one.tally.devices, one.tally.first, one.tally.last);
  }
  return "";
}

}  // namespace

void serve_set_requests(ControlPort& port, ControlLines& lines, const std::string& name) {
  port.handle(kVariablesRequest,
              [&lines, name](const ControlRequest& request) { request.answer(list_variables(lines, name)); });
  port.handle(kCheckSetRequest, [&lines, name](const ControlRequest& request) {
    request.answer(CheckedOrder(request.body(), lines, name).describe());
  });
  port.handle(kSetRequest, [&lines, name](const ControlRequest& request) {
    const CheckedOrder checked(request.body(), lines, name);
    lines.order(checked.order());
    say("note", request.who() + " sets " + checked.describe());
    request.answer(answer_of(checked.order().id));
  });
  port.handle(kReceiptsRequest, [&lines](const ControlRequest& request) {
    request.answer(count_receipts(lines, Decoder(bytes_of(request.body())).number()));
  });
}

}  // namespace eplc::host
