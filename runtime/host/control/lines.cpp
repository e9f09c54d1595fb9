#include "runtime/host/control/lines.h"

namespace eplc::host {
namespace {

using core::control::Message;

constexpr core::Time kReceiptPatienceMs = 100;
constexpr core::Time kFirstRepeatMs = 100;
constexpr core::Time kLongestRepeatMs = 30'000;

Bytes message_bytes(const Message& message) {
  Bytes bytes(core::control::write_message(message, nullptr, 0));
  core::control::write_message(message, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

ControlLines::ControlLines(Station& station, Machine& machine, Downlinks* downlinks)
    : station_(station), machine_(machine), downlinks_(downlinks) {
  listen_to_receivers();
  machine.on_change([this] {
    listen_to_receivers();
    ask_senders_again();
  });
  machine.on_start([this] { hand_over(); });
  if (downlinks == nullptr) return;
  downlinks->listen(core::control::kAdviceKind,
                    [this](std::uint32_t sender, ByteView bytes) { hear_sender(sender, bytes); });
  downlinks->on_hello = [this](std::uint32_t sender, const std::string& name) { greet(sender, name); };
}

void ControlLines::listen_to_receivers() {
  receivers_.clear();
  for (Uplink* uplink : machine_.uplinks()) {
    const auto number = static_cast<std::uint32_t>(receivers_.size());
    receivers_.emplace_back(number, kReceiptPatienceMs);
    uplink->introduces_itself = machine_.descriptor().control != nullptr;
    uplink->listen(core::control::kAdviceKind, [this, number](ByteView bytes) { hear_receiver(number, bytes); });
  }
}

std::optional<ControlLines::Access> ControlLines::access() {
  if (machine_.descriptor().control == nullptr) return std::nullopt;
  const core::ControlInfo& lines = *machine_.descriptor().control();
  if (machine_.fragment() == nullptr) return Access{early_.in_place_of(lines), &early_};
  return Access{lines, machine_.fragment()};
}

/// The senders are asked again, since their counts are not handed over.
void ControlLines::hand_over() {
  if (machine_.descriptor().control == nullptr || early_.orders.count() == 0) return;
  early_.hand_over(*machine_.descriptor().control(), machine_.fragment());
  ask_senders_again();
}

void ControlLines::ask_senders_again() {
  for (auto& [sender, end] : senders_) {
    end.ordering.greeted();
    owed_.insert(sender);
  }
}

void ControlLines::order(const core::control::Order& order) {
  if (!take(core::control::kOperator, bytes_of(message_bytes({Message::Kind::order, order, {}}))))
    throw Error("the node has no room for the order");
}

bool ControlLines::take(std::uint32_t from, ByteView message) {
  if (machine_.descriptor().control == nullptr || station_.ledger.is_stuck()) return false;
  station_.ledger.step(*this, from, message);
  return is_taken_;
}

void ControlLines::apply(Decoder& step) {
  const auto from = step.number<std::uint32_t>();
  const Message message = core::control::read_message(step.bytes());
  const Access lines = access().value();
  is_taken_ = lines.calls.hear(lines.fragment, from, message);
  if (message.kind != Message::Kind::order) return;
  for (const auto& [sender, end] : senders_) owed_.insert(sender);
}

void ControlLines::hear_receiver(std::uint32_t uplink, ByteView bytes) {
  const Message message = core::control::read_message(bytes);
  const bool may_say = message.kind == Message::Kind::order || message.kind == Message::Kind::echo;
  if (may_say && take(uplink, bytes)) return receivers_[uplink].heard(message);
  if (!station_.ledger.is_stuck())
    complaint_.make("refused a control message from a receiver: it is no order that fits");
}

void ControlLines::hear_sender(std::uint32_t sender, ByteView bytes) {
  const Message message = core::control::read_message(bytes);
  const auto end = senders_.find(sender);
  if (message.kind != Message::Kind::receipt || end == senders_.end())
    return complaint_.make("refused a control message from a sender: it is no receipt");
  if (!take(sender, bytes)) return;
  end->second.ordering.heard(message);
  owed_.insert(sender);
}

void ControlLines::greet(std::uint32_t sender, const std::string& name) {
  SenderEnd& end =
      senders_.try_emplace(sender, SenderEnd{core::control::Ordering(sender, bytes_of(name))}).first->second;
  end.ordering.greeted();
  end.offered = 0;
  owed_.insert(sender);
}

core::Time ControlLines::release(core::Time now, bool durable) {
  const std::optional<Access> lines = durable ? access() : std::nullopt;
  if (!lines) return core::kNever;
  core::Time deadline = core::kNever;
  for (std::uint32_t uplink = 0; uplink < receivers_.size(); ++uplink)
    deadline = core::earliest(deadline, confirm(*lines, uplink, now));
  for (auto sender = owed_.begin(); sender != owed_.end();) {
    const core::Time due = offer(*lines, *sender, now);
    deadline = core::earliest(deadline, due);
    sender = due == core::kNever ? owed_.erase(sender) : std::next(sender);
  }
  return deadline;
}

core::Time ControlLines::confirm(const Access& lines, std::uint32_t uplink, core::Time now) {
  core::control::Confirming& end = receivers_[uplink];
  const Message receipt = end.owed(lines.calls, lines.fragment);
  if (now < end.deadline(receipt)) return end.deadline(receipt);
  machine_.uplinks()[uplink]->tell(bytes_of(message_bytes(receipt)));
  end.sent(receipt, now);
  return now;
}

/// A sender that is away says hello when it is back.
core::Time ControlLines::offer(const Access& lines, std::uint32_t sender, core::Time now) {
  if (!downlinks_->is_connected(sender)) return core::kNever;
  SenderEnd& end = senders_.at(sender);
  if (const Message echo = end.ordering.take_echo(); echo.kind != Message::Kind::unknown)
    downlinks_->tell(sender, bytes_of(message_bytes(echo)));
  const Message order = end.ordering.next_order(lines.calls, lines.fragment);
  if (order.kind == Message::Kind::unknown) return core::kNever;
  if (std::exchange(end.offered, order.order.id) != order.order.id)
    end.repeat = Backoff(kFirstRepeatMs, kLongestRepeatMs);
  if (now < end.repeat.due()) return end.repeat.due();
  downlinks_->tell(sender, bytes_of(message_bytes(order)));
  end.repeat.fail(now);
  return end.repeat.due();
}

void ControlLines::measure(Metrics& metrics) const {
  if (machine_.descriptor().control == nullptr) return;
  const void* fragment = machine_.fragment();
  metrics.add("orders_standing", {},
              fragment != nullptr ? machine_.descriptor().control()->count(fragment) : early_.orders.count());
}

}  // namespace eplc::host
