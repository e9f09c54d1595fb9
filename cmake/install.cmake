# The installed tree, which may be moved, and the Debian package. eplc carries its runtime and profiles inside itself.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS eplc)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)

# Each script asks the eplc beside it, so it is never out of date.
install(FILES cmake/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME eplc)
install(FILES cmake/completion.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME eplc.fish)

# A project for any processor may use the package, so it is neither under lib/ nor tied to a pointer size.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/eplc)
configure_package_config_file(cmake/eplc-config.cmake.in eplc-config.cmake INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_BINDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(eplc-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/eplc-config.cmake ${PROJECT_BINARY_DIR}/eplc-config-version.cmake
              cmake/pipeline.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The eplc maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Places the operators of EPL or streaming SQL on wearables, phones, gateways and\n"
                              "servers under limits on energy, memory and latency, and emits C++ for each.")
string(CONCAT CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What eplc calls or loads; and what it needs for other processors, for TLS and for stores.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lld-19, g++, coinor-libcbc3, libre2-dev, libhwy-dev, liblz4-dev, libzstd-dev")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS cmake make gcc-arm-none-eabi libnewlib-arm-none-eabi
            libstdc++-arm-none-eabi-dev libstdc++-arm-none-eabi-newlib g++-aarch64-linux-gnu qemu-system-arm qemu-user
            openssl libsqlite3-0 libmosquitto1)
include(CPack)
