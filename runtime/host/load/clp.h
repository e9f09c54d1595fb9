#pragma once

#include "runtime/host/net/library.h"

namespace eplc::host {

/// What we use of CLP 1.17's C interface. A model is a `void*`.
struct Clp : Library {
  Clp() : Library("libClp.so.1", "coinor-libclp1") {}

  EPLC_IMPORT(void*, Clp_newModel, ());
  EPLC_IMPORT(void, Clp_deleteModel, (void*));
  EPLC_IMPORT(void, Clp_setLogLevel, (void*, int));
  EPLC_IMPORT(void, Clp_setPrimalTolerance, (void*, double));
  EPLC_IMPORT(void, Clp_loadProblem,
              (void*, int, int, const int*, const int*, const double*, const double*, const double*, const double*,
               const double*, const double*));
  EPLC_IMPORT(int, Clp_dual, (void*, int));
  EPLC_IMPORT(int, Clp_status, (void*));
  EPLC_IMPORT(const double*, Clp_getColSolution, (void*));
};

}  // namespace eplc::host
