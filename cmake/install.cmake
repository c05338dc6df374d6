include(CMakePackageConfigHelpers)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(mest_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${library_from_program}")
# Libraries outside the system's directories, such as conda's, are found where they were linked.
set_target_properties(mest mest_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS mest EXPORT mest)
install(TARGETS mest_cli)
install(DIRECTORY include/mest TYPE INCLUDE)
install(DIRECTORY losses DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mest FILES_MATCHING PATTERN *.hpp)

install(FILES ${PROJECT_BINARY_DIR}/cli/mest.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
set(share ${CMAKE_INSTALL_DATADIR})
install(FILES cli/completions/mest.bash DESTINATION ${share}/bash-completion/completions RENAME mest)
install(FILES cli/completions/mest.fish DESTINATION ${share}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr, and any zsh looks in the second under /usr/local.
install(FILES cli/completions/_mest DESTINATION ${share}/zsh/vendor-completions)
install(FILES cli/completions/_mest DESTINATION ${share}/zsh/site-functions)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/mest)
install(EXPORT mest NAMESPACE mest:: FILE mest-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(mest-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mest-config-version.cmake DESTINATION ${package_directory})

# `cpack` makes a .deb. The headers need only the standard library, so it depends on no -dev package.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The mest maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
    "The mest program, and the C++ library with its headers and its CMake package.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
