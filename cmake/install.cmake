include(CMakePackageConfigHelpers)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(mest_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${library_from_program}")

install(TARGETS mest EXPORT mest)
install(TARGETS mest_cli)
install(DIRECTORY include/mest TYPE INCLUDE)
install(DIRECTORY losses DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mest FILES_MATCHING PATTERN *.hpp)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/mest)
install(EXPORT mest NAMESPACE mest:: FILE mest-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(mest-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mest-config-version.cmake DESTINATION ${package_directory})
