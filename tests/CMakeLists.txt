find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
mudarun_keep_buildable(sources)
add_executable(mudarun_tests ${sources})
target_include_directories(mudarun_tests PRIVATE .)
target_link_libraries(mudarun_tests PRIVATE mudarun_core doctest::doctest)
target_compile_definitions(mudarun_tests PRIVATE MUDARUN_ROOT="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the product, and unoptimised they compile several times sooner.
target_compile_options(mudarun_tests PRIVATE -O0)
add_test(NAME unit COMMAND mudarun_tests)
