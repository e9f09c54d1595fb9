#include "codegen/text.h"

#include <algorithm>
#include <cctype>

namespace eplc::codegen {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_printable(char c) { return c >= ' ' && c <= '~'; }
char lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// What the headers of glibc and newlib define in lower case, beyond the keywords of later standards.
bool is_library_macro(const std::string& name) {
  static constexpr std::string_view kMacros =
      " d_fileno fd_set h_addr h_errno ifa_broadaddr ifa_dstaddr ifc_buf ifc_req imaginary physadr quad s6_addr"
      " s6_addr16 s6_addr32 sa_handler sa_sigaction sched_priority si_addr si_addr_lsb si_arch si_band si_call_addr"
      " si_fd si_int si_lower si_overrun si_pid si_pkey si_ptr si_status si_stime si_syscall si_timerid si_uid"
      " si_upper si_utime si_value signgam st_atime st_ctime st_mtime strtodf tzname ";
  return kMacros.find(' ' + name + ' ') != std::string_view::npos || name.starts_with("ifr_") ||
         name.starts_with("sigev_notify_");
}

bool is_reserved(const std::string& name) {
  static constexpr std::string_view kWords =
      " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await co_return"
      " co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default delete"
      " do double dynamic_cast else enum errno explicit export extern false fields float for friend goto head i386 if"
      " inline int linux long math_errhandling mutable namespace new noexcept noreturn not not_eq null nullptr operator"
      " or or_eq parts private protected public register reinterpret_cast requires restrict return short signed sizeof"
      " static static_assert static_cast std stderr stdin stdout struct switch template this thread_local throw true"
      " try typedef typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq ";
  return kWords.find(' ' + name + ' ') != std::string_view::npos || is_library_macro(name) || name.ends_with("_t") ||
         name.starts_with("eplc_");
}

}  // namespace

std::string block(std::string_view head, std::string_view body) { return fmt::format("{} {{\n{}\n}}", head, body); }

std::string only_if(std::string_view condition, std::string_view body) {
  if (condition.empty() || body.empty()) return std::string(body);
  const bool one_statement = body.find('\n') == std::string_view::npos && !body.starts_with("if ");
  return one_statement ? fmt::format("if ({}) {}", condition, body) : block(fmt::format("if ({})", condition), body);
}

std::string identifier(std::string_view name) {
  constexpr std::size_t kLongest = 48;
  std::string result;
  for (const char c : name.substr(0, kLongest)) {
    if (is_upper(c) || is_lower(c) || is_digit(c)) {
      result += c;
    } else if (!result.empty() && result.back() != '_') {
      result += '_';
    }
  }
  if (result.ends_with('_')) result.pop_back();
  if (result.empty()) return "value";
  return is_digit(result.front()) ? "v" + result : result;
}

std::string snake_case(std::string_view name) {
  std::string result;
  char previous = '_';
  for (const char c : identifier(name)) {
    if (is_upper(c) && is_lower(previous)) result += '_';
    result += lower(c);
    previous = c;
  }
  return result;
}

std::string pascal_case(std::string_view name) {
  std::string result;
  char previous = '_';
  for (const char c : identifier(name)) {
    if (c != '_') result += previous == '_' && is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
    previous = c;
  }
  return result;
}

std::string member_name(std::string_view name) {
  std::string result = identifier(name);
  // Types and macros begin with a capital.
  if (is_upper(result.front())) result = snake_case(result);
  return is_reserved(result) ? result + '_' : result;
}

std::string quoted(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += is_printable(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string comment_text(std::string_view text) {
  constexpr std::size_t kLongest = 300;
  std::string result;
  for (const char c : text) {
    if (result.size() >= kLongest) return result + " ...";
    const char previous = result.empty() ? ' ' : result.back();
    const bool space = std::isspace(static_cast<unsigned char>(c)) != 0;
    if ((c == '/' && (previous == '*' || previous == '?')) || (c == '*' && previous == '/')) result += ' ';
    if (!space || previous != ' ') result += space ? ' ' : is_printable(c) && c != '\\' ? c : '.';
  }
  return result;
}

std::string Namer::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int n = 2; !taken_.insert(name).second; ++n)
    name = fmt::format("{}{}{}", wanted, wanted.ends_with('_') ? "" : "_", n);
  return name;
}

}  // namespace eplc::codegen
