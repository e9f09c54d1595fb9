#pragma once

#include <vector>

#include "ir/host.h"

namespace clang {
class Decl;
class FunctionDecl;
}  // namespace clang

namespace eplc::frontend {

struct Behaviour {
  bool pure = true;
  ir::Needs needs;
  /// It is seen to be impure, and not just assumed to be: by this variable of the user's, or by touching hardware.
  const clang::Decl* variable = nullptr;
  bool touches_hardware = false;
};

/// What calling `functions` may do, judged from their bodies and from all that these reach. Code that cannot be seen
/// may do anything; but if the user has `pinned` the caller to a target, what their own headers declare is taken to
/// exist there.
Behaviour behaviour_of(const std::vector<const clang::FunctionDecl*>& functions, bool pinned);

/// Those of `candidates` that the functions in `roots`, and the initialisers of the variables there, never reach.
std::vector<const clang::FunctionDecl*> not_reached_from(const std::vector<const clang::Decl*>& roots,
                                                         std::vector<const clang::FunctionDecl*> candidates);

}  // namespace eplc::frontend
