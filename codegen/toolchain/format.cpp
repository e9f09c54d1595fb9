#include "codegen/toolchain/format.h"

#include <clang/Format/Format.h>

#include "ir/diagnostics.h"

namespace eplc::codegen {

std::string format_code(std::string_view code) {
  clang::format::FormatStyle style = clang::format::getGoogleStyle(clang::format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 120;
  style.DerivePointerAlignment = false;
  style.AttributeMacros = {"EPLC_INLINE", "EPLC_COLD"};
  const clang::tooling::Range whole(0, static_cast<unsigned>(code.size()));
  auto formatted = clang::tooling::applyAllReplacements(code, clang::format::reformat(style, code, whole));
  if (!formatted) throw ir::Bug("cannot format generated code: " + llvm::toString(formatted.takeError()));
  return std::move(*formatted);
}

}  // namespace eplc::codegen
