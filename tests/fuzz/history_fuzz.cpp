// Any bytes as a layout of a history, and then as a block of that layout, in either coding.
#include "runtime/host/history/block_codec.h"
#include "runtime/host/history/format.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace host;
  FuzzedDataProvider data = choices(input);
  const pack::Goal goal = data.ConsumeBool() ? pack::Goal::size : pack::Goal::speed;
  const auto rows = data.ConsumeIntegralInRange<std::uint32_t>(1, 100);
  const Bytes layout = data.ConsumeBytes<std::uint8_t>(data.ConsumeIntegralInRange(0, 24));
  const Bytes block = data.ConsumeRemainingBytes<std::uint8_t>();
  accepts([&] {
    const history::KeptFields fields = history::decode_fields(bytes_of(layout));
    for (std::size_t i = 0; i < fields.size(); ++i) history::path_of(fields, i).append(history::type_name(fields[i]));
    const pack::Columns columns = history::columns_of(fields);
    history::BlockDecoder(columns, std::vector(columns.size(), true)).decode(goal, bytes_of(block), rows);
  });
}
