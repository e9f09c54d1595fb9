#include "runtime/host/bulk/speed_codec.h"

#include "runtime/host/bulk/libraries/lz4_codec.h"
#include "runtime/host/bulk/libraries/rice_codec.h"
#include "runtime/host/bulk/libraries/zstd_codec.h"

namespace eplc::host::bulk {
const Codecs& all_codecs() {
  static const Codecs codecs = standard_codecs({&rice_codec(), &lz4_codec(), &zstd_codec()});
  return codecs;
}

std::unique_ptr<pack::TableEncoder> make_speed_encoder(const pack::Types& types, Options options) {
  options.codecs = all_codecs();
  return make_table_encoder(types, options, file_conditions());
}

std::unique_ptr<pack::TableDecoder> make_speed_decoder(const pack::Types& types, unsigned threads) {
  return make_table_decoder(types, all_codecs(), threads);
}

}  // namespace eplc::host::bulk
