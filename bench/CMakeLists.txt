# The programs that `./dev bench` times beside `bergy`.
add_executable(bench_inflate inflate.cc)
target_link_libraries(bench_inflate PRIVATE Threads::Threads libdeflate::libdeflate_shared)

add_executable(bench_scan scan.cc)
target_link_libraries(bench_scan PRIVATE bergy::bergy)

add_custom_target(benchmarks DEPENDS bench_inflate bench_scan)
