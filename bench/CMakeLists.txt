# The programs that `./dev bench` times beside `bergy`.
add_executable(bench_inflate inflate.cc)
target_link_libraries(bench_inflate PRIVATE Threads::Threads libdeflate::libdeflate_shared)

add_executable(bench_scan scan.cc)
target_link_libraries(bench_scan PRIVATE bergy::bergy)

add_executable(bench_clients clients.cc)
target_link_libraries(bench_clients PRIVATE bergy::bergy)

add_executable(bench_metadata metadata.cc)
target_link_libraries(bench_metadata PRIVATE bergy::bergy)

add_custom_target(benchmarks DEPENDS bench_clients bench_inflate bench_metadata bench_scan)
