// Any bytes as a packed file, as frames inside a sound one, and as values that must come back within their bound.
#include <array>
#include <bit>
#include <cmath>

#include "runtime/host/pack/pack.h"
#include "runtime/host/pack/size_codec.h"
#include "runtime/host/pack/table_buffer.h"
#include "runtime/host/pack/unpack.h"
#include "tests/fuzz/target.h"

namespace eplc::host::pack {
namespace {

using core::codec::Grid;

Columns any_columns(FuzzedDataProvider& input) {
  Columns columns(input.ConsumeIntegralInRange(1, 3));
  for (Column& column : columns) {
    column.type = static_cast<core::FieldType>(input.ConsumeIntegralInRange(0, 7));
    const double bound = std::pow(10, input.ConsumeIntegralInRange(-12, 20));
    if (!(is_integer(column.type) || is_floating(column.type)) || input.ConsumeBool()) continue;
    column.grid =
        bound < 1 && input.ConsumeBool() ? Grid::within_share(bound) : Grid::within(bound, is_integer(column.type));
  }
  return columns;
}

void try_to_unpack(const std::string& file) {
  std::size_t at = 0;
  const auto read = [&](void* to, std::size_t most) {
    const std::size_t size = file.copy(static_cast<char*>(to), most, at);
    at += size;
    return size;
  };
  fuzz::accepts([&] { unpack(read, 1, [](const void*, std::size_t) {}); });
}

void as_file(FuzzedDataProvider& input) { try_to_unpack(input.ConsumeRemainingBytesAsString()); }

void as_frames(FuzzedDataProvider& input) {
  std::string file;
  ContainerWriter container(
      {input.ConsumeBool() ? Goal::size : Goal::speed, any_columns(input)},
      [&](const void* bytes, std::size_t size) { file.append(static_cast<const char*>(bytes), size); });
  for (int frames = 0; frames < 4 && input.remaining_bytes() > 0; ++frames) {
    const auto frame = input.ConsumeBytes<std::uint8_t>(input.ConsumeIntegralInRange(0, 1000));
    container.add(view_of(frame), input.ConsumeIntegralInRange(1, 300));
  }
  container.finish();
  try_to_unpack(file);
}

template <class T>
bool is_near(T sent, T got, const Grid& grid) {
  if constexpr (std::is_same_v<T, core::Text>) {
    return std::equal(sent.begin(), sent.end(), got.begin(), got.end());
  } else {
    const long double error = std::abs(static_cast<long double>(sent) - got);
    const long double most = grid.absolute + (grid.relative * std::abs(static_cast<long double>(sent)));
    return std::bit_cast<std::array<char, sizeof sent>>(sent) == std::bit_cast<std::array<char, sizeof got>>(got) ||
           (grid.is_lossy() && error <= most);
  }
}

template <class T>
T any_value(FuzzedDataProvider& input, Arena& texts) {
  if constexpr (std::is_same_v<T, core::Text>) {
    const std::string text = input.ConsumeRandomLengthString(40);
    return {texts.copy(text.data(), text.size()), static_cast<std::uint32_t>(text.size())};
  } else if constexpr (std::is_floating_point_v<T>) {
    if (input.ConsumeBool()) return static_cast<T>(input.ConsumeIntegral<std::int16_t>()) / 100;
    return core::bits_as<T>(input.ConsumeIntegral<core::codec::WordOf<T>>());
  } else if constexpr (std::is_same_v<T, bool>) {
    return input.ConsumeBool();
  } else {
    return input.ConsumeIntegral<T>();
  }
}

void as_values(FuzzedDataProvider& input) {
  const Columns columns = any_columns(input);
  TableBuffer table(types_of(columns));
  table.assign(input.ConsumeIntegralInRange(1, 300));
  const auto for_each_field = [&](auto use) {
    for (std::uint32_t row = 0; row < table.rows(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i)
        with_type(columns[i].type, [&](auto zero) { use(zero, i, row); });
    }
  };
  Arena texts;
  for_each_field([&](auto zero, std::size_t i, std::uint32_t row) {
    using T = decltype(zero);
    table.set<T>(i, row, {any_value<T>(input, texts), input.ConsumeIntegral<std::uint8_t>() != 1});
  });
  const Table sent = table.table();
  make_size_encoder(columns)->encode(sent, [&](Frame frame, std::uint32_t rows) {
    make_size_decoder(columns)->decode(frame, rows, [&](const Table& got) {
      for_each_field([&](auto zero, std::size_t i, std::uint32_t row) {
        const auto a = field_at<decltype(zero)>(sent.columns[i], row);
        const auto b = field_at<decltype(zero)>(got.columns[i], row);
        fuzz::require(a.present == b.present && is_near(a.value, b.value, columns[i].grid));
      });
    });
  });
}

}  // namespace
}  // namespace eplc::host::pack

void eplc::fuzz::test(std::string_view input) {
  using namespace host::pack;
  FuzzedDataProvider data = choices(input);
  data.PickValueInArray({as_file, as_frames, as_values})(data);
}
