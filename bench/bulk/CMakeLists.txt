# The programs behind bench/suites/bulk.py.
add_executable(bench_codecs codecs.cpp)
target_link_libraries(bench_codecs PRIVATE eplc_host)
