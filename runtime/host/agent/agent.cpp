#include "runtime/host/agent/agent.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/host/agent/installation.h"
#include "runtime/host/net/http.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLongestHeaders = 16 << 10;
constexpr std::size_t kLargestProgram = 256 << 20;

bool begins_with(std::string_view text, std::string_view prefix) { return text.substr(0, prefix.size()) == prefix; }

/// Nothing for a name that no node can have.
std::optional<std::string> configuration_file(const std::string& node) {
  const auto is_fit = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (node.empty() || !std::all_of(node.begin(), node.end(), is_fit)) return std::nullopt;
  return "configuration-" + node;
}

/// One request, from someone whom TLS has authenticated.
class AgentRequest final : public Conversation {
 public:
  AgentRequest(Connection& connection, Installation& installation)
      : connection_(connection), installation_(installation) {}

  void hear(ByteView bytes) override {
    if (is_answered_) return;
    text_.append(bytes.begin(), bytes.end());
    if (request_.empty() && !read_headers()) return;
    if (request_ == "GET /configuration") return respond(configuration());
    if (!begins_with(connection_.peer(), kOperatorPrefix))
      return respond({403, "'" + connection_.peer() + "' is no operator"});
    if (request_ == "GET /") return respond({200, "ready"});
    if (size_ > kLargestProgram) return respond({413, "a program has 256 MiB at most"});
    if (text_.size() >= size_) respond(obey(bytes_of(std::string_view(text_).substr(0, size_))));
  }

 private:
  /// Leaves the body in `text_`.
  bool read_headers() {
    const std::size_t end = text_.find("\r\n\r\n");
    if (std::min(end, text_.size()) > kLongestHeaders) respond({431, "the headers are too long"});
    if (end > kLongestHeaders) return false;
    std::string headers = text_.substr(0, end);
    text_.erase(0, end + 4);
    request_ = headers.substr(0, headers.find(" HTTP/"));
    for (char& c : headers) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    constexpr std::string_view kLength = "\r\ncontent-length:";
    if (const std::size_t at = headers.find(kLength); at != std::string::npos)
      size_ = std::strtoull(&headers[at + kLength.size()], nullptr, 10);
    return true;
  }

  HttpResponse configuration() const try {
    const std::string node = connection_.peer().substr(0, connection_.peer().find('/'));
    const std::optional<std::string> file = configuration_file(node);
    const std::optional<Bytes> stored = file ? load_stored(installation_.root().path_of(*file)) : std::nullopt;
    if (!stored) return {404, "there is no configuration for '" + node + "'"};
    return {200, {stored->begin(), stored->end()}};
  } catch (const Error& error) {
    return {500, error.what()};
  }

  HttpResponse obey(ByteView body) {
    HttpResponse response;
    try {
      response = carry_out(body);
    } catch (const Error& error) {
      response = {409, error.what()};
    }
    say(response.status == 200 ? "note" : "warning", connection_.peer() + ": " + request_ + ": " + response.body);
    return response;
  }

  HttpResponse carry_out(ByteView body) {
    if (request_ == "PUT /program") return {200, installation_.install(body, /*abandon=*/false)};
    if (request_ == "PUT /program?abandon") return {200, installation_.install(body, /*abandon=*/true)};
    if (request_ == "DELETE /program") return {200, installation_.stop()};
    constexpr std::string_view kConfigure = "PUT /configuration/";
    const auto file = configuration_file(begins_with(request_, kConfigure) ? request_.substr(kConfigure.size()) : "");
    if (!file) return {404, "the agent knows no such request"};
    installation_.root().store(*file, body);
    return {200, "stored"};
  }

  void respond(const HttpResponse& response) {
    const bool is_json = response.status == 200 && request_ == "GET /configuration";
    send_response(connection_, response, is_json ? "application/json" : "text/plain");
    is_answered_ = true;
  }

  Connection& connection_;
  Installation& installation_;
  std::string text_;
  /// `PUT /program`
  std::string request_;
  std::size_t size_ = 0;
  bool is_answered_ = false;
};

void serve_as_agent(const AgentOptions& options) {
  static volatile std::sig_atomic_t stopping = 0;
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int /*signal*/) { stopping = 1; });
  std::signal(SIGPIPE, SIG_IGN);
  Loop loop;
  std::optional<Installation> installation;
  Port port(loop, options.listen, options.keys, "", Direction::in,
            [&](Connection& connection) { return std::make_unique<AgentRequest>(connection, *installation); });
  if (!port.is_up()) throw Error("cannot listen at " + options.listen.text);
  installation.emplace(options);
  say("note", "the agent of " + options.keys.name + " listens on " + options.listen.place + ":" +
                  std::to_string(options.listen.number));
  while (stopping == 0) {
    constexpr core::Time kTendMs = 200;
    installation->tend();
    loop.wait(core::earliest(port.tend(steady_now()), steady_now() + kTendMs));
  }
}

}  // namespace

int run_agent(const std::string& name, const std::vector<std::string>& arguments) try {
  set_log_name(name);
  const AgentOptions options = parse_agent_options(arguments);
  options.help ? void(std::fputs(kAgentHelp, stdout)) : serve_as_agent(options);
  return 0;
} catch (const UsageError& error) {
  say("error", error.what() + std::string("; see --help"));
  return 2;
} catch (const Error& error) {
  say("error", error.what());
  return 1;
}

}  // namespace eplc::host
