#pragma once

#include <cstddef>
#include <string>
#include <vector>

// The cores that a procedure may use: how fast each is, and what it draws.
namespace eplc::host::parallel {

/// One frequency of a cluster.
struct Level {
  unsigned khz = 0;
  /// Of one core; the machine's fastest, at its highest frequency, has 1.
  double capacity = 1;
  /// Of one busy core. It is modelled, and leaves out leakage.
  double watts = 1;
};

/// Cores of one kind.
struct Cluster {
  std::vector<unsigned> cpus;
  /// Slowest first; never empty.
  std::vector<Level> levels;
};

struct Machine {
  /// Fastest first; never empty.
  std::vector<Cluster> clusters;
  /// The smallest level 1 data cache of any core.
  std::size_t l1_bytes = 32 << 10;

  std::size_t cores() const;
};

/// Those of `cpus` as the sysfs tree at `sysfs` describes them. What it does not say is taken to be alike on all.
Machine read_machine(const std::string& sysfs, const std::vector<unsigned>& cpus);

/// The cores that this process may run on.
const Machine& this_machine();

/// Two Cortex-A72 and four Cortex-A53, by Linux's device tree.
Machine rk3399();

/// `/sys/devices/system/cpu/cpu3/`.
std::string cpu_folder(const std::string& sysfs, unsigned cpu);

/// The contents of a small file; empty if it cannot be read.
std::string read_attribute(const std::string& path);

}  // namespace eplc::host::parallel
