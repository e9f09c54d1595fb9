// Prints the results of the second half of some events: after the first half, or after `load FILE` in its place.
// `save FILE` writes the state after the first half.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "eplc_query.cpp"

namespace {

constexpr int kHalf = 500;
bool printing = false;

void print(void* /*user*/, const eplc_result* result, size_t count) {
  for (; printing && count > 0; --count, result = eplc_next_result(result)) {
    const eplc::core::OutputInfo& output = eplc::core::eplc_query_descriptor()->outputs[result->output];
    std::printf("%s %ld", output.name, static_cast<long>(result->time));
    for (std::uint32_t i = 0; i < output.field_count; ++i) {
      double value = 0;
      std::memcpy(&value, reinterpret_cast<const char*>(result) + output.fields[i].offset, sizeof value);
      std::printf(" %.17g", value);
    }
    std::puts("");
  }
}

void push(eplc_query_fragment* fragment, int from, int to) {
  std::vector<std::int64_t> times;
  std::vector<std::int32_t> keys;
  std::vector<double> values;
  for (std::int64_t i = from; i < to; ++i) {
    times.push_back(i);
    keys.push_back(static_cast<std::int32_t>(i * i % 31 % 7));
    values.push_back(static_cast<double>(i * i * 7919 % 1009) / 100);
  }
  const eplc_column columns[] = {{times.data(), nullptr}, {keys.data(), nullptr}, {values.data(), nullptr}};
  eplc_query_push_S_batch(fragment, times.size(), times.data(), columns);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string mode = count > 2 ? arguments[1] : "";
  std::vector<std::uint64_t> memory((eplc_query_size() / 8) + 1);
  auto* fragment = reinterpret_cast<eplc_query_fragment*>(memory.data());
  eplc_config config{};
  config.on_results = print;
  config.allocator.allocate = [](void* /*user*/, size_t size) { return std::malloc(size); };
  config.allocator.release = [](void* /*user*/, void* bytes, size_t /*size*/) { std::free(bytes); };
  eplc_query_init(fragment, &config);
  if (mode == "load") {
    std::ifstream file(arguments[2], std::ios::binary);
    const std::vector<std::uint8_t> state(std::istreambuf_iterator<char>(file), {});
    if (eplc_query_restore(fragment, state.data(), state.size()) != EPLC_OK) return 1;
  } else {
    push(fragment, 0, kHalf);
  }
  if (mode == "save") {
    std::vector<std::uint8_t> state(eplc_query_save(fragment, nullptr, 0));
    eplc_query_save(fragment, state.data(), state.size());
    std::ofstream(arguments[2], std::ios::binary).write(reinterpret_cast<const char*>(state.data()), state.size());
  }
  printing = true;
  push(fragment, kHalf, 2 * kHalf);
  eplc_query_destroy(fragment);
}
