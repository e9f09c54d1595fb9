eplc_library(ir fmt::fmt)
