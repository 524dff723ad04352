# The library alone, for FetchContent and add_subdirectory: simrec::c and, if
# the parent has enabled Fortran, simrec::fortran. The Makefile builds the rest.
cmake_minimum_required(VERSION 3.14)
project(simrec LANGUAGES C)

find_package(Threads REQUIRED)
file(GLOB c_sources CONFIGURE_DEPENDS fortran-bindings/src/*.c)
add_library(simrec_c STATIC ${c_sources})
add_library(simrec::c ALIAS simrec_c)
set_target_properties(simrec_c PROPERTIES OUTPUT_NAME simrec C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_include_directories(simrec_c PUBLIC fortran-bindings/include)
target_link_libraries(simrec_c PRIVATE ${CMAKE_THREAD_LIBS_INIT})

if(CMAKE_Fortran_COMPILER_LOADED)
  add_library(simrec_fortran STATIC fortran-bindings/src/simrec.f90)
  add_library(simrec::fortran ALIAS simrec_fortran)
  set_target_properties(simrec_fortran PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules")
  target_include_directories(simrec_fortran INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/modules")
  target_link_libraries(simrec_fortran PRIVATE simrec_c)
endif()
