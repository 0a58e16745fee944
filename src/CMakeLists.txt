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

# Makes the text of a file available to `#include "NAME.inc"` as a string literal.
function(mudarun_embed file)
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

mudarun_embed(base/scalar_math.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../kernels/*.cpp ../kernels/*.cu)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
mudarun_keep_buildable(sources)

# An object library, so that the linker keeps the kernels that register themselves.
add_library(mudarun_core OBJECT ${sources})
target_include_directories(mudarun_core PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_link_libraries(mudarun_core PUBLIC CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json spdlog::spdlog
                                          TBB::tbb yaml-cpp ${CMAKE_DL_LIBS})
target_compile_definitions(mudarun_core PUBLIC MUDARUN_HAS_CUDA=$<BOOL:${CUDAToolkit_FOUND}>
                                        PRIVATE MUDARUN_VERSION="${PROJECT_VERSION}")
target_compile_options(mudarun_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>"
                                           "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${MUDARUN_STRICT}>>:-Werror>")
if(CUDAToolkit_FOUND)
  target_link_libraries(mudarun_core PUBLIC CUDA::cudart_static)
endif()

# The loops that evaluate formulas on the host rely on the vectoriser.
set_source_files_properties(base/convert.cpp base/operation.cpp eval/elements.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-math-errno;-fno-trapping-math")

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp)
  add_executable(mudarun cli/main.cpp)
  target_link_libraries(mudarun PRIVATE mudarun_core)
  set_target_properties(mudarun PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
