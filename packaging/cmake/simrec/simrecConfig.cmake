# Gives simrec::c and, if the project has enabled Fortran, simrec::fortran.

get_filename_component(_simrec_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_simrec_prefix "${_simrec_prefix}/../../.." ABSOLUTE)

if(NOT TARGET simrec::c)
  add_library(simrec::c SHARED IMPORTED)
  set_target_properties(simrec::c PROPERTIES
    IMPORTED_LOCATION "${_simrec_prefix}/lib/@SONAME@"
    IMPORTED_SONAME "@SONAME@"
    INTERFACE_INCLUDE_DIRECTORIES "${_simrec_prefix}/include")
endif()

# A module file suits only the compiler that made it, so the project's own compiles the source.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET simrec::fortran)
  if(NOT TARGET simrec_fortran)
    add_library(simrec_fortran STATIC EXCLUDE_FROM_ALL "${_simrec_prefix}/include/simrec/simrec.f90")
    set_target_properties(simrec_fortran PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/simrec-modules")
    target_include_directories(simrec_fortran INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/simrec-modules")
    # Not simrec::c, whose include folder has the other compiler's module file.
    target_link_libraries(simrec_fortran INTERFACE "${_simrec_prefix}/lib/@SONAME@")
  endif()
  add_library(simrec::fortran INTERFACE IMPORTED)
  set_target_properties(simrec::fortran PROPERTIES INTERFACE_LINK_LIBRARIES simrec_fortran)
endif()

unset(_simrec_prefix)
