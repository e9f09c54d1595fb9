// Any bytes as a frame of a link that carries revisions, and as a message under a right checksum. A message is taken
// whole or not at all, and what is taken can be sent again and reads the same.
#include "runtime/host/revision/message.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace host;
using namespace host::revision;

constexpr std::uint64_t kLink = 7;

struct Wire {
  std::vector<Bytes> frames;
  MessageWriter writer{{[](void* wire, const std::uint8_t* frame, std::size_t size) {
                          static_cast<Wire*>(wire)->frames.emplace_back(frame, frame + size);
                        },
                        this, nullptr},
                       0,
                       kLink};
};

/// The frames with which a relay would pass on what it takes from these.
std::vector<Bytes> relayed(const std::vector<Bytes>& frames) {
  MessageReader reader;
  std::optional<Report> report;
  Wire next;
  for (const Bytes& frame : frames)
    reader.accept(bytes_of(frame), kLink, report, [&](const Amendment& one) { next.writer.add(one); });
  require(report || next.writer.size() == 0);
  if (report) next.writer.send(*report, false);
  return next.frames;
}

}  // namespace

void test(std::string_view input) {
  relayed({Bytes(input.begin(), input.end())});
  Report report;
  Decoder in(bytes_of(input));
  ByteView amendments;
  if (!accepts([&] { report.restore(in), amendments = in.bytes(); })) return;
  Wire wire;
  const Bytes unsent = encoded(0, amendments);
  Decoder saved(bytes_of(unsent));
  wire.writer.restore(saved);
  wire.writer.send(report, false);
  const std::vector<Bytes> once = relayed(wire.frames);
  require(relayed(once) == once);
}

}  // namespace eplc::fuzz
