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
set(_clmux_targets OpenCL::OpenCL)

# The static library is clmux's own addition, and some of its packages leave it out.
get_filename_component(_clmux_libdir "${_clmux_library}" DIRECTORY)
if(EXISTS "${_clmux_libdir}/libOpenCL.a" AND NOT TARGET OpenCL::Static)
  add_library(OpenCL::Static STATIC IMPORTED)
  set_target_properties(OpenCL::Static PROPERTIES
    IMPORTED_LOCATION "${_clmux_libdir}/libOpenCL.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_clmux_prefix}/include"
    INTERFACE_LINK_LIBRARIES "-pthread;${CMAKE_DL_LIBS};m")
  list(APPEND _clmux_targets OpenCL::Static)
endif()

# Where Khronos's headers have no CMake package, they are left to the compiler's own search.
find_package(OpenCLHeaders CONFIG QUIET)
if(TARGET OpenCL::Headers)
  set_property(TARGET ${_clmux_targets} APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenCL::Headers)
endif()

unset(_clmux_prefix)
unset(_clmux_library)
unset(_clmux_libdir)
unset(_clmux_targets)
