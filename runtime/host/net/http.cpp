#include "runtime/host/net/http.h"

#include <cctype>
#include <cstdio>

namespace eplc::host {
namespace {

constexpr std::size_t kLongestRequest = 16 << 10;
constexpr std::size_t kLongestResponse = 256 << 20;
constexpr std::string_view kEndOfHeaders = "\r\n\r\n";

std::string content_length(std::string_view body) {
  return "Content-Length: " + std::to_string(body.size()) + std::string(kEndOfHeaders);
}

class PageRequest final : public Conversation {
 public:
  PageRequest(Connection& connection, std::string path, std::function<std::string()> page)
      : connection_(connection), wanted_("GET " + std::move(path) + " "), page_(std::move(page)) {}

  void hear(ByteView bytes) override {
    request_.append(bytes.begin(), bytes.end());
    if (request_.size() > kLongestRequest) return connection_.close();
    if (request_.find(kEndOfHeaders) == std::string::npos) return;
    const bool found = request_.compare(0, wanted_.size(), wanted_) == 0;
    send_response(connection_, {found ? 200 : 404, found ? page_() : ""}, "text/plain; version=0.0.4");
  }

 private:
  Connection& connection_;
  std::string wanted_;
  std::function<std::string()> page_;
  std::string request_;
};

}  // namespace

HttpResponse exchange(Stream& server, const std::string& request, const std::string& headers, std::string_view body) {
  server.write_all(request + " HTTP/1.0\r\n" + headers + content_length(body));
  server.write_all(body);
  std::string text;
  while (text.size() < kLongestResponse && server.read_some(text)) {
  }
  const std::size_t headers_end = text.find(kEndOfHeaders);
  if (text.compare(0, 7, "HTTP/1.") != 0 || headers_end == std::string::npos || headers_end < 12)
    throw Disconnected(server.file().name() + " did not answer in HTTP");
  return {static_cast<int>(std::strtol(text.substr(9, 3).c_str(), nullptr, 10)),
          text.substr(headers_end + kEndOfHeaders.size())};
}

void send_response(Connection& connection, const HttpResponse& response, const std::string& type) {
  const std::string text = "HTTP/1.0 " + std::to_string(response.status) +
                           (response.status == 200 ? " OK" : " Refused") + "\r\nContent-Type: " + type + "\r\n" +
                           content_length(response.body) + response.body;
  connection.out().assign(text.begin(), text.end());
  connection.pause_reading(true);
  connection.close_when_written();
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

std::unique_ptr<Conversation> serve_page(Connection& connection, std::string path, std::function<std::string()> page) {
  return std::make_unique<PageRequest>(connection, std::move(path), std::move(page));
}

}  // namespace eplc::host
