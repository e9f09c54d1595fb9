#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/host/net/http.h"
#include "runtime/host/net/port.h"

namespace eplc::host {

struct HttpRequest {
  /// `PUT /program`
  std::string line;
  /// Each after a CRLF.
  std::string headers;
  std::string body;

  /// `name` is in lower case. Empty if there is no such header.
  std::string header(std::string_view name) const;
};

/// The way back to a client. It may be copied and kept; it does nothing once it has been used or the client has gone.
class HttpReply {
 public:
  explicit HttpReply(std::shared_ptr<Connection*> client) : client_(std::move(client)) {}

  void send(const HttpResponse& response, const std::string& type = "text/plain") const;
  bool is_awaited() const { return *client_ != nullptr; }

 private:
  std::shared_ptr<Connection*> client_;
};

struct HttpService {
  /// In MiB.
  std::size_t largest_body = 0;
  std::function<void(HttpRequest, HttpReply)> serve;
  /// Sees a request before its body is taken, and may give a refusal.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> screen;
  /// Hears why a request was refused before it could be served.
  std::function<void(const std::string&)> on_refusal;
};

/// Reads one request.
std::unique_ptr<Conversation> serve_http(Connection& connection, HttpService service);

/// Answers `GET path` with a page of plain text, and anything else with 404.
std::unique_ptr<Conversation> serve_page(Connection& connection, const std::string& path,
                                         std::function<std::string()> page);

}  // namespace eplc::host
