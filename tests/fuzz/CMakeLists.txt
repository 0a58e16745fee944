file(GLOB harnesses CONFIGURE_DEPENDS *_fuzz.cpp)

if(NOT MUDARUN_FUZZ)
  # Compiled without libFuzzer too, so that they keep up with the parsers and are linted.
  add_library(fuzz_harnesses OBJECT ${harnesses})
  target_link_libraries(fuzz_harnesses PRIVATE mudarun_test_options)
  return()
endif()

# The parsers alone: instrumenting the rest would only slow the build and the search.
get_target_property(parsers mudarun_core SOURCES)
list(FILTER parsers INCLUDE REGEX "/src/(base|format|formula|io)/[^/]*$")
add_library(mudarun_parsers STATIC ${parsers})
target_link_libraries(mudarun_parsers PUBLIC mudarun_options)

foreach(harness IN LISTS harnesses)
  get_filename_component(name ${harness} NAME_WE)
  add_executable(${name} ${harness})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE mudarun_parsers -fsanitize=fuzzer)
endforeach()
