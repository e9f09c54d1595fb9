# The programs behind the suites `column_codecs` and `column_links`. The second is linked with the fragments of each query.
add_executable(bench_codecs codecs.cpp)
target_link_libraries(bench_codecs PRIVATE eplc_host)
add_library(bench_link STATIC link.cpp)
