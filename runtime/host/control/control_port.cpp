#include "runtime/host/control/control_port.h"

#include "runtime/host/net/socket.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

constexpr std::uint32_t kRefusalsLoggedEachSecond = 50;

/// Empty if the line is of another form.
std::string request_name(const HttpRequest& request) {
  return starts_with(request.line, kControlRequest) ? request.line.substr(kControlRequest.size()) : "";
}

/// The owner of the folder could change it by hand, and so is believed.
std::string operator_named_in(const HttpRequest& request) {
  const std::string name = request.header(kOperatorHeader);
  return operator_identity(name.empty() ? "admin" : name);
}

}  // namespace

void ControlRequest::answer(std::string text) const {
  port_->answers_.emplace_back(reply_, HttpResponse{200, std::move(text)});
  Loop::ring(port_->station_.loop.bell()->descriptor());
}

void ControlRequest::refuse(const std::string& why) const {
  port_->log_refusal(quote(name_) + " from " + quote(who_), why);
  port_->answers_.emplace_back(reply_, HttpResponse{409, why});
  Loop::ring(port_->station_.loop.bell()->descriptor());
}

ControlPort::ControlPort(Station& station, ControlOptions options) : station_(station), options_(std::move(options)) {
  handle(kNameRequest, [this](const ControlRequest& request) { request.answer(options_.keys.name); });
}

void ControlPort::begin() {
  if (!options_.folder.empty()) listen(control_endpoint(options_.folder, Endpoint::Kind::local_listen));
  if (!options_.listen) return;
  Endpoint endpoint = *options_.listen;
  endpoint.security = Endpoint::Security::tls;
  listen(endpoint);
}

void ControlPort::listen(const Endpoint& endpoint) {
  ports_.emplace_back(station_.loop, endpoint, options_.keys, "", Direction::in,
                      [this, is_local = !endpoint.is_ip()](Connection& connection) {
                        return serve_http(connection, service_for(connection, is_local));
                      });
}

HttpService ControlPort::service_for(const Connection& connection, bool is_local) {
  const bool is_owner = is_local && is_of_own_user(connection.file());
  const std::string peer = !is_local ? connection.peer() : is_owner ? "the folder's owner" : "another user";
  const auto who = [=](const HttpRequest& request) { return is_owner ? operator_named_in(request) : peer; };
  return {
      kLargestRequestMiB,
      [this, who](HttpRequest request, HttpReply reply) {
        requests_.push_back({*this, who(request), request_name(request), std::move(request.body), std::move(reply)});
      },
      [this, who](const HttpRequest& request) { return screen(request, who(request)); },
      [this, peer](const std::string& why) { log_refusal("a request from " + quote(peer), why); }};
}

std::optional<HttpResponse> ControlPort::screen(const HttpRequest& request, const std::string& who) const {
  if (!is_operator(who)) return {{403, quote(who) + " is no operator"}};
  const std::string& name = options_.keys.name;
  if (const std::string meant = request.header(kNodeHeader);
      !meant.empty() && meant != name && !is_of_node(name, meant))
    return {{421, "this is node " + name + ", not " + quote(meant)}};
  if (handlers_.count(request_name(request)) == 0)
    return {{404, "node " + name + " knows no request " + quote(request.line)}};
  return std::nullopt;
}

core::Time ControlPort::work(core::Time now) {
  for (; !requests_.empty(); requests_.pop_front()) dispatch(std::move(requests_.front()));
  core::Time deadline = core::kNever;
  for (Port& port : ports_) deadline = core::earliest(deadline, port.tend(now));
  return deadline;
}

void ControlPort::dispatch(ControlRequest request) {
  const ControlRequest receipt(*this, request.who_, request.name_, "", request.reply_);
  if (station_.ledger.is_stuck()) return receipt.reply_.send({503, "the node cannot commit anything at present"});
  try {
    Handler(handlers_.at(receipt.name_))(std::move(request));
  } catch (const Error& error) {
    receipt.refuse(error.what());
  } catch (const UsageError& error) {
    receipt.refuse(error.what());
  }
}

core::Time ControlPort::release(core::Time /*now*/, bool durable) {
  if (!durable) return core::kNever;
  for (const auto& [reply, response] : std::exchange(answers_, {})) reply.send(response);
  return core::kNever;
}

void ControlPort::log_refusal(const std::string& what, const std::string& why) {
  ++refused_;
  if (const core::Time second = steady_now() / 1000; std::exchange(second_, second) != second) logged_ = 0;
  if (++logged_ <= kRefusalsLoggedEachSecond) say("warning", "refused " + what + ": " + why);
}

void ControlPort::measure(Metrics& metrics) const { metrics.add("control_refused_total", {}, refused_); }

}  // namespace eplc::host
