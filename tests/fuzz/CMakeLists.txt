# scripts/fuzz links and runs these. Any other build only knows how to compile them.
foreach(name table formula expression model)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  mest_strict(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE mest::mest -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
