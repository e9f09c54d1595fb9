#include "codegen/toolchain/native.h"

#include <dlfcn.h>

#include "codegen/project/files.h"
#include "codegen/toolchain/cache.h"
#include "codegen/toolchain/clang.h"
#include "codegen/toolchain/other_compiler.h"
#include "ir/diagnostics.h"
#include "targets/embedded.h"

namespace eplc::codegen {
namespace {

/// Everything that decides the machine code, but for headers on disk, which the cache checks itself.
std::string key_of(const NativeJob& job) {
  const std::string compiler = describe_compiler(job);
  std::vector<std::string_view> parts = {EPLC_VERSION, compiler, job.compiler, job.text.header, job.text.source};
  for (const targets::EmbeddedFile& file : targets::embedded_files("runtime/")) parts.push_back(file.text);
  for (const auto& [path, text] : job.made_headers) parts.push_back(text);
  return digest(parts);
}

std::string compile_into(Cache& cache, const std::string& key, const NativeJob& job) {
  const TemporaryFile library = cache.temporary_file();
  if (!job.compiler.empty()) {
    build_with_other_compiler(job, cache.folder(), library.path());
    return cache.add(key, {}, library);
  }
  const TemporaryFile object = cache.temporary_file();
  std::vector<Dependency> headers = compile_object(job, object.path());
  link_library(job, object.path(), library.path(), cache.temporary_file().path());
  return cache.add(key, std::move(headers), library);
}

std::string path_in_cache(Cache& cache, const NativeJob& job) {
  const std::string key = key_of(job);
  const std::optional<std::string> cached = cache.find(key);
  return cached ? *cached : compile_into(cache, key, job);
}

void* load(const NativeJob& job) {
  Cache cache;
  if (void* library = dlopen(path_in_cache(cache, job).c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  throw ToolchainError(std::string("cannot load the compiled queries: ") + dlerror());
}

}  // namespace

std::string library_of(const NativeJob& job) {
  Cache cache;
  return read_file(path_in_cache(cache, job));
}

NativeFragment::NativeFragment(const NativeJob& job) : name_(job.name), library_(load(job)) {}

void* NativeFragment::symbol(const std::string& name) const {
  if (void* address = dlsym(library_, name.c_str())) return address;
  throw ir::Bug("the fragment has no function " + name);
}

}  // namespace eplc::codegen
