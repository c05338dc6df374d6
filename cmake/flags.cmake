# mest's code is built the same way inside any project. What is set here ends with its directory.
#
# It takes no flags for a processor: Eigen objects crash when they cross between code built for
# different ones, Ceres included, and the kernels choose their instructions at run time. It takes no
# fast maths either, since it relies on NaN and on rounding.
set(harmful_flags "-m(arch=|cpu=|avx|fma|sse|ssse|bmi|f16c)[^ ;>]*|-f(fast-math|finite-math-only|unsafe-math-optimizations|associative-math|reciprocal-math)")
foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER "CMAKE_CXX_FLAGS_${configuration}" variable)
  string(REGEX REPLACE "_$" "" variable ${variable})
  string(REPLACE -Ofast -O3 ${variable} "${${variable}}")
  string(REGEX REPLACE "${harmful_flags}" "" ${variable} "${${variable}}")
endforeach()
get_directory_property(inherited_options COMPILE_OPTIONS)
string(REPLACE -Ofast -O3 inherited_options "${inherited_options}")
string(REGEX REPLACE "${harmful_flags}" "" inherited_options "${inherited_options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")

# A project that chooses no build type still gets a fast mest.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()
# exports.map decides what the library shows.
set(CMAKE_CXX_VISIBILITY_PRESET default)

# The flags of mest's own targets. None reaches a project that links mest.
function(mest_strict target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${MEST_WARNINGS_AS_ERRORS})
  if(MEST_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# Compiles the sources of each of these folders as one unit. They share their heavy headers and
# templates, so a build takes a third of the time. A name that is private to a file must therefore
# be unique in its folder.
function(mest_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
