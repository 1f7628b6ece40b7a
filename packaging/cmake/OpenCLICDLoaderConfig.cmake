# Part of clmux: answers find_package(OpenCLICDLoader) with OpenCL::OpenCL, as Khronos's loader does.

if(TARGET OpenCL::OpenCL)
  return()
endif()

get_filename_component(_clmux_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
get_filename_component(_clmux_library
  "${_clmux_prefix}/lib/clmux/libOpenCL${CMAKE_SHARED_LIBRARY_SUFFIX}" REALPATH)

add_library(OpenCL::OpenCL SHARED IMPORTED)
set_target_properties(OpenCL::OpenCL PROPERTIES
  IMPORTED_LOCATION "${_clmux_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${_clmux_prefix}/include")

# Where Khronos's headers have no CMake package, they are left to the compiler's own search.
find_package(OpenCLHeaders CONFIG QUIET)
if(TARGET OpenCL::Headers)
  set_target_properties(OpenCL::OpenCL PROPERTIES INTERFACE_LINK_LIBRARIES OpenCL::Headers)
endif()

unset(_clmux_prefix)
unset(_clmux_library)
