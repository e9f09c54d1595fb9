// Any bytes as a server's answer, and as a request to a node or an agent, over a pair of sockets in this process.
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/host/net/http.h"
#include "runtime/host/net/http_server.h"
#include "runtime/host/net/port.h"
#include "runtime/host/net/socket.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace host;

/// Our end, at which all of `text` waits, and the other, which has said all.
std::pair<File, File> connection_with(std::string_view text) {
  std::pair<File, File> ends = local_connection("the other end");
  ends.second.write(bytes_of(text.substr(0, 32 << 10)));
  shutdown(ends.second.descriptor(), SHUT_WR);
  return ends;
}

void as_answer(std::string_view text) {
  auto [ours, theirs] = connection_with(text);
  Stream server(std::move(ours));
  accepts([&] { require(text.substr(0, 32 << 10).ends_with(exchange(server, "POST /write", "", "row").body)); });
}

void answer(const HttpRequest& request, const HttpReply& reply) {
  require(request.body.size() <= 1 << 20);
  reply.send({200, request.header("eplc-node")});
}

void as_request(std::string_view text) {
  const auto [ours, theirs] = connection_with(text);
  Loop loop;
  Port port(loop, parse_endpoint("fd:" + std::to_string(dup(ours.descriptor()))), {}, "", Direction::in,
            [](Connection& connection) { return serve_http(connection, {1, answer}); });
  for (int turn = 0; turn < 4 && !port.is_exhausted(); ++turn) {
    loop.wait(0);
    port.tend(0);
  }
}

}  // namespace

void test(std::string_view input) {
  as_answer(input);
  as_request(input);
}

}  // namespace eplc::fuzz
