file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  mest_strict(${name})
  target_link_libraries(${name} PRIVATE mest::mest Eigen3::Eigen fmt::fmt)
  add_test(NAME example_${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

target_link_libraries(learn_noise_for_ceres PRIVATE Ceres::ceres)

add_subdirectory(plugin)
mest_strict(two_piece_t)
