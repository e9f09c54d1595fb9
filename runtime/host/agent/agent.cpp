#include "runtime/host/agent/agent.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>
#include <list>

#include "runtime/host/agent/installation.h"
#include "runtime/host/net/http_server.h"
#include "runtime/host/net/socket.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr const char* kGetConfiguration = "GET /configuration";
/// How long a node may take over a request that is passed on to it.
constexpr int kControlPatienceS = 600;

/// Nothing for a name that no node can have.
std::optional<std::string> configuration_file(const std::string& node) {
  const auto is_fit = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (node.empty() || !std::all_of(node.begin(), node.end(), is_fit)) return std::nullopt;
  return "configuration-" + node;
}

HttpResponse ask_program(const std::string& state, const std::string& who, const HttpRequest& request) {
  int status = kNotPassedOn;
  try {
    Stream program = dial(control_endpoint(state, Endpoint::Kind::local), {}, "");
    status = 504;
    limit_waiting(program.file(), kControlPatienceS);
    return exchange(program, request.line, control_headers(who, request.header(kNodeHeader)), request.body);
  } catch (const Error& error) {
    return {status, "its program does not answer its agent: " + std::string(error.what())};
  }
}

/// Serves those whom TLS has authenticated.
class AgentDesk {
 public:
  AgentDesk(Loop& loop, const AgentOptions& options)
      : loop_(loop), is_replica_(options.is_replica), installation_(options) {}

  HttpService service_for(const std::string& peer) {
    return {kLargestRequestMiB,
            [this, peer](HttpRequest request, const HttpReply& reply) { serve(peer, std::move(request), reply); },
            [peer](const HttpRequest& request) -> std::optional<HttpResponse> {
              if (is_operator(peer) || (request.line == kGetConfiguration && request.header("content-length") <= "0"))
                return std::nullopt;
              return {{403, "'" + peer + "' is no operator"}};
            },
            [this, peer](const std::string& why) { complaint_.make("refused a request from " + peer + ": " + why); }};
  }

  void tend() {
    installation_.tend();
    for (auto& [answer, reply] : passed_on_) {
      if (is_ready(answer)) reply.send(answer.get());
    }
    passed_on_.remove_if([](const auto& one) { return !one.first.valid(); });
  }

 private:
  void serve(const std::string& peer, HttpRequest request, const HttpReply& reply) {
    if (request.line == "GET /") return reply.send({200, is_replica_ ? kReplicaIsReady : "ready"});
    if (request.line == kGetConfiguration) {
      const HttpResponse response = configuration(peer.substr(0, peer.find('/')));
      return reply.send(response, response.status == 200 ? "application/json" : "text/plain");
    }
    if (!starts_with(request.line, kControlRequest)) return reply.send(obey(peer, request));
    passed_on_.emplace_back(loop_.errand([state = installation_.current_state(), peer, asked = std::move(request)] {
      return ask_program(state, peer, asked);
    }),
                            reply);
  }

  HttpResponse configuration(const std::string& node) const try {
    const std::optional<std::string> file = configuration_file(node);
    const std::optional<Bytes> stored = file ? load_stored(installation_.root().path_of(*file)) : std::nullopt;
    if (!stored) return {404, "there is no configuration for '" + node + "'"};
    return {200, {stored->begin(), stored->end()}};
  } catch (const Error& error) {
    return {500, error.what()};
  }

  HttpResponse obey(const std::string& peer, const HttpRequest& request) {
    HttpResponse response;
    try {
      response = carry_out(request.line, bytes_of(request.body));
    } catch (const Error& error) {
      response = {409, error.what()};
    }
    say(response.status == 200 ? "note" : "warning", peer + ": " + request.line + ": " + response.body);
    return response;
  }

  HttpResponse carry_out(const std::string& line, ByteView body) {
    if (line == "PUT /program") return {200, installation_.install(body, /*abandon=*/false)};
    if (line == "PUT /program?abandon") return {200, installation_.install(body, /*abandon=*/true)};
    if (line == "DELETE /program") return {200, installation_.stop()};
    constexpr std::string_view kConfigure = "PUT /configuration/";
    const auto file = configuration_file(starts_with(line, kConfigure) ? line.substr(kConfigure.size()) : "");
    if (!file) return {404, "the agent knows no such request"};
    installation_.root().store(*file, body);
    return {200, "stored"};
  }

  Loop& loop_;
  const bool is_replica_;
  Installation installation_;
  /// Requests for the program's control port.
  std::list<std::pair<std::future<HttpResponse>, HttpReply>> passed_on_;
  Complaint complaint_;
};

void serve_as_agent(const AgentOptions& options) {
  static volatile std::sig_atomic_t stopping = 0;
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int /*signal*/) { stopping = 1; });
  std::signal(SIGPIPE, SIG_IGN);
  Loop loop;
  std::optional<AgentDesk> desk;
  Port port(loop, options.listen, options.keys, "", Direction::in,
            [&](Connection& connection) { return serve_http(connection, desk->service_for(connection.peer())); });
  if (!port.is_up()) throw Error("cannot listen at " + options.listen.text);
  desk.emplace(loop, options);
  say("note", "the agent of " + options.keys.name + " listens on " + options.listen.place + ":" +
                  std::to_string(options.listen.number));
  while (stopping == 0) {
    constexpr core::Time kTendMs = 200;
    desk->tend();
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
