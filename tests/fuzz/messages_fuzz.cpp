// Any topic, on the first line, and any message from a broker. Each record that a map makes is one line.
#include "runtime/host/live/message_map.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace host;
  static constexpr core::FieldInfo kFields[] = {{"id", core::FieldType::string, false, false, true, -1},
                                                {"v", core::FieldType::float64, false, false, true, -1},
                                                {"n", core::FieldType::int32, false, false, true, -1}};
  const std::string topic = take_part(input, '\n');
  Attachment source{.role = Role::source, .name = "S", .sequence = "seq", .device_key = "id"};
  if (topic.size() % 2 == 0) source.map = {{"id", "$topic.1"}, {"v", "env.t.0"}, {"n", "$message"}};
  accepts([&] {
    MessageMap(source, {kFields, 3}).split({input, topic, "device"}, [](const MessageMap::Record& record) {
      require(record.text.find('\n') == std::string_view::npos);
    });
  });
}
