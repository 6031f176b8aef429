#include "agmen/influence/contour.h"

#include <bit>
#include <cstring>

namespace agmen {

static_assert(std::endian::native == std::endian::little, "rows are written a word at a time");

Contour::Disc Contour::Disc::Where(FunctionRef<bool(int32_t)> above) {
  Disc disc;
  while (disc.radius_ < kMaxRadius && above((disc.radius_ + 1) * (disc.radius_ + 1))) {
    ++disc.radius_;
  }
  for (int32_t y = 0, half = disc.radius_; y <= disc.radius_; ++y) {
    while (!above(half * half + y * y)) --half;
    const uint64_t row = ((uint64_t{1} << (2 * half + 1)) - 1) << (disc.radius_ - half);
    disc.rows_[disc.radius_ - y] = disc.rows_[disc.radius_ + y] = row;
  }
  return disc;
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
