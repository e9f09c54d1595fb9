// What queries read from the strings of events: numbers, dates by a pattern, JSON, and patterns of `like` and `regexp`.
// The first line is the pattern, and the rest the text.
#include "runtime/core/scalar/convert.h"
#include "runtime/core/scalar/date_text.h"
#include "runtime/core/scalar/dynamic.h"
#include "runtime/core/scalar/letter_case.h"
#include "runtime/core/scalar/regexp.h"
#include "runtime/core/scalar/text.h"
#include "runtime/host/services.h"
#include "tests/fuzz/target.h"
#include "tests/unit/core/counting_env.h"

void eplc::fuzz::test(std::string_view input) {
  using namespace core;
  const auto string_of = [](const auto& bytes) { return Text{bytes.data(), static_cast<std::uint32_t>(bytes.size())}; };
  const std::string line = take_part(input, '\n');
  // With nothing after them, so that reading past the end is seen.
  const std::vector<char> first(line.begin(), line.end());
  const String pattern = string_of(first);
  const String text = string_of(input);
  CountingEnv env;
  env.services = host::services();

  const Long number = cast<Long>(env, text);
  require(!number.present || cast<Long>(env, to_text(env, number.value)).value == number.value);
  cast<Double>(env, text);
  date_format(env, number, pattern);
  date_parse(env, text, pattern);
  date_parse(env, text, core::text("iso"));
  like(text, pattern, core::text("!"));
  replace(env, text, pattern, text);
  last_index_of(text, pattern);
  lower(env, upper(env, text));
  replace_all(env, text, core::text("(a+)|b"), pattern);
  split(env, text, pattern);
  const Dynamic json = json_value(text.value);
  from_dynamic<String>(env, dynamic_member(json, pattern));
  from_dynamic<List<Long>>(env, dynamic_element(json, 1));
  to_dynamic(env, text);
  env.scratch.clear(env.allocator);
}
