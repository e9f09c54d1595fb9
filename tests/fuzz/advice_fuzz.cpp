// Any bytes as what neighbours tell each other beside rows: an order of a control line, figures of load, a claim to a
// witness, and a change to a standby's folder.
#include <filesystem>

#include "runtime/core/control/message.h"
#include "runtime/host/load/figures.h"
#include "runtime/host/replica/claim.h"
#include "runtime/host/replica/copy.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace host;

Bytes written(const core::control::Message& message) {
  Bytes bytes(write_message(message, nullptr, 0));
  write_message(message, bytes.data(), bytes.size());
  return bytes;
}

void as_order(ByteView input) {
  const core::control::Message message = core::control::read_message(input);
  if (message.kind == core::control::Message::Kind::unknown) return;
  const Bytes once = written(message);
  require(written(core::control::read_message(bytes_of(once))) == once);
}

/// The solver must get no share above 1, and nothing that is not a number.
void as_figures(ByteView input) {
  LoadModel model;
  model.sources.resize(2);
  model.resources.resize(1);
  model.drops.resize(2);
  Figures figures(model);
  Decoder in(input);
  if (!accepts([&] { figures.read(in, model); })) return;
  for (const std::optional<double>& rate : figures.rates) require(rate.value_or(0) >= 0);
  for (const double keep : figures.keeps) require(keep >= 0 && keep <= 1);
}

void as_claim(ByteView input) {
  Packet packet;
  packet.kind = core::delivery::Kind::advice;
  packet.payload = input;
  if (const std::optional<Claim> claim = Claim::in(packet)) require(claim->node.size() < input.size);
}

/// Nothing may be written outside the folder.
void as_copy(ByteView input) {
  FolderCopy copy(scratch_folder() + "/standby");
  Decoder in(input);
  accepts([&] { copy.change(in.number<TwinSays>(), in); });
  copy.clear();
  require(std::distance(std::filesystem::directory_iterator(scratch_folder()), {}) == 1);
}

}  // namespace

void test(std::string_view input) {
  for (const auto read : {as_order, as_figures, as_claim, as_copy}) read(bytes_of(input));
}

}  // namespace eplc::fuzz
