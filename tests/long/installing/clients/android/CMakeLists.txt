# Builds an app's library against the Prefab module in MODULE. It imports the module as the CMake
# package that Prefab generates does, since Prefab itself comes with Android's build tools.

cmake_minimum_required(VERSION 3.19)
project(app C)

file(READ "${MODULE}/libs/android.${ABI}/abi.json" about)
string(JSON is_static GET "${about}" static)
if(is_static)
  message(FATAL_ERROR "the module should be a shared library")
endif()
get_filename_component(name "${MODULE}" NAME)
add_library(clmux::${name} SHARED IMPORTED)
set_target_properties(clmux::${name} PROPERTIES
  IMPORTED_LOCATION "${MODULE}/libs/android.${ABI}/lib${name}.so"
  INTERFACE_INCLUDE_DIRECTORIES "${MODULE}/include")

add_library(app SHARED app.c)
target_link_libraries(app PRIVATE clmux::OpenCL)
