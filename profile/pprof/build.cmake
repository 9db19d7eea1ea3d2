# The archive where there is one, since every shared library slows the start.
hotprof_require(protobuf_c protobuf-c/protobuf-c.h libprotobuf-c-dev
                NAMES libprotobuf-c.a protobuf-c)
find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
  message(FATAL_ERROR
          "protoc-c is missing: install the package protobuf-c-compiler, or run ./dev build")
endif()

# hotprof_proto(TARGET DIR/NAME.proto) compiles the messages in; include "NAME.pb-c.h".
function(hotprof_proto target proto)
  get_filename_component(directory ${proto} DIRECTORY)
  get_filename_component(name ${proto} NAME_WE)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h
                     COMMAND ${PROTOC_C} -I${directory} --c_out=${generated} ${proto}
                     DEPENDS ${proto})
  target_sources(${target} PRIVATE ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h)
  target_link_libraries(${target} PUBLIC dep::protobuf_c)
endfunction()

hotprof_proto(hp_profile ${CMAKE_CURRENT_LIST_DIR}/pprof.proto)
