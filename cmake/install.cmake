# What `cmake --install` gives, as two components: "program", and "library" for C++ users.

option(KIFUMILL_INSTALL "Build everything by default, and install it" ${PROJECT_IS_TOP_LEVEL})
if(NOT KIFUMILL_INSTALL)
  # A project that fetches this one compiles only the libraries that it links.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  return()
endif()

include(cmake/install_program.cmake)
include(cmake/install_library.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian.cmake)
endif()
