#pragma once

#include <Eigen/Core>
#include <span>

#include "agmen/core/vec2.h"

namespace agmen {

using PointMatrix = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;

/// Views between Eigen matrices and the spans that kernels take; neither copies.
inline std::span<const Vec2> AsPoints(const PointMatrix& matrix) {
  return {reinterpret_cast<const Vec2*>(matrix.data()), static_cast<size_t>(matrix.rows())};
}
inline Eigen::Map<const PointMatrix> AsMatrix(std::span<const Vec2> points) {
  return {reinterpret_cast<const double*>(points.data()), std::ssize(points), 2};
}

}  // namespace agmen
