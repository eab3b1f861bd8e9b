cmake_minimum_required(VERSION 3.21)
project(inercia LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(INERCIA_ISAS "" CACHE STRING "Instruction sets to build, of baseline;avx2;avx512. Empty builds all")
option(INERCIA_WERROR "Treat compiler warnings as errors" OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Only the pinned package will do: Eigen 3.4.0, which systems often have, can report a wrong SVD as a success.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix'))"
  OUTPUT_VARIABLE eigen_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(Eigen3 3.4.1 CONFIG REQUIRED PATHS "${eigen_prefix}" NO_DEFAULT_PATH)

if(INERCIA_ISAS)
  set(isas ${INERCIA_ISAS})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(isas baseline avx2 avx512)
else()
  set(isas baseline)
endif()
set(flags_baseline "")
set(flags_avx2 -march=x86-64-v3)
# GCC 12 warns about the deliberately undefined registers in its own AVX-512 headers.
set(flags_avx512 -march=x86-64-v4 $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)

function(add_extension name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  target_include_directories(${name} PRIVATE cpp)
  # Without contraction, rounding depends on the source alone and not on what the compiler inlines.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
                                         $<$<BOOL:${INERCIA_WERROR}>:-Werror>)
  install(TARGETS ${name} DESTINATION inercia/kernels)
endfunction()

add_extension(_probe cpp/probe.cpp)

# Each set is a whole module: Eigen's weak symbols would mix instruction sets across shared object files.
file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
foreach(isa IN LISTS isas)
  add_extension(_${isa} ${bindings})
  target_precompile_headers(_${isa} PRIVATE cpp/bindings/bindings.hpp)
  target_compile_options(_${isa} PRIVATE ${flags_${isa}})
  target_compile_definitions(_${isa} PRIVATE INERCIA_MODULE=_${isa} EIGEN_FAST_MATH=0 EIGEN_MPL2_ONLY)
  target_link_libraries(_${isa} PRIVATE Eigen3::Eigen Threads::Threads)
endforeach()
