# What goes into the wheel: the program, and the library that the package loads with ctypes.
add_library(nsift_python MODULE capsule.c)
target_link_libraries(nsift_python PRIVATE nsift_core)
target_link_options(nsift_python PRIVATE
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
install(TARGETS nsift_python DESTINATION nsift)
install(TARGETS nsift DESTINATION ${SKBUILD_SCRIPTS_DIR})
