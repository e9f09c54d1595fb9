#include "placement/system/reader.h"

namespace eplc::placement {
namespace {

OutputEntry read_output(Reader& reader, const Json& json) {
  const Record record(json, "an output", {}, with_wiring({"to", "max_latency", "offline", "quality"}, kOutputWiring),
                      reader.diagnostics);
  return {.to = reader.node(record, "to"),
          .max_latency_s = record.quantity("max_latency", Dimension::duration),
          .offline = record.flag("offline"),
          .quality = read_quality(reader, record),
          .wiring = read_wiring(record, kOutputWiring)};
}

}  // namespace

void read_outputs(Reader& reader, const Record& file) {
  reader.system.outputs = reader.named(file, "outputs", read_output);
  reader.system.outputs_where = file.where("outputs");
}

}  // namespace eplc::placement
