cmake_minimum_required(VERSION 4.4)

file(STRINGS include/mest/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(mest VERSION ${version} LANGUAGES C CXX DESCRIPTION "Regression as M-estimation")

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "mest needs GCC 16 or clang 22, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. See docs/install.md.")
endif()

option(MEST_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(MEST_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(MEST_BUILD_PYTHON "Build the Python module, as pip does" OFF)
option(MEST_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(MEST_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and scanned files are left out of unity builds.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/flags.cmake)

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Ceres 2.1 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(glog REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

# Users include a loss as <mest/losses/NAME.hpp>, in the build tree as once installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/mest)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/losses ${PROJECT_BINARY_DIR}/include/mest/losses SYMBOLIC)

# A new source file needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS framework/*.cpp losses/*.cpp solvers/*.cpp experiments/*.cpp)
add_library(mest SHARED ${sources})
add_library(mest::mest ALIAS mest)
mest_strict(mest)
# Highway includes kernels.cpp again for each processor.
list(FILTER sources EXCLUDE REGEX "/kernels[.]cpp$")
mest_compile_by_folder(mest ${sources})
target_compile_features(mest PUBLIC cxx_std_23)
target_include_directories(mest
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mest PRIVATE Boost::headers Ceres::ceres Eigen3::Eigen FastFloat::fast_float
  fmt::fmt hwy::hwy ICU::uc nlohmann_json::nlohmann_json TBB::tbb tomlplusplus::tomlplusplus
  ${CMAKE_DL_LIBS})
# Double-double arithmetic needs each product rounded as it is written.
target_compile_options(mest PRIVATE -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
target_link_options(mest PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:-Bsymbolic-functions)
set_target_properties(mest PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(MEST_BUILD_PYTHON)
  add_subdirectory(python)
endif()
# A wheel holds the module alone.
if(NOT SKBUILD OR NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(cli)
  include(cmake/install.cmake)
endif()

if(MEST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(MEST_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
