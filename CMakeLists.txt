cmake_minimum_required(VERSION 3.20)
project(cldrf LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(MSVC)
  message(FATAL_ERROR "cldrf uses vector types that Visual C++ lacks. On Windows, install it inside WSL.")
endif()

set(oldest_GNU 11)
set(oldest_Clang 16)
set(oldest_AppleClang 16)
set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR "cldrf needs version ${oldest} or later of ${CMAKE_CXX_COMPILER}, which is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name a newer compiler in the environment variable CXX.")
endif()

find_package(Python COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "cldrf needs Python's headers. On Debian or Ubuntu: apt install python3-dev")
endif()
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigency/eigen REQUIRED NO_CMAKE_SYSTEM_PATH)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_levels plain v3 v4)
else()
  set(default_levels plain)
endif()
set(CLDRF_LEVELS "${default_levels}" CACHE STRING "Vector levels to build: plain, v3 (AVX2), v4 (AVX-512)")
option(CLDRF_UNITY "Compile each level as one unit: quickest from scratch, slowest after an edit" ON)

# As one unit a level needs about 4 GB to compile, so a small machine takes the levels in turn.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR levels_at_once "1 + ${megabytes} / 10000")
set_property(GLOBAL PROPERTY JOB_POOLS levels=${levels_at_once})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "bindings/cpu.cpp$")

foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# One module a level: linked together, their inline functions would merge and crash older processors.
foreach(level IN LISTS CLDRF_LEVELS)
  set(module _core_${level})
  pybind11_add_module(${module} NO_EXTRAS ${sources})
  target_include_directories(${module} PRIVATE cpp)
  target_include_directories(${module} SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
  target_compile_definitions(${module} PRIVATE CLDRF_MODULE=${module} EIGEN_DONT_PARALLELIZE EIGEN_UNROLLING_LIMIT=16)
  target_link_libraries(${module} PRIVATE Threads::Threads)
  target_compile_options(${module} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # gcc 12 warns falsely inside its own AVX-512 headers.
    target_compile_options(${module} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds)
  else()
    # & between truth values is meant: it does not branch.
    target_compile_options(${module} PRIVATE -Wno-bitwise-instead-of-logical)
  endif()
  if(NOT level STREQUAL "plain")
    target_compile_options(${module} PRIVATE -march=x86-64-${level})
  endif()
  if(CLDRF_UNITY)
    set_target_properties(${module} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 JOB_POOL_COMPILE levels)
  else()
    set_target_properties(${module} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_precompile_headers(${module} PRIVATE <Eigen/Core> <algorithm> <functional> <optional> <variant> <vector>)
  endif()
  install(TARGETS ${module} LIBRARY DESTINATION cldrf)
endforeach()

pybind11_add_module(_cpu NO_EXTRAS cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION cldrf)

install(DIRECTORY r-bridge/reference/ DESTINATION cldrf/r-reference)
