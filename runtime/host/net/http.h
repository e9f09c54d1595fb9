#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/host/net/port.h"

// As much HTTP/1.0 as Prometheus and InfluxDB need: one request on each connection.
namespace eplc::host {

struct HttpResponse {
  int status = 0;
  std::string body;
};

/// `request` is like `GET /metrics`, and each of `headers` ends in CRLF. Throws `Error`.
HttpResponse exchange(Stream& server, const std::string& request, const std::string& headers, std::string_view body);

/// Answers the request, and ends the connection.
void send_response(Connection& connection, const HttpResponse& response, const std::string& type);

/// Text as it may stand in a URL's query.
std::string percent_encoded(std::string_view text);

/// Answers `GET path` with a page of plain text, and anything else with 404.
std::unique_ptr<Conversation> serve_page(Connection& connection, std::string path, std::function<std::string()> page);

}  // namespace eplc::host
