// With their own headers in sight, our declarations of the libraries' functions are checked against them.
#define EPLC_CHECK_IMPORTS

#include <doctest/doctest.h>
#include <mosquitto.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sqlite3.h>

#include <cstddef>
#include <random>

#include "runtime/host/link/framing.h"
#include "runtime/host/live/live_clock.h"
#include "runtime/host/live/mosquitto.h"
#include "runtime/host/live/sqlite.h"
#include "runtime/host/live/watermarks.h"
#include "runtime/host/net/endpoint.h"
#include "runtime/host/net/openssl.h"

namespace eplc::host {
namespace {

static_assert(OpenSsl::kPem == SSL_FILETYPE_PEM &&
              OpenSsl::kRequirePeer == (SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT));
static_assert(OpenSsl::kSetMode == SSL_CTRL_MODE && OpenSsl::kSetHostName == SSL_CTRL_SET_TLSEXT_HOSTNAME);
static_assert(OpenSsl::kSetLowestVersion == SSL_CTRL_SET_MIN_PROTO_VERSION && OpenSsl::kTls12 == TLS1_2_VERSION);
static_assert(OpenSsl::kModes == (SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_NO_AUTO_CHAIN | SSL_MODE_RELEASE_BUFFERS));
static_assert(OpenSsl::kWantsToRead == SSL_ERROR_WANT_READ && OpenSsl::kWantsToWrite == SSL_ERROR_WANT_WRITE);
static_assert(OpenSsl::kCommonName == NID_commonName);
static_assert(Sqlite::kOk == SQLITE_OK && Sqlite::kRow == SQLITE_ROW && Sqlite::kDone == SQLITE_DONE);
static_assert(sizeof(Mosquitto::Message) == sizeof(mosquitto_message) &&
              offsetof(Mosquitto::Message, size) == offsetof(mosquitto_message, payloadlen) &&
              offsetof(Mosquitto::Message, retained) == offsetof(mosquitto_message, retain));

TEST_CASE("an address that leaves the machine means TLS, and a listener without one stays on it") {
  for (const char* text : {"tcp:192.0.2.1:1", "listen:0.0.0.0:1", "mqtt://broker/t", "influx://127.0.0.1.example/db"})
    CHECK(parse_endpoint(text).uses_tls());
  for (const char* text : {"tcp:localhost:1", "tcp:[::1]:1", "listen:1", "mqtt://127.0.0.2/t", "serial:/dev/ttyS0"})
    CHECK_FALSE(parse_endpoint(text).uses_tls());
  CHECK(parse_endpoint("listen:1").place == "127.0.0.1");
}

TEST_CASE("the live clock neither repeats nor sticks when the wall clock goes back an hour and on eight") {
  constexpr core::Time kHour = 3'600'000;
  core::Time wall = 1000 * kHour;
  core::Time steady = 0;
  LiveClock clock;
  clock.start(wall, steady, 0);
  core::Time shown = wall;
  const auto run = [&](core::Time span) {
    for (const core::Time end = steady + span; steady < end;) {
      const core::Time now = clock.now(wall += 100, steady += 100);
      REQUIRE(now - shown >= 90);
      REQUIRE(now - shown <= 100 * LiveClock::kFastest);
      shown = now;
    }
  };
  wall -= kHour;
  run(60'000);
  CHECK(shown > wall);
  wall += 8 * kHour;
  run(60'000);
  CHECK(shown == wall);
}

TEST_CASE("the watermark waits for the slowest device until that is idle, and then follows the clock") {
  Watermarks marks;
  marks.hear(1, 100, 50, 0);
  marks.hear(2, 900, 50, 20);
  CHECK(marks.presumed(49) == 100);
  CHECK(marks.reaches(1000) == 50);
  CHECK(marks.presumed(50) == 900);
  CHECK(marks.presumed(100) == 930);
  CHECK(marks.reaches(1000) == 170);
}

TEST_CASE("packets come through a stream in any pieces, and damaged ones do not") {
  struct Gatherer : Deframer::Listener {
    void hear_packet(const Packet& packet) override {
      payloads.emplace_back(packet.payload.begin(), packet.payload.end());
    }
    void hear_bare_frame(ByteView /*frame*/) override { FAIL("a packet was taken for a bare frame"); }
    std::vector<Bytes> payloads;
  } gatherer;
  std::mt19937 dice(1);
  std::vector<Bytes> whole;
  Bytes stream;
  for (int n = 0; n < 300; ++n) {
    Bytes payload(dice() % 2000);
    for (std::uint8_t& byte : payload) byte = static_cast<std::uint8_t>(0xC0 + (dice() % 32));
    put_packet(stream, {core::delivery::Kind::wide, 0, dice(), 0, 0, 0, bytes_of(payload)});
    if (n % 7 == 6) stream[stream.size() - 3] ^= 1;
    if (n % 7 != 6) whole.push_back(payload);
  }
  Deframer deframer;
  for (ByteView rest = bytes_of(stream); rest.size > 0;) {
    const auto piece = std::min<std::uint32_t>(rest.size, 1 + (dice() % 50));
    REQUIRE(deframer.hear({rest.data, piece}, gatherer));
    rest = core::delivery::drop_front(rest, piece);
  }
  CHECK(gatherer.payloads == whole);
}

}  // namespace
}  // namespace eplc::host
