#pragma once

#include <cstdint>

#include "runtime/core/descriptor.h"
#include "runtime/core/value.h"

// Links that carry their rows as batches of columns; docs/bulk.md has the layout.
namespace eplc::host::bulk {

struct Codec;

/// What both ends are compiled with.
struct ColumnTerms {
  std::uint64_t id = 0;
  /// For each channel, the types of its columns. The first is the time.
  core::View<core::View<core::FieldType>> channels;
  /// As in `core::link::Terms`.
  bool ordered = false;
  bool resumes = true;
  /// A codec that needs a library, if the link uses one.
  const Codec* library_codec = nullptr;
};

}  // namespace eplc::host::bulk
