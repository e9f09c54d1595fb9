#include "codegen/text.h"

#include <doctest/doctest.h>

namespace eplc::codegen {
namespace {

TEST_CASE("a member name is no keyword, type or macro") {
  CHECK(member_name("count(*)") == "count");
  CHECK(member_name("localAvgLoad") == "localAvgLoad");
  CHECK(member_name("class") == "class_");
  CHECK(member_name("NULL") == "null_");
  CHECK(member_name("Int") == "int_");
  CHECK(member_name("int32_t") == "int32_t_");
  CHECK(member_name("-1*a") == "v1_a");
  CHECK(member_name("__é") == "value");
}

TEST_CASE("a name is handed out once") {
  Namer namer;
  CHECK(namer.claim("a_2") == "a_2");
  CHECK(namer.claim("a") == "a");
  CHECK(namer.claim("a") == "a_3");
}

TEST_CASE("users' text cannot leave a string or a comment") {
  CHECK(codegen::quoted("a\"\\\n1") == R"("a\"\\\0121")");
  CHECK(comment_text("a */ b\n#error x \\") == "a * / b #error x .");
}

}  // namespace
}  // namespace eplc::codegen
