# Builds the C and C++ clients against the package named in PACKAGE.

cmake_minimum_required(VERSION 3.16)
project(clients C CXX)
find_package(${PACKAGE} 3.0 REQUIRED)

if(PACKAGE STREQUAL OpenCLICDLoader)
  add_executable(static ../../../../examples/vector_add.c)
  target_link_libraries(static OpenCL::Static)
endif()

link_libraries(OpenCL::OpenCL)
add_executable(c ../../../../examples/vector_add.c)
add_executable(cpp vector_add.cpp)
# CMake's own module gives only the folder of CL/cl.h, which need not be that of clmux.h.
if(PACKAGE STREQUAL OpenCL)
  find_path(CLMUX_INCLUDE_DIR clmux.h REQUIRED)
  target_include_directories(c PRIVATE "${CLMUX_INCLUDE_DIR}")
endif()
