#include "runtime/host/net/log.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "runtime/host/net/loop.h"

namespace eplc::host {
namespace {

constexpr std::uint32_t kComplaintsAtOnce = 10;

std::string& log_name() {
  static std::string name = "eplc";
  return name;
}

}  // namespace

void set_log_name(std::string name) { log_name() = std::move(name); }

void say(const char* severity, std::string message) {
  std::replace_if(message.begin(), message.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  std::fprintf(stderr, "%s: %s: %s\n", log_name().c_str(), severity, message.c_str());
}

void Complaint::make(const std::string& message) {
  const core::Time now = steady_now();
  if (now < quiet_until_ && (message == last_ || said_ >= kComplaintsAtOnce)) return;
  said_ = std::min(said_ + 1, kComplaintsAtOnce);
  quiet_until_ = now + 60'000;
  last_ = message;
  standing_ = true;
  say("warning", message);
}

void Complaint::withdraw(const std::string& note) {
  if (!std::exchange(standing_, false)) return;
  last_.clear();
  say("note", note);
}

}  // namespace eplc::host
