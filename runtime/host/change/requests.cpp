#include "runtime/host/change/requests.h"

namespace eplc::host {

void take_change_requests(ControlPort& control, Changes& changes) {
  const auto handle = [&](const char* name, auto serve) {
    control.handle(name, [serve](const ControlRequest& request) {
      Decoder in(bytes_of(request.body()));
      Bytes answer;
      Encoder out(answer);
      serve(in, out, request.who());
      request.answer(std::string(text_in(bytes_of(answer))));
    });
  };
  using Who = const std::string&;
  handle(kStandingRequest, [&changes](Decoder& /*in*/, Encoder& out, Who /*who*/) { put(out, changes.standing()); });
  handle(kHomeRequest, [&changes](Decoder& /*in*/, Encoder& /*out*/, Who /*who*/) { changes.stay_home(); });
  handle(kPrepareRequest, [&changes](Decoder& in, Encoder& /*out*/, Who who) {
    const Change change = take_change(in);
    changes.prepare(change, in.bytes());
    say("note", who + " has prepared a change to program " + change.to);
  });
  handle(kPromiseRequest, [&changes](Decoder& in, Encoder& out, Who /*who*/) { out(changes.promise(in.number())); });
  handle(kCommitRequest, [&changes](Decoder& in, Encoder& /*out*/, Who /*who*/) {
    const std::uint64_t id = in.number();
    changes.commit(id, in.number<core::Time>());
  });
  handle(kAbortRequest, [&changes](Decoder& in, Encoder& /*out*/, Who /*who*/) { changes.abort(in.number()); });
}

}  // namespace eplc::host
