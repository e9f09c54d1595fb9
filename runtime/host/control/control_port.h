#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>

#include "runtime/host/control/protocol.h"
#include "runtime/host/link/station.h"
#include "runtime/host/net/http_server.h"

namespace eplc::host {

class ControlPort;

/// What an operator asks of a node. It may be moved away, and answered in a later turn.
class ControlRequest {
 public:
  /// `operator:NAME`
  const std::string& who() const { return who_; }
  const std::string& body() const { return body_; }

  /// The client hears it once every step so far has been committed. Only the first answer or refusal counts.
  void answer(std::string text = {}) const;
  /// It is logged, and the client fails with it.
  void refuse(const std::string& why) const;

 private:
  friend class ControlPort;
  ControlRequest(ControlPort& port, std::string who, std::string name, std::string body, HttpReply reply)
      : port_(&port), who_(std::move(who)), name_(std::move(name)), body_(std::move(body)), reply_(std::move(reply)) {}

  ControlPort* port_;
  std::string who_;
  std::string name_;
  std::string body_;
  HttpReply reply_;
};

struct ControlOptions {
  /// The state folder, whose owner may use the socket in it; empty for none.
  std::string folder;
  /// Where operators reach it over IP, always with TLS.
  std::optional<Endpoint> listen;
  Keys keys;
};

/// Takes operators' requests, and hands each to the duty that has registered for it.
class ControlPort final : public Duty {
 public:
  /// It is called in a turn and outside any step, so it may take steps; also while the station pushes back. If it
  /// throws `Error` or `UsageError`, as a `Decoder` does on a short body, the request is refused: so check first, and
  /// step last.
  using Handler = std::function<void(ControlRequest)>;

  ControlPort(Station& station, ControlOptions options);

  void handle(const std::string& name, Handler handler) { handlers_[name] = std::move(handler); }

  void begin() override;
  core::Time work(core::Time now) override;
  core::Time release(core::Time now, bool durable) override;
  bool is_done() const override { return answers_.empty(); }
  void measure(Metrics& metrics) const override;

 private:
  friend class ControlRequest;

  void listen(const Endpoint& endpoint);
  HttpService service_for(const Connection& connection, bool is_local);
  std::optional<HttpResponse> screen(const HttpRequest& request, const std::string& who) const;
  void dispatch(ControlRequest request);
  void log_refusal(const std::string& what, const std::string& why);

  Station& station_;
  const ControlOptions options_;
  std::map<std::string, Handler> handlers_;
  std::deque<ControlRequest> requests_;
  std::vector<std::pair<HttpReply, HttpResponse>> answers_;
  std::uint64_t refused_ = 0;
  /// Of the refusals in the present second, so that a flood of them cannot fill the log.
  core::Time second_ = 0;
  std::uint32_t logged_ = 0;
  std::list<Port> ports_;
};

}  // namespace eplc::host
