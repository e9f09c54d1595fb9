#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/event.h"

namespace eplc::host {

/// Events of one input as the arguments of `push_batch`.
class ColumnBatch {
 public:
  /// Takes the columns that the fragment reads. Strings and lists still point where the events' did.
  void assign(const core::InputInfo& input, Events events);

  eplc_status push(void* fragment) const { return input_->push_batch(fragment, size_, times_, columns_.data()); }

 private:
  const void* gather_values(const core::FieldInfo& field, Events events);
  const std::uint8_t* gather_nulls(const core::FieldInfo& field, Events events);

  const core::InputInfo* input_ = nullptr;
  std::size_t size_ = 0;
  core::Time* times_ = nullptr;
  std::vector<eplc_column> columns_;
  Arena memory_;
};

}  // namespace eplc::host
