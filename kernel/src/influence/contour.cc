#include "agmen/influence/contour.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace agmen {

static_assert(std::endian::native == std::endian::little, "rows are written a word at a time");

Contour::Disc::Disc(int32_t squared_radius) {
  if (squared_radius < 0) return;
  radius_ = std::min(static_cast<int32_t>(std::sqrt(squared_radius)), kMaxRadius);
  for (int32_t y = 0, half = radius_; y <= radius_; ++y) {
    while (half * half + y * y > squared_radius) --half;
    rows_[radius_ - y] = rows_[radius_ + y] = ((uint64_t{1} << (2 * half + 1)) - 1)
                                              << (radius_ - half);
  }
}

void Contour::Reset(int32_t width, int32_t height) {
  stride_ = (static_cast<size_t>(width) + kMaxRadius) / 8 + sizeof(uint64_t);
  bytes_.assign(stride_ * (height + 2 * kMaxRadius), 0);
}

void Contour::Add(const Disc& disc, int32_t x, int32_t y) {
  const auto left = static_cast<size_t>(x + kMaxRadius - disc.radius_);
  const size_t stride = stride_;
  uint8_t* place = &bytes_[(y + kMaxRadius - disc.radius_) * stride + left / 8];
  for (int32_t row = 0, last = 2 * disc.radius_; row <= last; ++row, place += stride) {
    uint64_t word = 0;
    std::memcpy(&word, place, sizeof word);
    word |= disc.rows_[row] << left % 8;
    std::memcpy(place, &word, sizeof word);
  }
}

}  // namespace agmen
