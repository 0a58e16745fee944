# Keeps the files of `list` that this build can compile: those under a `cuda` folder need the toolkit.
function(mudarun_keep_buildable list)
  set(kept)
  foreach(file IN LISTS ${list})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
    if(CUDAToolkit_FOUND OR NOT name MATCHES "/cuda/")
      list(APPEND kept ${file})
    endif()
  endforeach()
  set(${list} ${kept} PARENT_SCOPE)
endfunction()

# Compiles the target's files of one folder of `src` together, some at a time. Most of a file's time goes to headers that
# its neighbours need too, so this is about three times as fast. Private names must differ within a folder.
function(mudarun_compile_in_batches target)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/src/.*\\.cpp$")
  list(FILTER files EXCLUDE REGEX "/\\.\\./")
  foreach(file IN LISTS files)
    get_filename_component(folder ${file} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${folder})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(LENGTH earlier_in_${folder} count)
    list(APPEND earlier_in_${folder} ${file})
    math(EXPR batch "${count} / 14")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${folder}_${batch})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MUDARUN_BATCHES} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the text of a file available to `#include "NAME.inc"` as a string literal.
function(mudarun_embed file)
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

mudarun_embed(base/scalar_math.h)
mudarun_embed(base/host_math.h)
mudarun_embed(base/running_total.h)
mudarun_embed(codegen/host_prelude.h)
mudarun_embed(codegen/prelude.cuh)
mudarun_embed(codegen/sweep.cuh)
mudarun_embed(codegen/cluster.cuh)
file(GLOB routine_kernels CONFIGURE_DEPENDS routines/bins.h routines/cuda/*.cuh)
foreach(file IN LISTS routine_kernels)
  mudarun_embed(${file})
endforeach()
mudarun_embed(usercode/probe.h)
mudarun_embed(usercode/probe_call.h)
mudarun_embed(usercode/probe_enter.h)
mudarun_embed(usercode/probe_watch.h)
mudarun_embed(usercode/cuda/probe_runtime.h)

# The library of includes is part of the program, so that every build, package and binding has it.
file(GLOB library CONFIGURE_DEPENDS ../graphs/includes/*.yaml)
set(entries)
foreach(file IN LISTS library)
  mudarun_embed(${file})
  get_filename_component(name ${file} NAME_WE)
  string(APPEND entries "{\"${name}\",\n#include \"${name}.yaml.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/library.inc CONTENT "@entries@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp routines/*.cu ../kernels/*.cpp ../kernels/*.cu)
list(FILTER sources EXCLUDE REGEX "/src/(api|cli|python)/[^/]*$")
mudarun_keep_buildable(sources)

# What everything that includes our headers is built with.
add_library(mudarun_options INTERFACE)
target_include_directories(mudarun_options INTERFACE . ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_include_directories(mudarun_options SYSTEM INTERFACE ${STB_INCLUDE_DIR})
target_link_libraries(mudarun_options INTERFACE CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json spdlog::spdlog
                                                TBB::tbb yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})
target_compile_definitions(mudarun_options INTERFACE MUDARUN_HAS_CUDA=$<BOOL:${CUDAToolkit_FOUND}>
                                                     MUDARUN_VERSION="${PROJECT_VERSION}")
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion $<$<BOOL:${MUDARUN_STRICT}>:-Werror>)
target_compile_options(mudarun_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
if(CUDAToolkit_FOUND)
  target_link_libraries(mudarun_options INTERFACE CUDA::cudart_static)
  # fmt 9 turns constexpr off for nvcc, and then does not compile as C++20.
  target_compile_definitions(mudarun_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
endif()

include(io/libraries.cmake)

# An object library, so that the linker keeps the kernels that register themselves.
add_library(mudarun_core OBJECT ${sources})
mudarun_compile_in_batches(mudarun_core)
target_link_libraries(mudarun_core PUBLIC mudarun_options)
# The command, the library and the tests share these objects. Without the option, GCC would not inline them.
set_target_properties(mudarun_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(mudarun_core PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>)

# The loops that evaluate formulas on the host rely on the vectoriser, and must round as generated code does.
set(as_generated -fopenmp-simd -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
set_source_files_properties(base/convert.cpp base/operation.cpp eval/elements.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;${as_generated}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mudarun ${sources})
mudarun_compile_in_batches(mudarun)
target_link_libraries(mudarun PRIVATE mudarun_core)
set_target_properties(mudarun PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(mudarun_library SHARED ${sources})
mudarun_compile_in_batches(mudarun_library)
target_link_libraries(mudarun_library PRIVATE mudarun_core)
target_include_directories(mudarun_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api/include>)
# It exports the C interface alone, so its CUDA runtime cannot meet the caller's. It is never unloaded, since threads
# that it has started outlive its programs.
target_link_options(mudarun_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map
                                            LINKER:-z,nodelete)
set_target_properties(mudarun_library PROPERTIES OUTPUT_NAME mudarun EXPORT_NAME mudarun
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

add_custom_target(products DEPENDS mudarun mudarun_library)
add_subdirectory(python)
include(package/package.cmake)
