#pragma once

#include <string>
#include <string_view>

#include "runtime/host/net/stream.h"

// As much HTTP/1.0 as Prometheus, InfluxDB and our own requests need: one request on each connection.
namespace eplc::host {

struct HttpResponse {
  int status = 0;
  std::string body;
};

/// `request` is like `GET /metrics`, and each of `headers` ends in CRLF. Throws `Error`.
HttpResponse exchange(Stream& server, const std::string& request, const std::string& headers, std::string_view body);

inline constexpr std::string_view kEndOfHeaders = "\r\n\r\n";

/// `Content-Length`, and the end of the headers.
std::string last_header(std::string_view body);

/// Text as it may stand in a URL's query.
std::string percent_encoded(std::string_view text);

}  // namespace eplc::host
