#pragma once

#include <string>
#include <string_view>

#include "runtime/host/pack/pack.h"

namespace eplc::driver {

struct PackOptions {
  /// For either, `-` is the standard stream.
  std::string input;
  std::string output;
  host::pack::Options packing;
  /// An option that only `--goal speed` has.
  std::string speed_option;

  /// Each takes the text of an option, and throws `UsageError`.
  void set_goal(std::string_view text);
  void set_codec(std::string_view text);
  void set_sharing(std::string_view text);
  void set_scaling(std::string_view text);
};

struct UnpackOptions {
  std::string input;
  unsigned threads = 1;
};

void pack(const PackOptions& options);
void unpack(const UnpackOptions& options);

}  // namespace eplc::driver
