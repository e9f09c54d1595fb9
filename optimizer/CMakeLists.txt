eplc_library(optimizer eplc_ir)
