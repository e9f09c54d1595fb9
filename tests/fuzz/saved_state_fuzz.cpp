// Saved state with some bytes changed. As it is, it must be refused and change nothing. With its checksum made right,
// it must load or be refused, and leak nothing.
#include "runtime/core/checkpoint.h"
#include "runtime/core/storage/ring.h"
#include "tests/fuzz/target.h"
#include "tests/unit/core/counting_env.h"

namespace eplc::fuzz {
namespace {

using namespace core;
using Bytes = std::vector<std::uint8_t>;

struct Statements {
  template <class Visit>
  void statements(Visit&& visit) {
    visit(1, number, name);
    visit(2, fixed, growing);
  }
  template <class IsNew>
  void start(IsNew /*is_new*/) {}

  Bytes save() {
    Bytes bytes(1 << 16);
    CheckpointWriter writer(env, bytes.data(), bytes.size());
    statements(writer);
    bytes.resize(writer.finish());
    return bytes;
  }

  CountingEnv env;
  Double number;
  String name;
  Ring<Long, 4> fixed;
  Ring<String, kGrowing> growing;
};

void seal(Bytes& bytes) {
  const std::size_t size = bytes.size() - checkpoint_format::kChecksumBytes;
  const std::uint64_t sum = checkpoint_format::checksum(bytes.data(), size);
  std::memcpy(&bytes[size], &sum, sizeof sum);
}

}  // namespace

void test(std::string_view input) {
  FuzzedDataProvider data = choices(input);
  Statements fragment;
  for (int i = 0; i < 3; ++i) fragment.fixed.push(fragment.env, Long(i));
  const Bytes sound = fragment.save();
  Bytes bytes = sound;
  while (data.remaining_bytes() > 0) {
    const auto at = bytes.begin() + data.ConsumeIntegralInRange<int>(0, static_cast<int>(bytes.size()) - 1);
    *(data.ConsumeBool() ? at : bytes.insert(at, 0)) = data.ConsumeIntegral<std::uint8_t>();
  }
  require(bytes == sound || restore(fragment, bytes.data(), bytes.size()) == EPLC_CORRUPT);
  require(fragment.save() == sound);
  seal(bytes);
  restore(fragment, bytes.data(), bytes.size());
  fragment.statements([&](std::uint64_t /*fingerprint*/, auto&... parts) { (reset(fragment.env, parts), ...); });
  require(fragment.env.taken == 0);
}

}  // namespace eplc::fuzz
