cmake_minimum_required(VERSION 3.20)
project(cldrf LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(MSVC)
  message(FATAL_ERROR "cldrf uses vector types that Visual C++ lacks. Put MinGW-w64's g++ on PATH, as Rtools and "
                      "MSYS2's UCRT64 have it, and set the environment variable CXX to g++.")
endif()

set(oldest_GNU 11)
set(oldest_Clang 16)
set(oldest_AppleClang 16)
set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR "cldrf needs version ${oldest} or later of ${CMAKE_CXX_COMPILER}, which is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name a newer compiler in the environment variable CXX.")
endif()

find_package(Python 3.14 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "cldrf needs Python 3.14 or later and its headers, which Debian and Ubuntu keep in python3-dev.")
endif()
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigency/eigen REQUIRED NO_CMAKE_SYSTEM_PATH)

set(CLDRF_LEVELS native CACHE STRING "native (this processor's), all, or a list of plain, v3 (AVX2) and v4 (AVX-512)")
option(CLDRF_UNITY "Compile a few large units: quickest from scratch, slowest after an edit" ON)

set(levels ${CLDRF_LEVELS})
if(levels MATCHES "^(native|all)$" AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(levels plain)
elseif(levels STREQUAL "all" OR (levels STREQUAL "native" AND CMAKE_CROSSCOMPILING))
  set(levels plain v3 v4)
elseif(levels STREQUAL "native")
  file(WRITE ${CMAKE_BINARY_DIR}/level.cpp
       "#include \"${CMAKE_SOURCE_DIR}/cpp/bindings/levels.hpp\"\nint main() { return cldrf::processor_level(); }\n")
  try_run(level compiled ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/level.cpp)
  if(level MATCHES "^[34]$")
    set(levels v${level})
  else()
    set(levels plain)
  endif()
endif()
if(NOT "${levels};" MATCHES "^((plain|v3|v4);)+$")
  message(FATAL_ERROR "CLDRF_LEVELS is '${levels}'. It must be native, all, or some of plain;v3;v4.")
endif()
message(STATUS "Vector levels: ${levels}")

# A large unit needs up to 2 GB, so each level compiles one at a time unless the user asks for more.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR room "1 + ${megabytes} / 5000")
list(LENGTH levels units_at_once)
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" GREATER 0)
  set(units_at_once $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
elseif(room LESS units_at_once)
  set(units_at_once ${room})
endif()
set_property(GLOBAL PROPERTY JOB_POOLS units=${units_at_once})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "bindings/cpu.cpp$")

# Each unit instantiates Eigen's templates anew, so there are as few as fit in memory. For editing, each folder is one.
foreach(source IN LISTS sources)
  file(RELATIVE_PATH path ${CMAKE_SOURCE_DIR}/cpp ${source})
  if(NOT CLDRF_UNITY OR path MATCHES "^bindings/")
    string(REGEX REPLACE "^(.*/)?([^/]+)/[^/]+$" "\\2" unit ${path})
  elseif(path MATCHES "^(base|algebra)/")
    set(unit algebra)
  elseif(path MATCHES "^(rows|terms|dose|mixture|search|panel)/")
    set(unit mixtures)
  elseif(path MATCHES "^(independence|binary)/")
    set(unit baselines)
  else()
    set(unit curves)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()

set(options -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # gcc first collects its garbage near 1.3 GB, and often from then on, which saves both time and memory.
  list(APPEND options --param=ggc-min-heapsize=1100000 --param=ggc-min-expand=20)
  # These analyses run on each of Eigen's many small functions, and make the kernels no faster.
  list(APPEND options -fno-tree-pta -fno-tree-vrp -fno-ipa-modref -fno-ipa-icf -fno-ipa-sra -fno-partial-inlining)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # Scheduling before registers are assigned hoists a tile's loads, and so spills its sums.
    list(APPEND options -fno-schedule-insns -Wno-psabi)
  elseif(WIN32)
    # Windows aligns the stack to 16 bytes, and gcc spills wider registers there as if it were aligned for them.
    list(APPEND options -Wa,-muse-unaligned-vector-move)
  endif()
  # gcc 12 warns falsely inside its own AVX-512 headers.
  set(false_warnings -Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds)
else()
  # & between truth values is meant: it does not branch.
  set(false_warnings -Wno-bitwise-instead-of-logical)
endif()

if(MINGW)
  # A unit has more sections than a plain object file holds. Python does not look on PATH for the compiler's libraries.
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static -s)
endif()

# One module a level: linked together, their inline functions would merge and crash older processors.
foreach(level IN LISTS levels)
  set(module _core_${level})
  pybind11_add_module(${module} NO_EXTRAS ${sources})
  target_include_directories(${module} PRIVATE cpp)
  target_include_directories(${module} SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
  target_compile_definitions(${module} PRIVATE CLDRF_MODULE=${module} EIGEN_DONT_PARALLELIZE EIGEN_UNROLLING_LIMIT=16)
  target_link_libraries(${module} PRIVATE Threads::Threads)
  target_compile_options(${module} PRIVATE ${options})
  if(NOT level STREQUAL "plain")
    target_compile_options(${module} PRIVATE -march=x86-64-${level})
  endif()
  set_target_properties(${module} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  if(CLDRF_UNITY)
    set_target_properties(${module} PROPERTIES JOB_POOL_COMPILE units)
  else()
    target_compile_options(${module} PRIVATE -Wall -Wextra -Wno-missing-field-initializers ${false_warnings})
    target_precompile_headers(${module} PRIVATE <Eigen/Core> <algorithm> <functional> <optional> <variant> <vector>)
  endif()
  install(TARGETS ${module} LIBRARY DESTINATION cldrf)
endforeach()

pybind11_add_module(_cpu NO_EXTRAS cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION cldrf)

install(DIRECTORY r-bridge/reference/ DESTINATION cldrf/r-reference)
