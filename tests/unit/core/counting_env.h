#pragma once

#include <cstdlib>
#include <vector>

#include "runtime/core/archive.h"

namespace eplc::core {

/// An `Env` on the heap, which knows how many bytes are still taken.
struct CountingEnv : Env {
  CountingEnv() { allocator = {take, give_back, this}; }
  CountingEnv(const CountingEnv&) = delete;
  CountingEnv& operator=(const CountingEnv&) = delete;

  std::size_t taken = 0;

 private:
  static void* take(void* user, std::size_t size) {
    static_cast<CountingEnv*>(user)->taken += size;
    return std::malloc(size);
  }
  static void give_back(void* user, void* memory, std::size_t size) {
    static_cast<CountingEnv*>(user)->taken -= size;
    std::free(memory);
  }
};

/// Saves `from` and loads it into `to`, which may have other capacities.
template <class From, class To>
eplc_status transplant(Env& env, From& from, To& to) {
  std::vector<std::uint8_t> bytes(1 << 20);
  Archive saving = Archive::saving(env, bytes.data(), bytes.size());
  saving(from);
  Archive loading = Archive::loading(env, bytes.data(), saving.position());
  loading(to);
  return loading.status();
}

}  // namespace eplc::core
