#include "frontend/host/headers.h"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace eplc::frontend {
namespace {

/// Reads `text` as `user.h`, beside `other.h`.
class Header {
 public:
  explicit Header(const std::string& text, const std::string& other = {}) {
    std::string folder = std::filesystem::temp_directory_path() / "eplc-test-XXXXXX";
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    std::ofstream(folder + "/user.h") << text;
    std::ofstream(folder + "/other.h") << other;
    library = read_host_headers({sources.add(folder + "/user.h", text)}, sources, diagnostics, outline);
    std::filesystem::remove_all(folder);
  }

  /// `user.h:2 message`, a line each.
  std::string problems() const {
    std::string all;
    for (const ir::Diagnostic& each : diagnostics.all()) all += sources.cite(each.where) + " " + each.message + "\n";
    return all;
  }

  const ir::HostFunction& function(const std::string& name) const {
    const auto found = std::ranges::find(library.overloads, name, &HostOverload::name);
    REQUIRE_MESSAGE(found != library.overloads.end(), name, problems());
    return found->function;
  }

  /// `(int, string) double`, for each overload.
  std::string signatures(const std::string& name) const {
    std::string all;
    for (const HostOverload& overload : library.overloads) {
      if (overload.name != name) continue;
      std::string parameters;
      for (const ir::HostValue& each : overload.function.parameters) {
        parameters += (parameters.empty() ? "" : ", ") + ir::to_string(each.type);
      }
      const auto& result = overload.function.result;
      all +=
          fmt::format("{}({}){}", all.empty() ? "" : "; ", parameters, result ? " " + ir::to_string(result->type) : "");
    }
    return all;
  }

  std::string behaviour(const std::string& name) const {
    const ir::HostFunction& found = function(name);
    return fmt::format("{}{}{}{}", found.pure ? "pure" : "impure", found.needs.heap ? " heap" : "",
                       found.needs.exceptions ? " exceptions" : "", found.needs.operating_system ? " os" : "");
  }

  std::string refusal(const std::string& name) const {
    const auto found = std::ranges::find(library.refusals, name, &HostRefusal::name);
    return found != library.refusals.end() ? found->reason : "accepted";
  }

  std::string fields(const std::string& name) const {
    const auto found = std::ranges::find(library.structs, name, &HostStruct::name);
    return found != library.structs.end() ? describe(found->fields) : "no struct";
  }

  ir::Sources sources;
  ir::Diagnostics diagnostics;
  HostLibrary library;
  HostOutline outline;

 private:
  static std::string describe(const std::vector<HostField>& fields) {
    std::string all;
    for (const HostField& field : fields) {
      const std::string type = field.members.empty() ? ir::to_string(field.type)
                                                     : "{" + describe(field.members) + (field.type.list ? "}[]" : "}");
      all += (all.empty() ? "" : ", ") + field.name + " " + type;
    }
    return all;
  }
};

const std::string kIncludes =
    "#include <algorithm>\n#include <array>\n#include <cmath>\n#include <cstdint>\n#include <cstdio>\n"
    "#include <cstdlib>\n#include <cstring>\n#include <map>\n#include <optional>\n#include <stdexcept>\n"
    "#include <string>\n#include <string_view>\n#include <vector>\n";

TEST_CASE("structs become event types") {
  const Header header(kIncludes + R"(
    #include "other.h"
    namespace fleet {
    enum class Gear : std::uint8_t { park, drive };
    struct Base { std::int64_t ts; float speed; };
    struct Fix : Base {
      double speed; Point at; std::vector<Point> trail; std::optional<std::string> driver; char plate[8];
      std::uint8_t level; std::uint32_t odometer; Gear gear; std::array<std::int16_t, 3> accel; bool flags[2];
      void* skipped;
     private:
      int secret;
    };
    struct Tree { int value; std::vector<Tree> children; };
    }
    typedef struct { int id; } Plain;
    struct Empty {};)",
                      "struct Point { double x, y; };");
  CHECK(header.problems() == "");
  CHECK(header.fields("fleet.Fix") ==
        "ts long, speed double, at {x double, y double}, trail {x double, y double}[], driver string, plate string, "
        "level short, odometer long, gear int, accel short[], flags boolean[]");
  CHECK(header.fields("fleet.Tree") == "value int, children {value int}[]");
  CHECK(header.fields("Plain") == "id int");
  CHECK(header.fields("Point") == "x double, y double");
  CHECK(header.fields("tm") == "no struct");
  CHECK(header.refusal("Empty").find("public members") != std::string::npos);
  REQUIRE(header.library.included.size() == 1);
  CHECK(header.sources.path(header.library.included[0]).ends_with("/other.h"));
}

TEST_CASE("a function's signature decides its role") {
  using Role = ir::HostFunction::Role;
  const Header header(kIncludes + R"(
    struct Tick { long ts; };
    namespace geo { inline double twice(double x) { return 2 * x; } inline int twice(int x) { return 2 * x; } }
    struct Util { static std::optional<int> find(const std::string& text, std::int64_t from = 0); int member(); };
    double total(const std::vector<double>& values);
    std::vector<std::string> words(const char* text);
    void log(std::string_view line);
    std::vector<Tick> all_ticks(int count);
    std::optional<Tick> next_tick();
    float wide(unsigned); int wide(long); bool wide(unsigned long);
    void change(int& x);
    Tick make();
    int print(const char*, ...);
    template <class T> T same(T x) { return x; })");
  CHECK(header.signatures("geo.twice") == "(double) double; (int) int");
  CHECK(header.function("geo.twice").name == "geo::twice");
  CHECK(header.signatures("Util.find") == "(string, long) int; (string) int");
  CHECK(header.function("Util.find").parameters[0].spelling == "::std::string");
  CHECK(header.function("Util.find").parameters[1].spelling.ends_with("int64_t"));
  CHECK(header.signatures("Util.member") == "");
  CHECK(header.signatures("wide") == "(long) int");
  CHECK(header.signatures("total") == "(double[]) double");
  CHECK(header.signatures("words") == "(string) string[]");
  CHECK(header.function("log").role == Role::sink);
  CHECK(header.function("all_ticks").role == Role::source);
  CHECK(header.function("next_tick").role == Role::source);
  CHECK(header.refusal("change") == "no query type can be passed as 'int &'");
  CHECK(header.refusal("make") == "no query type can hold its result, 'Tick'");
  CHECK(header.refusal("print") == "it takes a varying number of arguments");
  CHECK(header.refusal("same").starts_with("it is a template"));
}

TEST_CASE("purity and needs are found from bodies") {
  const Header header(kIncludes + R"(
    constexpr double kTable[] = {1, 2};
    inline int counter = 0;
    inline double math(double x) { return std::max(std::sqrt(x), std::abs(std::sin(x))) + kTable[1] + std::pow(x, 2); }
    inline bool text(std::string_view s, const char* t) { return s.size() > std::strlen(t) && s == t; }
    inline int sorted(int x) { std::array<int, 3> a{3, x, 1}; std::sort(a.begin(), a.end()); return a[1]; }
    inline std::optional<int> maybe(int x) { if (x > 0) return x; return std::nullopt; }
    inline int even(int n);
    inline int odd(int n) { return n == 0 ? 0 : even(n - 1); }
    inline int even(int n) { return n == 0 ? counter : odd(n - 1); }
    inline int remembers(int x) { static int last; return last += x; }
    inline int port() { return *reinterpret_cast<volatile int*>(0x4000); }
    inline int allocates(int x) { int* p = new int(x); x = *p; delete p; return x; }
    inline int throws(int x) { if (x < 0) throw x; return x; }
    inline std::string joins(const std::string& s) { return s + "!"; }
    inline int looks_up(int x) { std::map<int, int> m{{1, 2}}; std::vector<int> v(3); return m[x] + v.at(x); }
    inline int prints(int x) { return std::printf("%d", x); }
    inline int dice() { return std::rand(); }
    struct Noisy { int x; ~Noisy() { std::puts(""); } };
    inline int destroys(int x) { Noisy n{x}; return n.x; }
    inline int by_default(int x = counter) { return x; }
    inline int in_lambda(int x) { return [&] { return x + counter; }(); }
    int unseen(int x);
    [[eplc::target("wearable"), eplc::cost(120)]] inline int pinned(int x) { return unseen(x); })");
  CHECK(header.problems() == "");
  for (const std::string name : {"math", "text", "sorted", "maybe"})
    CHECK_MESSAGE(header.behaviour(name) == "pure", name);
  for (const std::string name : {"odd", "remembers", "port", "by_default", "in_lambda", "pinned"}) {
    CHECK_MESSAGE(header.behaviour(name) == "impure", name);
  }
  CHECK(header.behaviour("allocates") == "pure heap");
  CHECK(header.behaviour("throws") == "pure exceptions");
  CHECK(header.behaviour("joins") == "pure heap exceptions");
  CHECK(header.behaviour("looks_up") == "pure heap exceptions");
  for (const std::string name : {"prints", "dice", "destroys", "unseen"}) {
    CHECK_MESSAGE(header.behaviour(name) == "impure heap exceptions os", name);
  }
  CHECK(header.function("pinned").target == "wearable");
  CHECK(header.function("pinned").cost == 120);
}

TEST_CASE("an aggregate is a plain class with enter, leave and value") {
  const Header header(R"(
    class [[eplc::cost(9)]] Dot {
     public:
      void enter(double a, double b) { sum_ += a * b; }
      void leave(double a, double b) { sum_ -= a * b; }
      double value() const { return sum_; }
     private:
      double sum_ = 0;
    };
    struct NoLeave { void enter(int); int value(); };
    struct NoValue { void enter(int); void leave(int); };
    struct Points { int* p; void enter(int); void leave(int); int value(); };
    struct NoDefault { NoDefault(int); void enter(int); void leave(int); int value(); };)");
  CHECK(header.signatures("Dot") == "(double, double) double");
  CHECK(header.function("Dot").role == ir::HostFunction::Role::aggregate);
  CHECK(header.function("Dot").state_bytes == 8);
  CHECK(header.function("Dot").cost == 9);
  CHECK(header.behaviour("Dot") == "pure");
  CHECK(header.refusal("NoLeave").find("'leave'") != std::string::npos);
  CHECK(header.refusal("NoValue").find("'value()'") != std::string::npos);
  CHECK(header.refusal("Points").find("no pointer") != std::string::npos);
  CHECK(header.refusal("NoDefault").find("default constructor") != std::string::npos);
}

TEST_CASE("a trimmed header keeps what its wanted names reach, on the same lines") {
  const Header header(R"(#include <cmath>
#include <iostream>
#include <unistd.h>
#define SQUARE(x) times(x, x)
#define FAIL_NOW() gone_1()
#define DEFINE(name) inline int name() { throw 1; }
DEFINE(gone_1);
typedef struct { int v; } kept_1;
inline kept_1 operator+(kept_1 a, kept_1 kept_2) { return {a.v + kept_2.v}; }
enum { kept_3 = 1 };
template <class T> T times(T kept_4, T b) { return kept_4 * b; }
struct Scale { static int gain(); };
inline int Scale::gain() { int kept_5 = 2; return kept_5; }
struct gone_2 { ~gone_2(); };
inline gone_2::~gone_2() { close(0); }
inline std::ostream& operator<<(std::ostream& out, const gone_2&) { return out; }
static gone_2 gone_3;
extern "C" int gone_4();
static int table[4];
inline bool kept_6() { table[0] = 1; return true; }
static const bool kept_7 = kept_6();
inline int kept_8() { return 0; }
namespace app {
[[nodiscard]] [[deprecated("gone_5")]] inline int gone_6() {
#ifdef OTHER_PROCESSOR
  return 1;
#endif
  throw FAIL_NOW();
}
// Unlike the other, this one does not throw.
inline int wanted(int v) { return SQUARE((kept_1{v} + kept_1{kept_3}).v) * Scale::gain() + table[0]; }
#ifdef OTHER_PROCESSOR
int unseen = kept_8();
#endif
})");
  REQUIRE(header.problems().empty());
  const ir::FileId file = header.library.headers.front();
  const std::string text = TrimmedHeaders(header.outline, {"wanted"}).text(file, header.sources);
  CAPTURE(text);
  CHECK(Header(text).problems().empty());
  CHECK(text.starts_with("#include <cmath>\n#include <istream>\n\n#define"));
  for (char n = '1'; n <= '8'; ++n) {
    CHECK(text.find(std::string("kept_") + n) != std::string::npos);
    CHECK(text.find(std::string("gone_") + n, text.find("#define DEFINE")) == std::string::npos);
  }
  CHECK(text.find("inline int kept_8") != std::string::npos);
  CHECK(std::ranges::count(text, '\n') == std::ranges::count(header.sources.text(file), '\n') + 2);
}

TEST_CASE("errors point at the user's files") {
  CHECK(Header("\nint f() { return y; }").problems() == "user.h:2 use of undeclared identifier 'y'\n");
  CHECK(Header("#include \"other.h\"", "\n\nint x = ;").problems() == "other.h:3 expected expression\n");
  CHECK(Header("#include \"none.h\"").problems() == "user.h:1 'none.h' file not found\n");
  CHECK(Header("#include <array>\n\nstd::array<void, 1> a;").problems().starts_with("user.h:3 "));
  CHECK(Header("[[eplc::target(\"moon\")]] int f();").problems().starts_with("user.h:1 eplc::target needs"));
  CHECK(Header("[[eplc::cost(-1)]] int f();").problems().starts_with("user.h:1 eplc::cost needs"));
}

}  // namespace
}  // namespace eplc::frontend
