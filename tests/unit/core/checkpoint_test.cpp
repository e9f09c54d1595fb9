#include "runtime/core/checkpoint.h"

#include <doctest/doctest.h>

#include <vector>

namespace eplc::core {
namespace {

/// Two statements, each with a number that starts at -1.
struct TwoStatements {
  explicit TwoStatements(std::uint64_t fingerprint) : second_fingerprint(fingerprint) {}

  template <class Visit>
  void statements(Visit&& visit) {
    visit(1, first);
    visit(second_fingerprint, second);
  }
  template <class IsNew>
  void start(IsNew is_new) {
    if (is_new(1)) first = -1;
    if (is_new(second_fingerprint)) second = -1;
  }

  Env env;
  std::uint64_t second_fingerprint;
  std::int64_t first = 0;
  std::int64_t second = 0;
};

std::vector<std::uint8_t> saved() {
  TwoStatements fragment(2);
  fragment.env.now = 1000;
  fragment.first = 10;
  fragment.second = INT64_MIN;
  const auto save = [&](std::vector<std::uint8_t>& bytes) {
    CheckpointWriter writer(fragment.env, bytes.data(), bytes.size());
    fragment.statements(writer);
    bytes.resize(writer.finish());
  };
  std::vector<std::uint8_t> bytes;
  save(bytes);
  save(bytes);
  return bytes;
}

TEST_CASE("restoring brings back the clock and every statement") {
  TwoStatements fragment(2);
  const std::vector<std::uint8_t> bytes = saved();
  CHECK(restore(fragment, bytes.data(), bytes.size()) == EPLC_OK);
  CHECK(fragment.env.now == 1000);
  CHECK(fragment.first == 10);
  CHECK(fragment.second == INT64_MIN);
}

TEST_CASE("a changed statement alone starts afresh") {
  TwoStatements fragment(3);
  const std::vector<std::uint8_t> bytes = saved();
  CHECK(restore(fragment, bytes.data(), bytes.size()) == EPLC_STATE_RESET);
  CHECK(fragment.first == 10);
  CHECK(fragment.second == -1);
}

TEST_CASE("damaged or cut state is refused, and changes nothing") {
  TwoStatements fragment(2);
  fragment.first = 5;
  for (std::size_t at = 0; at < saved().size(); ++at) {
    std::vector<std::uint8_t> bytes = saved();
    REQUIRE(restore(fragment, bytes.data(), at) == EPLC_CORRUPT);
    bytes[at] ^= 0x10;
    REQUIRE(restore(fragment, bytes.data(), bytes.size()) == EPLC_CORRUPT);
  }
  CHECK(fragment.first == 5);
}

}  // namespace
}  // namespace eplc::core
