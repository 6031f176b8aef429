#pragma once

#include <cstdint>

namespace agmen {

/// The SplitMix64 step: a bijection whose output bits each depend on every input bit.
constexpr uint64_t MixBits(uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Random bits as a pure function of a seed and keys, usually (tick, entity, purpose).
template <class... Keys>
constexpr uint64_t RandomBits(uint64_t seed, Keys... keys) {
  uint64_t bits = MixBits(seed);
  ((bits = MixBits(bits ^ static_cast<uint64_t>(keys))), ...);
  return bits;
}

/// Uniform in [0, 1).
constexpr double ToUnit(uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// Uniform in [0, count).
constexpr uint32_t ToIndex(uint64_t bits, uint32_t count) {
  return static_cast<uint32_t>(((bits >> 32) * count) >> 32);
}

/// A sequence of draws under one key, for an entity that needs an unknown number of them.
struct RandomStream {
  uint64_t key = 0;
  uint64_t drawn = 0;

  constexpr uint64_t Bits() { return RandomBits(key, drawn++); }
  constexpr double Unit() { return ToUnit(Bits()); }
  constexpr double Uniform(double low, double high) { return low + (high - low) * Unit(); }
  constexpr uint32_t Index(uint32_t count) { return ToIndex(Bits(), count); }
};

}  // namespace agmen
