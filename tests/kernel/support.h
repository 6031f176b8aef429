#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "agmen/core/simd_target.h"
#include "agmen/core/vec2.h"

namespace agmen::test {

template <class Body>
void ForEachTarget(const Body& body) {
  for (const std::string& target : SimdTargets()) {
    SCOPED_TRACE(target);
    SetSimdTarget(target);
    body();
  }
  SetSimdTarget("");
}

/// `compute` must give equal results on every SIMD target and on 1, 2, 3 and 8 threads.
template <class Compute>
void ExpectSameEverywhere(const Compute& compute) {
  const auto expected = compute();
  ForEachTarget([&] {
    for (const int threads : {1, 2, 3, 8}) {
      const ScopedThreads scope(threads);
      EXPECT_TRUE(compute() == expected) << "on " << threads << " threads";
    }
  });
}

template <class Body>
void ExpectRefusal(const std::string& cause, const Body& body) {
  try {
    body();
    ADD_FAILURE() << "no error; expected one naming: " << cause;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
  }
}

inline std::vector<Vec2> RandomPoints(size_t count, double side, uint64_t seed, Vec2 origin = {}) {
  RandomStream random{seed};
  std::vector<Vec2> points(count);
  for (Vec2& point : points) point = origin + Vec2{random.Unit(), random.Unit()} * side;
  return points;
}

/// A published file that is not part of the project. Skip the test if it does not exist.
inline std::filesystem::path DataFile(const std::string& name) {
  const char* folder = std::getenv("AGMEN_TEST_DATA");
  return std::filesystem::path(folder != nullptr ? folder : "../shared/data") / name;
}

}  // namespace agmen::test
