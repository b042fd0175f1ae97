cmake_minimum_required(VERSION 4.4)
project(residprobe C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

option(RESIDPROBE_STRICT "Treat compiler warnings as errors" OFF)
option(RESIDPROBE_STANDALONE "Link the C++ runtime in and strip symbols, for a prebuilt addon" OFF)
set(RESIDPROBE_SANITIZE "" CACHE STRING "Sanitizers for our code: address,undefined or thread")

if(MSVC)
  add_compile_options(/utf-8)
else()
  # One section for each function, so that the linker can drop what is not used.
  add_compile_options(-ffunction-sections -fdata-sections)
endif()

# Options set below this line do not reach ggml.
include(native/cmake/ggml.cmake)

if(RESIDPROBE_SANITIZE)
  add_compile_options(-fsanitize=${RESIDPROBE_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${RESIDPROBE_SANITIZE})
endif()
if(RESIDPROBE_STRICT)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()
if(MSVC)
  add_compile_options(/permissive-)
  add_compile_definitions(NOMINMAX)
else()
  # Only the multiply-adds that we write may be fused, so that every CPU rounds alike.
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
endif()

add_library(engine STATIC
  native/runtime/engine.cpp native/runtime/graph.cpp native/runtime/thread_pool.cpp
  native/ops/attention.cpp native/ops/linear.cpp native/ops/matrix.cpp
  native/blocks/block.cpp native/kernels/select.cpp)
find_package(Threads REQUIRED)
target_link_libraries(engine PUBLIC ggml-cpu ggml-base Threads::Threads)

# Compiles the kernels for one CPU level, with the flags that follow its name.
function(add_level name)
  add_library(kernels-${name} OBJECT native/kernels/level.cpp)
  target_compile_options(kernels-${name} PRIVATE ${ARGN})
  target_compile_definitions(kernels-${name} PRIVATE
    LEVEL_${name} LEVEL_NAME="${name}" LEVEL_TABLE=${name}Kernels)
  target_sources(engine PRIVATE $<TARGET_OBJECTS:kernels-${name}>)
  target_compile_definitions(engine PRIVATE HAS_${name})
endfunction()

# Node's architecture, which under Rosetta is not the machine's.
set(processor ${CMAKE_SYSTEM_PROCESSOR})
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
  set(processor ${CMAKE_OSX_ARCHITECTURES})
endif()

add_level(portable)
if(processor MATCHES "^(x86_64|AMD64|amd64)$")
  if(MSVC)
    set(avx2 /arch:AVX2)
    set(avx512 /arch:AVX512)
  else()
    set(avx2 -mavx2 -mfma)
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # GCC spills vectors to a stack that Windows aligns to only 16 bytes.
      list(APPEND avx2 -Wa,-muse-unaligned-vector-move)
    endif()
    set(avx512 ${avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mavx512vnni)
  endif()
  add_level(sse2)
  add_level(avx2 ${avx2})
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-mavxvnni knows_avxvnni)
  if(knows_avxvnni)
    add_level(avxvnni ${avx2} -mavxvnni)
  endif()
  add_level(avx512 ${avx512})
  add_level(zen512 ${avx512})
elseif(processor MATCHES "^(aarch64|arm64|ARM64)$" AND NOT MSVC)
  add_level(neon)
endif()

add_library(residprobe SHARED native/binding/addon.cpp ${CMAKE_JS_SRC})
set_target_properties(residprobe PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(residprobe SYSTEM PRIVATE ${CMAKE_JS_INC})
target_compile_definitions(residprobe PRIVATE NAPI_VERSION=10 NAPI_CPP_EXCEPTIONS
  NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(residprobe PRIVATE engine ${CMAKE_JS_LIB})
include(native/cmake/link.cmake)
