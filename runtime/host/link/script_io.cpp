#include "runtime/host/link/script_io.h"

namespace eplc::host::script {
namespace {

constexpr std::uint32_t kFewestInColumns = 16;

enum class Column : std::uint8_t { absent, values, values_and_nulls };

std::size_t width_of(const core::FieldInfo& field) {
  return field.is_list ? sizeof(eplc_list) : value_size(field.type);
}

/// Null rows are skipped where values point elsewhere, since theirs may point anywhere.
template <class Io>
void transfer_values(Io& io, const core::FieldInfo& field, const eplc_column& column, std::uint32_t first,
                     std::uint32_t rows) {
  const std::size_t width = width_of(field);
  char* values = static_cast<char*>(const_cast<void*>(column.values));
  if (!field.is_list && !is_text(field.type)) return io.bytes(values + (first * width), rows * width);
  for (std::size_t row = first; row < first + rows; ++row) {
    if (is_null(column, row)) continue;
    field.is_list ? transfer_list(io, field.type, values + (row * width))
                  : transfer_scalar(io, field.type, values + (row * width));
  }
}

}  // namespace

void Writer::put_event(const Event& event, std::uint32_t order, Inputs inputs) {
  const bool is_clock = event.input == kClockOnly;
  const Cue cue{event.time, order, static_cast<std::uint16_t>(event.input), is_clock ? Call::clock : Call::event};
  transfer(*this, cue);
  if (!is_clock) transfer_fields(*this, fields_of(inputs[event.input]), const_cast<void*>(event.fields));
}

Bytes renumber(ByteView script, Inputs from, Inputs to) {
  Reader in;
  Writer out;
  for (in.begin(script); !in.at_end();) {
    const auto cue = in.take<Cue>();
    if (cue.call != Call::event) transfer(out, cue);
    if (cue.call != Call::event) continue;
    const core::InputInfo& input = from[cue.input];
    out.put_event({cue.time, find_input(to, input.name).value(), in.take_event(input)}, cue.order, to);
  }
  return {out.written().begin(), out.written().end()};
}

void Writer::put_batch(Cue cue, Inputs inputs, const Batch& batch, bool as_columns) {
  if (batch.input == kClockOnly) {
    const Cue clock{batch.times[batch.size - 1], 0, 0, Call::clock};
    return transfer(*this, clock);
  }
  const core::InputInfo& input = inputs[batch.input];
  cue.time = batch.times[0];
  if (as_columns && batch.size >= kFewestInColumns) {
    cue.call = Call::batch;
    transfer(*this, cue);
    transfer(*this, batch.size);
    bytes(batch.times, batch.size * sizeof(core::Time));
    for (std::uint32_t i = 0; i < input.field_count; ++i) put_column(input.fields[i], batch.columns[i], batch);
    return;
  }
  if (layouts_.empty()) layouts_ = std::vector<EventLayout>(inputs.begin(), inputs.end());
  const EventLayout& layout = layouts_[batch.input];
  event_ = layout.blank();
  cue.call = Call::event;
  for (std::uint32_t row = 0; row < batch.size; ++row) {
    if (row > 0) cue.order = next_order(cue.order, cue.time, batch.times[row]);
    cue.time = batch.times[row];
    layout.copy_row(batch, row, event_.data());
    transfer(*this, cue);
    transfer_fields(*this, fields_of(input), event_.data());
  }
}

void Writer::put_column(const core::FieldInfo& field, const eplc_column& column, const Batch& batch) {
  const Column form = !field.used               ? Column::absent
                      : column.nulls != nullptr ? Column::values_and_nulls
                                                : Column::values;
  transfer(*this, form);
  for (std::uint32_t row = 0; form == Column::values_and_nulls && row < batch.size; row += 8) {
    std::uint8_t nulls = 0;
    for (std::uint32_t bit = 0; bit < 8 && row + bit < batch.size; ++bit)
      nulls |= is_null(column, batch.first + row + bit) << bit;
    transfer(*this, nulls);
  }
  if (field.used) transfer_values(*this, field, column, batch.first, batch.size);
}

char* Reader::filled(std::size_t size, int byte) { return static_cast<char*>(std::memset(room(size + 1), byte, size)); }

char* Reader::copied(std::size_t size) {
  char* copy = room(std::min<std::size_t>(size, rest_.size));
  bytes(copy, size);
  return copy;
}

const void* Reader::take_event(const core::InputInfo& input) {
  char* event = filled(input.event_size, 0);
  transfer_fields(*this, fields_of(input), event);
  return event;
}

Batch Reader::take_batch(const Cue& cue, const core::InputInfo& input) {
  const auto rows = take<std::uint32_t>();
  const auto* times = reinterpret_cast<const core::Time*>(copied(rows * sizeof(core::Time)));
  auto* columns = reinterpret_cast<eplc_column*>(room(input.field_count * sizeof(eplc_column)));
  for (std::uint32_t i = 0; i < input.field_count; ++i) columns[i] = take_column(input.fields[i], rows);
  return {cue.input, rows, times, columns, 0};
}

eplc_column Reader::take_column(const core::FieldInfo& field, std::uint32_t rows) {
  const auto form = take<Column>();
  if (form == Column::absent && !field.used) return {};
  const std::size_t bitmap = (rows + 7) / 8;
  const char* nulls = form == Column::absent ? filled(bitmap, 0xFF) : form == Column::values ? nullptr : copied(bitmap);
  const std::size_t size = rows * width_of(field);
  const eplc_column column{nulls != nullptr ? filled(size, 0) : room(size),
                           reinterpret_cast<const std::uint8_t*>(nulls)};
  if (form != Column::absent) transfer_values(*this, field, column, 0, rows);
  return column;
}

const eplc_result* Reader::take_result(Outputs outputs, const std::vector<std::uint16_t>& positions) {
  auto head = take<eplc_result>();
  if (!positions.empty()) head.output = positions.at(head.output);
  head.size = outputs[head.output].result_size;
  char* result = filled(head.size, 0);
  store(result, 0, head);
  transfer_fields(*this, fields_of(outputs[head.output]), result);
  return reinterpret_cast<const eplc_result*>(result);
}

}  // namespace eplc::host::script
