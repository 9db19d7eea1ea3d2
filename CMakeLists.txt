cmake_minimum_required(VERSION 3.22)
project(hotprof VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "CPU profiler for Linux on x86-64")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "hotprof runs on x86-64 Linux only")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(HOTPROF_WERROR "Treat warnings as errors" OFF)
set(HOTPROF_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE HP_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${HOTPROF_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
if(HOTPROF_SANITIZE)
  add_compile_options(-fsanitize=${HOTPROF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HOTPROF_SANITIZE})
endif()

include(CheckCSourceCompiles)
check_c_source_compiles("
  #include <features.h>
  #include <linux/perf_event.h>
  int main(void) { _Static_assert(__GLIBC_PREREQ(2, 36), \"\"); return PERF_FORMAT_LOST; }"
  HOTPROF_SYSTEM_IS_RECENT)
if(NOT HOTPROF_SYSTEM_IS_RECENT)
  add_compile_options("SHELL:-include ${PROJECT_SOURCE_DIR}/base/old_system.h")
endif()

# hotprof_require(NAME HEADER PACKAGE [LIBRARY]) defines the target dep::NAME. Without LIBRARY it
# gives only the header, for code that is header-only or loaded on first use.
function(hotprof_require name header package)
  find_path(${name}_INCLUDE ${header} PATH_SUFFIXES postgresql libiberty)
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN})
  endif()
  if(NOT ${name}_INCLUDE OR (ARGN AND NOT ${name}_LIBRARY))
    message(FATAL_ERROR "${name} is missing: install the package ${package}, or run ./dev build")
  endif()
  add_library(dep::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(dep::${name} INTERFACE ${${name}_INCLUDE})
  target_link_libraries(dep::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

# hotprof_folder(LIBRARIES...) builds every C file under the current folder into the object
# library hp_<folder>.
function(hotprof_folder)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
  add_library(hp_${folder} OBJECT ${sources})
  target_link_libraries(hp_${folder} PUBLIC ${ARGN})
  target_link_libraries(hp_all INTERFACE hp_${folder} $<TARGET_OBJECTS:hp_${folder}>)
  file(GLOB_RECURSE extras CONFIGURE_DEPENDS */build.cmake)
  foreach(extra ${extras})
    include(${extra})
  endforeach()
endfunction()

# hotprof_embed(TARGET SYMBOL FILES...) compiles files in as `const struct hp_embedded_file
# SYMBOL[]` (base/embedded.h).
function(hotprof_embed target symbol)
  set(data "")
  set(rows "")
  set(index 0)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME)
    string(APPEND data "HP_EMBED(${symbol}_${index}, \"${file}\")\n")
    string(APPEND rows "    {\"${name}\", ${symbol}_${index}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/generated/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
       "#include \"base/embedded.h\"\n${data}const struct hp_embedded_file ${symbol}[] = {\n${rows}    {0, 0}};\n")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()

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

find_package(Threads REQUIRED)
include(GNUInstallDirs)
add_library(hp_all INTERFACE)
foreach(folder base profile sampler symbolize tma store measure report mcp cli bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
add_subdirectory(bench/self EXCLUDE_FROM_ALL)
include(cli/install.cmake)
