cmake_minimum_required(VERSION 3.16)
# The one place for the version number. pyproject.toml and the packages take it from here.
project(nsift VERSION 0.3.0 DESCRIPTION "Data out of Nsight Compute and Nsight Systems reports"
        LANGUAGES C CXX)

option(NSIFT_WERROR "Treat warnings as errors" OFF)
option(NSIFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NSIFT_FUZZ "Build the libFuzzer targets, which need clang" OFF)
option(NSIFT_FUZZ_REPLAY "Build those targets only to replay saved inputs, without coverage" OFF)
option(NSIFT_TESTS "Build the unit tests, which need cmocka" OFF)
set(NSIFT_PINNED AUTO CACHE STRING
    "Build the libraries from pinned sources and link them in: ON, OFF, or AUTO for those that are missing")
set(NSIFT_SOURCES "$ENV{NSIFT_SOURCES}" CACHE PATH "A folder with those sources, in place of fetching them")
set(NSIFT_RUNTIME_LICENSE "" CACHE FILEPATH "The licence of the compiler's run-time library, for packages")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Fused multiply-adds would make aarch64 round differently from x86-64.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)

include(cmake/Dependencies.cmake)
include(cmake/Exports.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla
                    -Wno-missing-field-initializers)
add_compile_definitions(NSIFT_VERSION="${PROJECT_VERSION}")
if(WIN32)
  set(system windows)
  # MinGW's own printf and strtod round as glibc's do, and bit fields are packed as on Linux.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _WIN32_WINNT=0x0A00)
  add_compile_options(-mno-ms-bitfields)
  add_compile_options(-Wno-float-conversion) # which its isnan sets off
  add_link_options(-Wl,--gc-sections -static)
elseif(APPLE)
  set(system posix macos)
  set(system_definitions _DARWIN_C_SOURCE)
  add_link_options(-Wl,-dead_strip)
else()
  set(system posix linux)
  set(system_definitions _GNU_SOURCE _FILE_OFFSET_BITS=64)
  add_link_options(-Wl,--gc-sections)
endif()
if(NSIFT_WERROR)
  add_compile_options(-Werror)
endif()
if(NSIFT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -g)
  add_compile_definitions(NSIFT_EXACT_ARENAS)
  add_link_options(${sanitizers})
endif()

if(NSIFT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli(/[a-z]+)?|os/[a-z]+)/[^/]*$")
foreach(folder IN LISTS system)
  file(GLOB system_sources CONFIGURE_DEPENDS src/os/${folder}/*.c)
  # Elsewhere, the C library's headers declare nothing beyond C11.
  set_source_files_properties(${system_sources} PROPERTIES COMPILE_DEFINITIONS "${system_definitions}")
  set(main "${PROJECT_SOURCE_DIR}/src/os/${folder}/main.c")
  if(main IN_LIST system_sources)
    list(REMOVE_ITEM system_sources "${main}")
    list(APPEND cli_sources "${main}")
  endif()
  list(APPEND core_sources ${system_sources})
endforeach()

file(GLOB web_files CONFIGURE_DEPENDS web/*.js web/*.css)
set(web_assets "${CMAKE_BINARY_DIR}/web_assets.c")
add_custom_command(
  OUTPUT "${web_assets}"
  COMMAND "${CMAKE_COMMAND}" "-DWEB=${CMAKE_SOURCE_DIR}/web" "-DSKILL=${CMAKE_SOURCE_DIR}/docs/SKILL.md"
          "-DOUTPUT=${web_assets}" -P "${CMAKE_SOURCE_DIR}/cmake/EmbedWeb.cmake"
  DEPENDS ${web_files} docs/SKILL.md cmake/EmbedWeb.cmake
  VERBATIM)
list(APPEND core_sources "${web_assets}")

# Objects, not an archive: the linker would silently pick one of two functions with the same name.
add_library(nsift_core OBJECT ${core_sources} src/base/shortest.cpp)
target_include_directories(nsift_core PUBLIC src include)
target_link_libraries(nsift_core PUBLIC nsift_libraries Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(nsift_core PUBLIC ${static_cxx})

add_library(nsift_cli OBJECT ${cli_sources})
target_link_libraries(nsift_cli PRIVATE nsift_core)

# Little time is spent in these, and the static program is to stay under 6 MB.
file(GLOB cold_sources CONFIGURE_DEPENDS src/api/*.c src/api/files/*.c src/api/mcp/*.c
  src/catalog/*.c src/live/*.c
  src/pages/*.c src/analysis/trace/summary/findings.c src/analysis/trace/summary/summary.c
  src/analysis/profile/summary/*.c)
set_source_files_properties(${cold_sources} ${cli_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

add_executable(nsift $<TARGET_OBJECTS:nsift_cli>)
target_link_libraries(nsift PRIVATE nsift_core)
if(WIN32)
  # It starts at wmain, with the stack that Linux gives.
  target_link_options(nsift PRIVATE -municode -Wl,--stack,8388608)
endif()

# One file that needs nothing else; see scripts/build-static.sh.
add_executable(nsift-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:nsift_cli> $<TARGET_OBJECTS:nsift_core>)
target_link_libraries(nsift-static PRIVATE ${static_libraries} Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(nsift-static PRIVATE -static -s)
set_target_properties(nsift-static PROPERTIES LINKER_LANGUAGE CXX)

if(SKBUILD)
  add_subdirectory(python)
else()
  include(cmake/Install.cmake)
endif()

if(NSIFT_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(NSIFT_FUZZ OR NSIFT_FUZZ_REPLAY)
  add_subdirectory(fuzz)
endif()
