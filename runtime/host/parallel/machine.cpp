#include "runtime/host/parallel/machine.h"

#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

namespace eplc::host::parallel {
namespace {

struct OperatingPoint {
  unsigned mhz;
  double volts;
};

/// Linux's model: a busy core draws `coefficient` microwatts for each MHz and volt squared.
Cluster rk3399_cluster(std::vector<unsigned> cpus, double work_per_mhz, double coefficient,
                       const std::vector<OperatingPoint>& points) {
  Cluster cluster{std::move(cpus), {}};
  for (const auto& [mhz, volts] : points) {
    cluster.levels.push_back(
        {mhz * 1000, work_per_mhz * mhz / (1024.0 * 1800), coefficient * mhz * volts * volts / 1e6});
  }
  return cluster;
}

std::vector<unsigned> read_numbers(const std::string& path) {
  const std::string text = read_attribute(path);
  std::vector<unsigned> numbers;
  char* end = nullptr;
  for (const char* at = text.c_str();; at = end) {
    const auto number = static_cast<unsigned>(std::strtoul(at, &end, 10));
    if (number == 0) return numbers;
    numbers.push_back(number);
  }
}

unsigned read_number(const std::string& path, unsigned otherwise) {
  const std::vector<unsigned> numbers = read_numbers(path);
  return numbers.empty() ? otherwise : numbers.front();
}

/// A driver that lists no frequencies takes any within its range. Without a driver there is one, called 0.
std::vector<unsigned> read_frequencies(const std::string& cpu) {
  constexpr unsigned kSteps = 4;
  std::vector<unsigned> khz = read_numbers(cpu + "cpufreq/scaling_available_frequencies");
  if (khz.empty()) {
    const unsigned most = read_number(cpu + "cpufreq/cpuinfo_max_freq", 0);
    const unsigned least = std::min(read_number(cpu + "cpufreq/cpuinfo_min_freq", most), most);
    for (unsigned step = 0; step <= kSteps; ++step) khz.push_back(most - ((most - least) / kSteps * step));
  }
  std::sort(khz.begin(), khz.end());
  khz.erase(std::unique(khz.begin(), khz.end()), khz.end());
  return khz;
}

/// Sysfs gives no voltages, so the RK3399's stand in: two thirds of the highest at the lowest frequency, and power at
/// the top that grows with capacity to the power of 1.9.
std::vector<Level> model_levels(const std::vector<unsigned>& frequencies, double capacity) {
  std::vector<Level> levels;
  const double span = frequencies.back() - frequencies.front();
  for (const unsigned khz : frequencies) {
    const double speed = span > 0 ? 1.0 * khz / frequencies.back() : 1;
    const double volts = span > 0 ? 1 - ((frequencies.back() - khz) / span / 3) : 1;
    levels.push_back({khz, capacity * speed, __builtin_pow(capacity, 1.9) * speed * volts * volts});
  }
  return levels;
}

Machine only(Machine machine, const std::vector<unsigned>& cpus) {
  for (Cluster& cluster : machine.clusters) {
    const auto is_barred = [&](unsigned cpu) { return std::count(cpus.begin(), cpus.end(), cpu) == 0; };
    cluster.cpus.erase(std::remove_if(cluster.cpus.begin(), cluster.cpus.end(), is_barred), cluster.cpus.end());
  }
  const auto is_empty = [](const Cluster& cluster) { return cluster.cpus.empty(); };
  machine.clusters.erase(std::remove_if(machine.clusters.begin(), machine.clusters.end(), is_empty),
                         machine.clusters.end());
  return machine;
}

std::vector<unsigned> allowed_cpus() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) return {0};
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

std::size_t Machine::cores() const {
  std::size_t count = 0;
  for (const Cluster& cluster : clusters) count += cluster.cpus.size();
  return count;
}

Machine rk3399() {
  return {{rk3399_cluster(
               {4, 5}, 1024, 436,
               {{408, .8}, {600, .8}, {816, .825}, {1008, .875}, {1200, .95}, {1416, 1.025}, {1608, 1.1}, {1800, 1.2}}),
           rk3399_cluster({0, 1, 2, 3}, 485, 100,
                          {{408, .8}, {600, .8}, {816, .85}, {1008, .925}, {1200, 1}, {1416, 1.125}})}};
}

Machine read_machine(const std::string& sysfs, const std::vector<unsigned>& cpus) {
  if (read_attribute(sysfs + "/firmware/devicetree/base/compatible").find("rockchip,rk3399") != std::string::npos) {
    if (Machine known = only(rk3399(), cpus); !known.clusters.empty()) return known;
  }
  std::map<unsigned, std::vector<unsigned>, std::greater<>> by_capacity;
  for (const unsigned cpu : cpus)
    by_capacity[read_number(cpu_folder(sysfs, cpu) + "cpu_capacity", 1024)].push_back(cpu);
  Machine machine{{}, SIZE_MAX};
  for (const auto& [capacity, alike] : by_capacity) {
    const std::string folder = cpu_folder(sysfs, alike.front());
    machine.clusters.push_back(
        {alike, model_levels(read_frequencies(folder), 1.0 * capacity / by_capacity.begin()->first)});
    machine.l1_bytes = std::min<std::size_t>(machine.l1_bytes, read_number(folder + "cache/index0/size", 32) << 10);
  }
  return machine;
}

const Machine& this_machine() {
  static const Machine machine = read_machine("/sys", allowed_cpus());
  return machine;
}

std::string cpu_folder(const std::string& sysfs, unsigned cpu) {
  return sysfs + "/devices/system/cpu/cpu" + std::to_string(cpu) + '/';
}

std::string read_attribute(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(4096, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

}  // namespace eplc::host::parallel
