add_library(mest_driver OBJECT drivers/driver.cpp)
target_compile_features(mest_driver PUBLIC cxx_std_23)
target_link_libraries(mest_driver PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
mest_strict(mest_driver)

add_executable(ceres_by_hand drivers/ceres_by_hand.cpp)
target_link_libraries(ceres_by_hand PRIVATE mest_driver Ceres::ceres glog::glog)
mest_strict(ceres_by_hand)

add_executable(mest_benchmark drivers/mest_benchmark.cpp)
target_link_libraries(mest_benchmark PRIVATE mest_driver mest::mest hwy::hwy)
mest_strict(mest_benchmark)
# One target builds all that the harness runs.
add_dependencies(mest_benchmark ceres_by_hand)

add_executable(mest_coverage coverage.cpp)
target_link_libraries(mest_coverage PRIVATE mest::mest Eigen3::Eigen fmt::fmt)
mest_strict(mest_coverage)
