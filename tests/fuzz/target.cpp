#include "tests/fuzz/target.h"

#include <filesystem>
#include <fstream>

namespace eplc::fuzz {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() { require(mkdtemp(path.data()) != nullptr); }
  ~Folder() { fs::remove_all(path); }

  std::string path = fs::temp_directory_path() / "eplc-fuzz-XXXXXX";
};

}  // namespace

const std::string& scratch_folder() {
  static const Folder folder;
  return folder.path;
}

std::string write_file(const std::string& name, std::string_view contents) {
  std::string path = scratch_folder() + "/" + name;
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

}  // namespace eplc::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  eplc::fuzz::test({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
