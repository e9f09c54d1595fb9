#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/host/error.h"
#include "runtime/host/parallel/pipeline.h"

namespace eplc::test {
namespace {

using namespace host::parallel;
namespace fs = std::filesystem;

/// A sysfs tree of two big cores, 2 and 3, and two little ones.
class FakeSysfs {
 public:
  FakeSysfs() {
    for (const unsigned cpu : {0, 1, 2, 3}) {
      const bool big = cpu >= 2;
      write(cpu, "cpu_capacity", big ? "1024\n" : "400\n");
      write(cpu, "cache/index0/size", big ? "64K\n" : "16K\n");
      write(cpu, "cpufreq/scaling_available_frequencies", big ? "2000000 1000000 500000 \n" : "500000 1200000 \n");
      write(cpu, "cpufreq/scaling_max_freq", big ? "2000000\n" : "1200000\n");
    }
  }
  FakeSysfs(const FakeSysfs&) = delete;
  ~FakeSysfs() { fs::remove_all(root); }

  std::string cap(unsigned cpu) const { return read_attribute(cpu_folder(root, cpu) + "cpufreq/scaling_max_freq"); }
  static void write(const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  const std::string root = fs::temp_directory_path() / ("eplc-sysfs-" + std::to_string(getpid()));

 private:
  void write(unsigned cpu, const std::string& name, const std::string& text) const {
    write(cpu_folder(root, cpu) + name, text);
  }
};

/// 100 microseconds in all.
constexpr Work kEvenWork{{10e-6, 20e-6, 30e-6, 35e-6, 5e-6}, 0, 2e-6};

double share_of_big_cores(const Schedule& schedule) {
  double share = 0;
  for (const Worker& worker : schedule.workers) share += worker.cpu >= 4 ? worker.share : 0;
  return share;
}

TEST_CASE("sysfs gives the clusters, their frequencies and the smallest cache") {
  const FakeSysfs sysfs;
  const Machine machine = read_machine(sysfs.root, {0, 2, 3});
  REQUIRE(machine.clusters.size() == 2);
  CHECK(machine.clusters[0].cpus == std::vector<unsigned>{2, 3});
  CHECK(machine.clusters[0].levels[1].khz == 1000000);
  CHECK(machine.clusters[0].levels[1].capacity == 0.5);
  CHECK(machine.clusters[1].levels.back().capacity == 400.0 / 1024);
  CHECK(machine.l1_bytes == 16 << 10);
  CHECK(read_machine(sysfs.root + "/absent", {0, 1}).cores() == 2);
  FakeSysfs::write(sysfs.root + "/firmware/devicetree/base/compatible",
                   std::string("pine64,rockpro64\0rockchip,rk3399", 32));
  CHECK(read_machine(sysfs.root, {1, 5}).clusters[0].levels.back().watts == doctest::Approx(436e-6 * 1800 * 1.2 * 1.2));
}

TEST_CASE("at full speed, stages are fused and work is divided by capacity") {
  const Schedule schedule = plan_schedule(rk3399(), kEvenWork, {6});
  const double little = 485.0 * 1416 / (1024 * 1800);
  CHECK(schedule.groups.size() == 1);
  CHECK(schedule.throughput == doctest::Approx((2 + 4 * little) / 100e-6));
  CHECK(share_of_big_cores(schedule) == doctest::Approx(2 / (2 + 4 * little)));
  CHECK(share_of_big_cores(plan_schedule(rk3399(), kEvenWork, {2})) == 1);
}

TEST_CASE("state under a lock gets a stage and a big core of its own") {
  Work work = kEvenWork;
  work.exclusive = 1;
  work.handover = 5e-6;
  const Schedule schedule = plan_schedule(rk3399(), work, {6});
  REQUIRE(schedule.groups.size() > 1);
  const auto holds_state = [&](const Worker& worker) {
    return schedule.groups[worker.group].first <= 2 && schedule.groups[worker.group].last > 2;
  };
  CHECK(std::ranges::count_if(schedule.workers, holds_state) == 1);
  CHECK(std::ranges::find_if(schedule.workers, holds_state)->cpu >= 4);
}

TEST_CASE("cores and frequency follow the load only as far as is allowed") {
  const auto plan = [](Scaling scaling, double load) { return plan_schedule(rk3399(), kEvenWork, {6, scaling, load}); };
  CHECK(plan(Scaling::none, 1000).workers.size() == 6);
  const Schedule light = plan(Scaling::cores, 1000);
  REQUIRE(light.workers.size() == 1);
  CHECK(light.workers[0].cpu < 4);
  CHECK(light.workers[0].level.khz == 1416000);
  CHECK(plan(Scaling::frequency, 1000).workers[0].level.khz <= 600000);
  CHECK(plan(Scaling::frequency, 1e6).throughput == plan(Scaling::none, 0).throughput);
  double joules = 0;
  for (const double load : {1000, 4000, 9000, 15000, 25000}) {
    const Schedule schedule = plan(Scaling::frequency, load);
    CHECK(schedule.throughput >= load);
    CHECK(schedule.joules >= joules * 0.99);
    CHECK(schedule.joules <= plan(Scaling::cores, load).joules * 1.01);
    joules = schedule.joules;
  }
}

TEST_CASE("frequency caps are written, never raised, and put back") {
  const FakeSysfs sysfs;
  const Machine machine = read_machine(sysfs.root, {0, 1, 2, 3});
  FakeSysfs::write(cpu_folder(sysfs.root, 3) + "cpufreq/scaling_max_freq", "1000000\n");
  {
    FrequencyCaps caps(sysfs.root);
    caps.apply(plan_schedule(machine, kEvenWork, {4, Scaling::frequency, 100}));
    CHECK(sysfs.cap(0) == "500000\n");
    caps.apply(plan_schedule(machine, kEvenWork, {2}));
    CHECK(sysfs.cap(0) == "1200000\n");
    CHECK(sysfs.cap(3) == "1000000\n");
    caps.apply(plan_schedule(machine, kEvenWork, {4, Scaling::frequency, 100}));
  }
  CHECK(sysfs.cap(0) == "1200000\n");
  CHECK_THROWS_AS(Pipeline({1, Scaling::frequency, &machine, sysfs.root + "/absent"}), host::Error);
}

/// Notes the stages that each task has passed, and whether its slot was kept for it.
class Tracer final : public Procedure {
 public:
  Tracer(std::size_t tasks, std::size_t slots) : trails(tasks), workers(tasks), owners_(slots) {}

  void perform(Stage stage, const Turn& turn) noexcept override {
    if (stage == Stage::read) owners_[turn.slot] = turn.task;
    trails[turn.task] += owners_[turn.slot] == turn.task ? static_cast<char>('0' + static_cast<int>(stage)) : '!';
    workers[turn.task] = turn.worker;
  }
  bool needs_order() const override { return false; }
  double exclusive_share() const override { return 0; }

  std::vector<std::string> trails;
  std::vector<std::size_t> workers;

 private:
  std::vector<std::size_t> owners_;
};

TEST_CASE("every schedule takes each micro-batch through each stage once, in order") {
  const Machine four{{{{0, 1, 2, 3}, {{}}}}};
  Pipeline pipeline({4, Scaling::none, &four});
  const Schedule fused{{{}}, {{}, {}, {}, {}}};
  const Schedule piped{{{0, 2}, {2, 3}, {3, 5}}, {{0, {}, 0}, {1, {}, 1}, {2, {}, 2}, {3, {}, 2}}};
  const Schedule rationed{{{}}, {{0, {}, 0, 0.25}, {1, {}, 0, 0.75}}, 0, 0, true};
  for (const Schedule* schedule : {&fused, &piped, &rationed}) {
    Tracer tracer(200, pipeline.slots());
    pipeline.run(tracer, 200, *schedule);
    CHECK(std::ranges::count(tracer.trails, "01234") == 200);
    if (schedule == &rationed) CHECK(std::ranges::count(tracer.workers, 0) == 50);
  }
}

TEST_CASE("a pipeline under a light load turns its cores down, and back up when it ends") {
  const FakeSysfs sysfs;
  const Machine machine = read_machine(sysfs.root, {0, 1, 2, 3});
  {
    Pipeline pipeline({4, Scaling::frequency, &machine, sysfs.root});
    for (int batch = 0; batch < 4; ++batch) {
      Tracer tracer(2, pipeline.slots());
      pipeline.run(tracer, 2);
      usleep(21000);
    }
    CHECK(pipeline.schedule().workers.size() == 1);
    CHECK(sysfs.cap(0) == "500000\n");
  }
  CHECK(sysfs.cap(0) == "1200000\n");
}

TEST_CASE("a pool passes on what a job throws") {
  Pool pool;
  const auto job = [](std::size_t task, std::size_t /*thread*/) {
    if (task == 77) throw host::Error("77");
  };
  CHECK_THROWS_AS(pool.for_each(3, 100, job), host::Error);
}

}  // namespace
}  // namespace eplc::test
