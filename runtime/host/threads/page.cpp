#include "runtime/host/threads/page.h"

#include <algorithm>

namespace eplc::host {

Page::Page(Outputs outputs) : outputs_(outputs) {
  for (const core::OutputInfo& output : outputs) {
    const Fields fields = fields_of(output);
    shapes_.push_back({output.result_size, std::any_of(fields.begin(), fields.end(), is_view)});
  }
}

void Page::add_all(const eplc_result* first, std::size_t count) {
  if (shapes_.size() == 1 && !shapes_[0].has_views) {
    std::memcpy(take(count * first->size), first, count * first->size);
    count_ += count;
    return;
  }
  for (; count > 0; --count, first = eplc_next_result(first)) add(*first, first->output);
}

void Page::clear() {
  size_ = count_ = view_bytes_ = 0;
  memory_.reset();
  causes.clear();
  lines.clear();
}

std::unique_ptr<Page> PagePool::take(std::size_t worker) {
  const auto own = std::find_if(free_.rbegin(), free_.rend(), [&](const auto& page) { return page->worker == worker; });
  std::unique_ptr<Page> page = own != free_.rend() ? std::move(*own) : std::make_unique<Page>(outputs_);
  if (own != free_.rend()) free_.erase(own.base() - 1);
  page->worker = worker;
  page->clear();
  return page;
}

}  // namespace eplc::host
