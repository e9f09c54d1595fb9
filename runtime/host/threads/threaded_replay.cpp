#include "runtime/host/threads/threaded_replay.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/host/threads/collator.h"
#include "runtime/host/threads/inflow.h"
#include "runtime/host/threads/lanes.h"
#include "runtime/host/threads/load.h"
#include "runtime/host/threads/seats.h"

namespace eplc::host {
namespace {

using Lock = Monitor::Lock;
using Step = Inflow::Step;

/// Threads that each take the most urgent task that they can do.
///
/// A thread prefers the chunks and pages that it has made, so with light queries it carries each chunk from the input
/// to the output within its own cache. Heavier queries stay on one thread, which keeps their state there. Once they are
/// what the others wait for, they are split into a lane for each thread.
class Crew final : private ResultSink {
 public:
  Crew(const core::Descriptor& descriptor, Intake& intake, std::optional<core::Time> start,
       const ReplayOptions& options, Printer& printer, const eplc_services* services, const ThreadOptions& threads)
      : options_(threads),
        drains_(options.drain),
        pool_(outputs_of(descriptor)),
        inflow_(monitor_, intake, (2 * threads.threads) + 2),
        press_(monitor_, pool_, printer, (2 * threads.threads) + 2),
        whole_(descriptor, start, options, *this, services),
        lanes_(threads.split, options.batch_size, services) {}

  ReplayReport run() {
    work(0);
    for (std::thread& helper : helpers_) helper.join();
    if (crash_ || failure_) std::rethrow_exception(crash_ ? crash_ : failure_);
    if (lanes_.size() == 0) return {whole_.instance(0).losses(), whole_.notes()};
    ReplayReport report = lanes_.report(drains_);
    if (options_.split_after) {
      report.notes.push_back("the queries ran in " + std::to_string(lanes_.size()) + " lanes, by " +
                             (lanes_.is_by_key() ? "key" : "statement"));
    }
    return report;
  }

 private:
  void work(std::size_t worker) {
    Lock lock = monitor_.enter();
    for (;;) {
      seats_.keep_apart(monitor_, lock, worker);
      if (crash_ || (has_run_all_ && all_is_written())) break;
      if (worker == 0) hire_helpers();
      guarded([&] {
        if (!do_task(lock, worker)) monitor_.wait(lock);
      });
    }
    monitor_.announce();
  }

  /// A short input is not worth a thread. One that cannot be started is done without.
  void hire_helpers() {
    if (has_hired_ || (inflow_.chunks() < 3 && !options_.split_after)) return;
    has_hired_ = true;
    try {
      while (helpers_.size() + 1 < options_.threads) helpers_.emplace_back(&Crew::work, this, helpers_.size() + 1);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  /// What others wait for comes first.
  bool do_task(Lock& lock, std::size_t worker) {
    return inflow_.admit(lock, is_pinned_ ? std::nullopt : std::optional(worker)) || run_queries(lock, worker, false) ||
           press_.write(lock, worker) || press_.format(lock, worker) || collate(lock, worker) ||
           (!has_run_all_ && inflow_.read(lock, worker, all_is_written())) || inflow_.admit(lock, std::nullopt) ||
           run_queries(lock, worker, true) || print_any(lock);
  }

  bool collate(Lock& lock, std::size_t worker) { return collator_ && collator_->merge(lock, worker); }
  bool print_any(Lock& lock) { return press_.write(lock, std::nullopt) || press_.format(lock, std::nullopt); }
  bool all_is_written() const { return press_.is_idle() && (!collator_ || collator_->is_idle()); }

  template <class Task>
  void guarded(Task task) {
    try {
      task();
    } catch (...) {
      if (!crash_) crash_ = std::current_exception();
      monitor_.announce();
    }
  }

  /// For a fragment that has filled a page within one call: prints until `has_room`.
  template <class HasRoom>
  void make_room(Lock& lock, std::size_t worker, HasRoom has_room) {
    monitor_.announce();
    while (!crash_ && !has_room()) {
      guarded([&] {
        if (!print_any(lock) && !collate(lock, worker)) monitor_.wait(lock);
      });
    }
  }

  bool run_queries(Lock& lock, std::size_t worker, bool of_anyone) {
    if (has_run_all_) return false;
    if (collator_) return worker < next_steps_.size() && run_lane(lock, worker);
    const Step* step = inflow_.admitted(next_step_);
    if (step == nullptr || is_running_ || !press_.has_room()) return false;
    if (is_pinned_ ? worker != 0 : worker != step->worker && !of_anyone) return false;
    is_running_ = true;
    page_ = pool_.take(worker);
    monitor_.times_tasks = is_measured(next_step_);
    if (!split_if_due(lock, *step)) run_whole(lock, *step);
    press_.add(std::move(page_));
    is_running_ = false;
    return true;
  }

  void run_whole(Lock& lock, const Step& step) {
    std::exception_ptr failure = step.shipment.failure;
    const double taken = monitor_.outside(lock, [&] {
      try {
        for (const Batch& batch : step.shipment.batches) whole_.feed(batch);
        if (step.shipment.is_last && !failure) whole_.finish();
      } catch (const Error&) {
        failure = std::current_exception();
      }
    });
    load_.query_seconds += taken;
    if (is_measured(next_step_)) load_.events += step.end_position - step.position;
    failure_ = failure;
    has_run_all_ = step.shipment.is_last || failure;
    inflow_.release_before(++next_step_);
  }

  void take(const eplc_result* first, std::size_t count) override {
    page_->add_all(first, count);
    const bool is_timed = is_measured(next_step_);
    if (is_timed) load_.results += count;
    if (!page_->is_full()) return;
    const double begin = is_timed ? thread_seconds() : 0;
    Lock lock = monitor_.enter();
    if (crash_) return page_->clear();
    const std::size_t worker = page_->worker;
    press_.add(std::move(page_));
    make_room(lock, worker, [&] { return press_.has_room(); });
    page_ = pool_.take(worker);
    if (is_timed) load_.query_seconds -= thread_seconds() - begin;
  }

  /// Nothing between judgements.
  std::optional<Load> judge_load(const Step& step) {
    constexpr Load kOverwhelming{1e9, 0, 1, 0, 1};
    if (options_.split_after) return next_step_ >= *options_.split_after ? std::optional(kOverwhelming) : std::nullopt;
    if (!is_judged_after(next_step_)) return std::nullopt;
    Load load = std::exchange(load_, {});
    load.text_seconds = std::exchange(inflow_.seconds, 0) + std::exchange(press_.seconds, 0);
    // A pipe is taken to last as long again.
    const double part_read = step.part_read.value_or(0.5);
    load.events_left = static_cast<double>(step.position) * (1 - part_read) / part_read;
    is_pinned_ = load.is_heavy(helpers_.size() + 1);
    return load;
  }

  bool split_if_due(Lock& lock, const Step& step) {
    const std::optional<Load> load = judge_load(step);
    const std::size_t threads = helpers_.size() + 1;
    const Batches next = view_of(step.shipment.batches);
    if (!load || load->seconds_saved(threads, false) <= 0 || !lanes_.may_fork() || next.size == 0) return false;
    monitor_.outside(lock, [&] { lanes_.fork(whole_.instance(next[0].times[0]), next, threads, *load); });
    if (lanes_.size() == 0) return false;
    collator_.emplace(monitor_, pool_, press_, lanes_.size());
    next_steps_.assign(lanes_.size(), next_step_);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) lanes_[lane].turn_page = [this, lane] { turn_page(lane); };
    is_pinned_ = true;
    monitor_.times_tasks = false;
    return true;
  }

  bool run_lane(Lock& lock, std::size_t number) {
    const Step* step = inflow_.admitted(next_steps_[number]);
    if (step == nullptr || !collator_->has_room(number)) return false;
    Lane& lane = lanes_[number];
    lane.page = pool_.take(number);
    monitor_.outside(lock, [&] { lane.run(view_of(step->shipment.batches), step->position); });
    collator_->add(number, std::move(lane.page), 2 * step->end_position);
    const std::uint64_t passed = ++next_steps_[number];
    if (*std::min_element(next_steps_.begin(), next_steps_.end()) < passed) return true;
    failure_ = step->shipment.failure;
    has_run_all_ = step->shipment.is_last;
    inflow_.release_before(passed);
    return true;
  }

  void turn_page(std::size_t number) {
    Lock lock = monitor_.enter();
    Lane& lane = lanes_[number];
    if (crash_) return lane.page->clear();
    collator_->add(number, std::move(lane.page), std::nullopt);
    make_room(lock, number, [&] { return collator_->has_room(number); });
    lane.page = pool_.take(number);
  }

  const ThreadOptions& options_;
  bool drains_;
  Monitor monitor_;
  PagePool pool_;
  Inflow inflow_;
  Press press_;
  Seats seats_{options_.threads};
  std::vector<std::thread> helpers_;
  bool has_hired_ = false;

  /// Before the split: the fragment, its next step, and its page while it runs.
  Replay whole_;
  std::uint64_t next_step_ = 0;
  std::unique_ptr<Page> page_;
  bool is_running_ = false;
  Load load_;

  /// After it.
  Lanes lanes_;
  std::vector<std::uint64_t> next_steps_;
  std::optional<Collator> collator_;

  /// The queries keep to the calling thread.
  bool is_pinned_ = false;
  bool has_run_all_ = false;
  /// Of the input or the queries: it comes after the results before it.
  std::exception_ptr failure_;
  /// Anything else stops all threads at once.
  std::exception_ptr crash_;
};

}  // namespace

ReplayReport replay_on_threads(const core::Descriptor& descriptor, Intake& intake, std::optional<core::Time> start,
                               const ReplayOptions& options, Printer& printer, const eplc_services* services,
                               const ThreadOptions& threads) {
  printer.flush();
  ReplayReport report = Crew(descriptor, intake, start, options, printer, services, threads).run();
  report.warn(intake.warnings());
  report.warn(printer.warnings());
  return report;
}

}  // namespace eplc::host
