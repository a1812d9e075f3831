file(GLOB definitions CONFIGURE_DEPENDS *.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(definition ${definitions})
  cmake_path(GET definition STEM name)
  add_custom_command(
    OUTPUT ${generated}/proto/${name}.pb.cc ${generated}/proto/${name}.pb.h
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${generated} ${definition}
    DEPENDS ${definitions})
  list(APPEND sources ${generated}/proto/${name}.pb.cc)
endforeach()

add_library(kifumill_proto STATIC ${sources})
add_library(kifumill::proto ALIAS kifumill_proto)
set_target_properties(kifumill_proto PROPERTIES EXPORT_NAME proto UNITY_BUILD OFF)
target_include_directories(kifumill_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(kifumill_proto PUBLIC protobuf::libprotobuf-lite)
if(KIFUMILL_SANITIZE)
  target_compile_options(kifumill_proto PRIVATE -fsanitize=${KIFUMILL_SANITIZE})
endif()
