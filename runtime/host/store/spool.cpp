#include "runtime/host/store/spool.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/host/checksum.h"

namespace eplc::host {
namespace {

ByteView from_place(const Bytes& bytes, std::uint64_t place) {
  return {bytes.data() + place, static_cast<std::uint32_t>(bytes.size() - place)};
}

}  // namespace

Spool::Spool(const StateFolder* folder, const std::string& name)
    : folder_(folder), prefix_("spool-" + std::to_string(crc32c(0, bytes_of(name).data, name.size())) + "-") {}

std::string Spool::file_name(Offset start) const { return prefix_ + std::to_string(start); }

ByteView Spool::read(Offset offset) {
  if (offset >= tail_start_) return from_place(tail_, offset - tail_start_);
  if (offset < cached_start_ || offset - cached_start_ >= cached_.size()) {
    cached_start_ = *std::prev(files_.upper_bound(offset));
    const std::string path = folder_->path_of(file_name(cached_start_));
    cached_ = load_stored(path).value_or(Bytes());
    if (offset - cached_start_ >= cached_.size()) throw Error("a spool file at or after " + path + " is missing");
  }
  return from_place(cached_, offset - cached_start_);
}

void Spool::release(Offset offset) {
  first_ = std::max(first_, offset);
  while (!files_.empty() && (files_.size() > 1 ? *std::next(files_.begin()) : tail_start_) <= first_) {
    folder_->remove(file_name(*files_.begin()));
    files_.erase(files_.begin());
  }
  if (files_.empty()) cached_ = Bytes();
  if (first_ <= tail_start_ || 2 * (first_ - tail_start_) < tail_.size()) return;
  tail_.erase(tail_.begin(), tail_.begin() + static_cast<std::ptrdiff_t>(first_ - tail_start_));
  tail_start_ = first_;
}

void Spool::save(Encoder& out) {
  const Offset start = std::max(first_, tail_start_);
  if (start < end()) {
    folder_->store(file_name(start), from_place(tail_, start - tail_start_));
    files_.insert(start);
  }
  tail_start_ = end();
  tail_.clear();
  out(first_, tail_start_);
}

/// A file from the end on is of a checkpoint that was never finished.
void Spool::restore(Decoder& in) {
  in(first_, tail_start_);
  for (const std::string& name : folder_->names()) {
    if (name.compare(0, prefix_.size(), prefix_) != 0) continue;
    const Offset start = std::strtoull(&name[prefix_.size()], nullptr, 10);
    if (start < tail_start_) {
      files_.insert(start);
    } else {
      folder_->remove(name);
    }
  }
}

}  // namespace eplc::host
