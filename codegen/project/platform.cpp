#include "codegen/project/platform.h"

#include <utility>

#include "ir/diagnostics.h"

namespace eplc::codegen {
namespace {

/// The board's Ethernet is unused; QEMU warns unless it has a network, so it gets one that leads nowhere.
Platform cortex_m(Words machine_flags, const std::string& board) {
  return {"arm-none-eabi-",
          "gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib",
          std::move(machine_flags),
          "libstdc++_nano.a",
          {"qemu-system-arm", "-M", board, "-display", "none", "-monitor", "none", "-nic", "user,restrict=on",
           "-semihosting-config", "enable=on,target=native", "-icount", "shift=7,align=off,sleep=off", "-kernel"},
          "qemu-system-arm"};
}

}  // namespace

std::optional<Platform> platform_of(placement::Processor processor) {
  using placement::Processor;
  switch (processor) {
    case Processor::cortex_m3:
      return cortex_m({"-mcpu=cortex-m3", "-mthumb"}, "mps2-an385");
    case Processor::cortex_m4:
      return cortex_m({"-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"}, "mps2-an386");
    case Processor::xtensa:
      return std::nullopt;
    case Processor::aarch64:
      return Platform{"aarch64-linux-gnu-",
                      "g++-aarch64-linux-gnu",
                      {},
                      "libstdc++.so",
                      {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"},
                      "qemu-user",
                      "arm64"};
    case Processor::x86_64:
      return Platform{"x86_64-linux-gnu-", "g++-x86-64-linux-gnu", {}, "libstdc++.so", {}, "", "amd64"};
  }
  throw ir::Bug("no such processor");
}

}  // namespace eplc::codegen
