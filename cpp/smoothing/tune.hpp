#pragma once
#include <cstdlib>
#define tune(name, value)                                                                               \
  ([] {                                                                                                 \
    static const double v = std::getenv("T_" name) ? std::atof(std::getenv("T_" name)) : double(value); \
    return v;                                                                                           \
  }())
