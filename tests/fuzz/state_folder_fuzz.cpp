// Any checkpoint, journal and spool in a node's state folder, under right checksums or not. The node must start, or
// stop with a message.
#include <algorithm>

#include "runtime/host/store/ledger.h"
#include "runtime/host/store/spool.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace host;

struct Spooling : Recorded {
  explicit Spooling(const StateFolder* folder) : spool(folder, "out") {}

  void apply(Decoder& step) override { spool.append(step.bytes()); }
  void save(Encoder& state) override { spool.save(state); }
  void restore(Decoder& state) override { spool.restore(state); }

  Spool spool;
};

/// Leaves one frame in a spool's file, and another in the journal.
void run_node(const std::string& folder) {
  Ledger ledger({folder, "program"});
  Spooling part(ledger.folder());
  ledger.enrol("out", part);
  ledger.recover();
  if (part.spool.oldest() < part.spool.end()) part.spool.read(part.spool.oldest());
  for (int frames = 0; frames < 2; ++frames) {
    ledger.step(part, std::string_view("a frame"));
    ledger.commit(0);
  }
}

void damage(Bytes& bytes, FuzzedDataProvider& input) {
  for (int left = input.ConsumeIntegralInRange(0, 4); left > 0; --left) {
    const auto at = input.ConsumeIntegralInRange<std::size_t>(0, bytes.size());
    if (at == bytes.size() || input.ConsumeBool()) bytes.resize(at + 1);
    bytes[at] = input.ConsumeIntegral<std::uint8_t>();
  }
}

void damage(const StateFolder& folder, const std::string& name, FuzzedDataProvider& input) {
  const bool is_sealed = input.ConsumeBool();
  Bytes bytes = folder.open_file(name).read_all();
  if (is_sealed && name == "journal") {
    Journal journal(folder.open_file(name));
    journal.replay(1, [&](ByteView block) { bytes.assign(block.begin(), block.end()); });
    damage(bytes, input);
    return journal.append(bytes_of(bytes), false);
  }
  if (is_sealed) bytes = load_stored(folder.path_of(name)).value();
  damage(bytes, input);
  if (is_sealed) return folder.store(name, bytes_of(bytes));
  write_file(name, text_in(bytes_of(bytes)));
}

std::vector<std::string> files_of(const StateFolder& folder) {
  std::vector<std::string> names = folder.names();
  std::erase_if(names, [](const std::string& name) { return name[0] == '.'; });
  std::ranges::sort(names);
  return names;
}

}  // namespace

void test(std::string_view input) {
  FuzzedDataProvider data = choices(input);
  run_node(scratch_folder());
  {
    const StateFolder folder(scratch_folder());
    for (const std::string& name : files_of(folder)) damage(folder, name, data);
  }
  accepts([] { run_node(scratch_folder()); });
  const StateFolder folder(scratch_folder());
  for (const std::string& name : files_of(folder)) folder.remove(name);
}

}  // namespace eplc::fuzz
