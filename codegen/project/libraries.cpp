#include "codegen/project/libraries.h"

#include <algorithm>
#include <string>

namespace eplc::codegen {

std::vector<Library> libraries_of(const Files& files) {
  std::vector<Library> libraries{{"RE2", "regular expressions", "re2/", {"re2"}, "libre2-dev"},
                                 {"libmosquitto", "MQTT", "mosquitto.h", {"mosquitto"}, "libmosquitto-dev"},
                                 {"OpenSSL", "TLS", "openssl/", {"ssl", "crypto"}, "libssl-dev"},
                                 {"SQLite", "its database", "sqlite3.h", {"sqlite3"}, "libsqlite3-dev"},
                                 {"Highway", "its codecs", "hwy/", {}, "libhwy-dev"},
                                 {"zstd", "its codecs", "zstd.h", {"zstd"}, "libzstd-dev"},
                                 {"LZ4", "its codecs", "lz4", {"lz4"}, "liblz4-dev"}};
  std::erase_if(libraries, [&](const Library& library) {
    const std::string line = "#include <" + std::string(library.include);
    return std::ranges::none_of(files, [&](const auto& file) { return file.second.find(line) != std::string::npos; });
  });
  return libraries;
}

}  // namespace eplc::codegen
