#include "driver/placed/saboteur.h"

#include <unistd.h>

#include <algorithm>

namespace eplc::driver {

void Saboteur::aim(std::uint64_t events) {
  longest_gap_ = 1 + (2 * events / (kills_ + 1));
  until_next_ = 1 + (dice_() % longest_gap_);
}

std::uint64_t Saboteur::slice() const {
  return kills_ == 0 ? UINT64_MAX : std::min(until_next_, 1 + (longest_gap_ / 8));
}

bool Saboteur::strikes() {
  if (kills_ == 0 || until_next_ > 0) return false;
  kill();
  until_next_ = 1 + (dice_() % longest_gap_);
  return true;
}

void Saboteur::use_up() {
  while (kills_ > 0) kill();
}

/// It waits about as long as a node takes to handle what was just sent.
void Saboteur::kill() {
  usleep(static_cast<useconds_t>(dice_() % 2000));
  if (!nodes_.empty()) nodes_[dice_() % nodes_.size()].crash();
  --kills_;
}

}  // namespace eplc::driver
