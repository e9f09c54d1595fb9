#include "runtime/host/threads/press.h"

#include <algorithm>

namespace eplc::host {

void Press::add(std::unique_ptr<Page> page) {
  page->count() == 0 ? pool_.give_back(std::move(page)) : jobs_.push_back({std::move(page), Stage::waiting});
}

bool Press::write(Monitor::Lock& lock, std::optional<std::size_t> worker) {
  if (jobs_.empty() || !jobs_.front().is(Stage::formatted, worker)) return false;
  Job& job = jobs_.front();
  job.stage = Stage::writing;
  const double taken = monitor_.outside(lock, [&] { printer_.print(job.page->lines.text(), job.page->left_out); });
  seconds += taken;
  pool_.give_back(std::move(job.page));
  jobs_.pop_front();
  return true;
}

bool Press::format(Monitor::Lock& lock, std::optional<std::size_t> worker) {
  const auto found =
      std::find_if(jobs_.begin(), jobs_.end(), [&](const Job& job) { return job.is(Stage::waiting, worker); });
  if (found == jobs_.end()) return false;
  Job& job = *found;
  Page& page = *job.page;
  job.stage = Stage::formatting;
  const double taken =
      monitor_.outside(lock, [&] { page.left_out = printer_.format().put(page.first(), page.count(), page.lines); });
  seconds += taken;
  job.stage = Stage::formatted;
  return true;
}

}  // namespace eplc::host
