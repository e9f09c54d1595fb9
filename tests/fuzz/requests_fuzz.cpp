// Any bytes as what programs tell each other: a change and its answer, a parcel of a Flink job, and a model of load.
#include "runtime/host/change/change.h"
#include "runtime/host/flink/parcel.h"
#include "runtime/host/load/model.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using namespace host;

template <class Message>
Bytes encoded(const Message& message) {
  Bytes bytes;
  Encoder out(bytes);
  put(out, message);
  return bytes;
}

/// What is accepted must be written so that it reads the same.
template <class Take>
void comes_back(std::string_view input, Take take) {
  Bytes once;
  Decoder in(bytes_of(input));
  if (!accepts([&] { once = encoded(take(in)); })) return;
  Decoder again(bytes_of(once));
  require(encoded(take(again)) == once);
}

void as_parcel(std::string_view input) {
  for (Decoder items(flink::Parcel::read(bytes_of(input)).items); !items.at_end();) flink::Item::take(items);
}

void as_load_model(std::string_view input) {
  const LoadModel model = parse_load_model(input);
  for (std::uint32_t resource = 0; resource < model.resources.size(); ++resource)
    model.usage(resource, model.planned_rates(), model.most_keeps());
  for (std::uint32_t drop = 0; drop < model.drops.size(); ++drop) model.own_keep(drop, model.most_keeps());
}

}  // namespace

void test(std::string_view input) {
  comes_back(input, take_change);
  comes_back(input, take_standing);
  accepts([&] { as_parcel(input); });
  accepts<UsageError>([&] { as_load_model(input); });
}

}  // namespace eplc::fuzz
