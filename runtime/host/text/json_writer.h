#pragma once

#include <cstdint>

#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {

/// Writes a field of a result, or one element of it, with all that it holds.
void put_json_value(TextBuffer& text, const FieldTree& field, const char* row, std::uint32_t element);

}  // namespace eplc::host
