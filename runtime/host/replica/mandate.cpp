#include "runtime/host/replica/mandate.h"

#include "runtime/host/replica/options.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

std::optional<Mandate> load_mandate(const std::string& state) {
  const std::optional<Bytes> stored = load_stored(replica_folder(state) + "/mandate");
  if (!stored) return std::nullopt;
  Decoder in(bytes_of(*stored));
  return Mandate{in.number(), in.number<Mandate::Right>()};
}

void store_mandate(const StateFolder& folder, const Mandate& mandate) {
  folder.store("mandate", bytes_of(encoded(mandate.term, mandate.right)));
}

}  // namespace eplc::host
