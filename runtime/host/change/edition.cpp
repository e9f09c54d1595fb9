#include "runtime/host/change/edition.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "runtime/host/text/words.h"

namespace eplc::host {

std::string argument_value(const std::vector<std::string>& arguments, const std::string& name) {
  std::string value;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (starts_with(arguments[i], name + "=")) value = arguments[i].substr(name.size() + 1);
    if (arguments[i] == name && i + 1 < arguments.size()) value = arguments[++i];
  }
  return value;
}

std::string Edition::program() const { return argument_value(defaults, "--program"); }

/// From memory, so that it needs no folder, nor one whose files may be executed. The loader tells objects apart by
/// their paths, so the descriptor stays open.
Edition load_edition(ByteView shared_object) {
  File file(memfd_create("eplc-fragment", MFD_CLOEXEC), "the new fragment");
  file.write(shared_object);
  void* library = dlopen(("/proc/self/fd/" + std::to_string(file.descriptor())).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(std::string("cannot load the new fragment: ") + dlerror());
  file.release();
  auto* entry = reinterpret_cast<FragmentEntry*>(dlsym(library, kFragmentEntry));
  if (entry == nullptr) throw Error("the shared object is no fragment");
  Edition edition;
  entry(&edition.descriptor, &edition.services);
  return edition;
}

}  // namespace eplc::host
