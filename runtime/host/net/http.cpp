#include "runtime/host/net/http.h"

#include <cctype>
#include <cstdio>

namespace eplc::host {
namespace {

constexpr std::size_t kLongestResponse = 257 << 20;

}  // namespace

std::string last_header(std::string_view body) {
  return "Content-Length: " + std::to_string(body.size()) + std::string(kEndOfHeaders);
}

HttpResponse exchange(Stream& server, const std::string& request, const std::string& headers, std::string_view body) {
  server.write_all(request + " HTTP/1.0\r\n" + headers + last_header(body));
  server.write_all(body);
  std::string text;
  while (text.size() < kLongestResponse && server.read_some(text)) {
  }
  const std::size_t headers_end = text.find(kEndOfHeaders);
  if (text.compare(0, 7, "HTTP/1.") != 0 || headers_end == std::string::npos || headers_end < 12)
    throw Disconnected(server.file().name() + " did not answer in HTTP");
  constexpr std::string_view kLength = "\r\nContent-Length:";
  const std::size_t length = text.rfind(kLength, headers_end);
  const std::size_t promised =
      length == std::string::npos ? 0 : std::strtoull(&text[length + kLength.size()], nullptr, 10);
  if (text.size() - headers_end - kEndOfHeaders.size() < promised)
    throw Disconnected("the answer of " + server.file().name() + " is cut short");
  return {static_cast<int>(std::strtol(text.substr(9, 3).c_str(), nullptr, 10)),
          text.substr(headers_end + kEndOfHeaders.size())};
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    char piece[4];
    std::snprintf(piece, sizeof piece, std::isalnum(c) != 0 ? "%c" : "%%%02X", c);
    encoded += piece;
  }
  return encoded;
}

}  // namespace eplc::host
