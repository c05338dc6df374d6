find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${bindings})
mest_strict(_core)
mest_compile_by_folder(_core ${bindings})
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_core PRIVATE mest::mest)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core>
  DEPENDS _core)

# The library lies beside the module under the name that plug-ins ask for, so they load here too.
if(SKBUILD)
  install(TARGETS _core DESTINATION mest)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION mest)
  install(PROGRAMS $<TARGET_FILE:mest> DESTINATION mest RENAME $<TARGET_SONAME_FILE_NAME:mest>)
endif()
