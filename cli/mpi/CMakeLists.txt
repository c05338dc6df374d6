# MPI is optional, and lives in a module that the program loads only under mpirun.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "MPI was not found, so studies will run on one machine")
  return()
endif()

add_library(mest_mpi MODULE module.cpp)
mest_strict(mest_mpi)
target_link_libraries(mest_mpi PRIVATE mest::mest MPI::MPI_C)
target_compile_definitions(mest_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_target_properties(mest_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(mest_cli mest_mpi)
install(TARGETS mest_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
