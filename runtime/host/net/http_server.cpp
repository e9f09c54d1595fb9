#include "runtime/host/net/http_server.h"

#include <algorithm>
#include <cctype>

#include "runtime/host/text/number_in.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLongestHead = 16 << 10;

void write_response(Connection& connection, const HttpResponse& response, const std::string& type) {
  const std::string head = "HTTP/1.0 " + std::to_string(response.status) +
                           (response.status == 200 ? " OK" : " Refused") + "\r\nContent-Type: " + type + "\r\n" +
                           last_header(response.body);
  append(connection.out(), bytes_of(head));
  append(connection.out(), bytes_of(response.body));
  connection.flush();
}

class RequestReader final : public Conversation {
 public:
  RequestReader(Connection& connection, HttpService service)
      : connection_(connection), service_(std::move(service)), client_(std::make_shared<Connection*>(&connection)) {}
  ~RequestReader() override { *client_ = nullptr; }

  void hear(ByteView bytes) override {
    if (stage_ == Stage::served) return;
    text_.append(text_in(bytes));
    if (stage_ == Stage::head) read_head();
    if (stage_ == Stage::body && text_.size() >= size_) serve();
    if (stage_ == Stage::refused) discard();
  }

  void hear_end() override {
    if (stage_ == Stage::body || (stage_ == Stage::head && !text_.empty())) refuse({400, "the request is cut short"});
  }

 private:
  enum class Stage : std::uint8_t { head, body, served, refused };

  void read_head() {
    const std::size_t end = text_.find(kEndOfHeaders);
    if (std::min(end, text_.size()) > kLongestHead) return refuse({431, "the headers are longer than 16 KiB"});
    if (end == std::string::npos) return;
    const std::size_t line_end = text_.find("\r\n");
    const std::size_t version = text_.rfind(" HTTP/1.", line_end);
    if (version == std::string::npos) return refuse({400, "the request is not in HTTP"});
    request_ = {text_.substr(0, version), text_.substr(line_end, end - line_end)};
    text_.erase(0, end + kEndOfHeaders.size());
    const std::optional<HttpResponse> refusal = screen();
    refusal ? refuse(*refusal) : void(stage_ = Stage::body);
  }

  std::optional<HttpResponse> screen() {
    const std::string length = request_.header("content-length");
    const auto size = number_in<std::uint64_t>(length.empty() ? "0" : length);
    if (!size || !request_.header("transfer-encoding").empty()) return {{411, "the request has no Content-Length"}};
    if (*size > service_.largest_body << 20)
      return {{413, "a request has " + std::to_string(service_.largest_body) + " MiB at most"}};
    size_ = *size;
    return service_.screen ? service_.screen(request_) : std::nullopt;
  }

  void serve() {
    stage_ = Stage::served;
    text_.resize(size_);
    request_.body = std::move(text_);
    connection_.pause_reading(true);
    service_.serve(std::move(request_), HttpReply(client_));
  }

  void refuse(const HttpResponse& refusal) {
    stage_ = Stage::refused;
    if (service_.on_refusal) service_.on_refusal(refusal.body);
    write_response(connection_, refusal, "text/plain");
  }

  /// Closing on a client that still writes would reset the connection, and it might never read why.
  void discard() {
    size_ -= std::min(size_, text_.size());
    text_.clear();
    if (size_ == 0) connection_.close_when_written();
  }

  Connection& connection_;
  const HttpService service_;
  const std::shared_ptr<Connection*> client_;
  Stage stage_ = Stage::head;
  HttpRequest request_;
  std::string text_;
  std::size_t size_ = 0;
};

}  // namespace

std::string HttpRequest::header(std::string_view name) const {
  const std::string start = "\r\n" + std::string(name) + ":";
  const auto at = std::search(headers.begin(), headers.end(), start.begin(), start.end(),
                              [](unsigned char given, char wanted) { return std::tolower(given) == wanted; });
  if (at == headers.end()) return "";
  const std::size_t value =
      std::min(headers.find_first_not_of(" \t", at - headers.begin() + start.size()), headers.size());
  return headers.substr(value, headers.find('\r', value) - value);
}

void HttpReply::send(const HttpResponse& response, const std::string& type) const {
  Connection* connection = std::exchange(*client_, nullptr);
  if (connection == nullptr) return;
  write_response(*connection, response, type);
  connection->close_when_written();
}

std::unique_ptr<Conversation> serve_http(Connection& connection, HttpService service) {
  return std::make_unique<RequestReader>(connection, std::move(service));
}

std::unique_ptr<Conversation> serve_page(Connection& connection, const std::string& path,
                                         std::function<std::string()> page) {
  const auto serve = [wanted = "GET " + path, page = std::move(page)](const HttpRequest& request,
                                                                      const HttpReply& reply) {
    reply.send(request.line == wanted ? HttpResponse{200, page()} : HttpResponse{404}, "text/plain; version=0.0.4");
  };
  return serve_http(connection, {0, serve});
}

}  // namespace eplc::host
