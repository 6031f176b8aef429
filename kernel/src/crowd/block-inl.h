// A block of agents laid out one per lane, and what each lane sees of its neighbours.
#if defined(AGMEN_CROWD_BLOCK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_BLOCK_INL_H_
#undef AGMEN_CROWD_BLOCK_INL_H_
#else
#define AGMEN_CROWD_BLOCK_INL_H_
#endif

#include <array>
#include <bit>

#include "core/masks-inl.h"
#include "crowd/mover.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

using namespace agmen::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

inline constexpr size_t kMaxWalls = 3;
inline constexpr float kFar = 1e9F;

template <class T>
struct alignas(64) Column : std::array<T, kBlockSize + kMaxLanes> {};

struct Vec2Column {
  Column<float> x;
  Column<float> y;

  HWY_INLINE Vec2s Load(size_t i) const {
    return {hn::Load(kFloats, &x[i]), hn::Load(kFloats, &y[i])};
  }
  HWY_INLINE void Store(size_t i, Vec2s value) {
    hn::Store(value.x, kFloats, &x[i]);
    hn::Store(value.y, kFloats, &y[i]);
  }
  Vec2f Get(size_t i) const { return {x[i], y[i]}; }
  void Set(size_t i, Vec2f value) {
    x[i] = value.x;
    y[i] = value.y;
  }
};

HWY_INLINE Floats Load(const Column<float>& column, size_t i) {
  return hn::Load(kFloats, &column[i]);
}
HWY_INLINE void Store(Column<float>& column, size_t i, Floats value) {
  hn::Store(value, kFloats, &column[i]);
}

HWY_INLINE Vec2s Load(const Column<Vec2f>& column, size_t i) {
  Vec2s value;
  hn::LoadInterleaved2(kFloats, &column[i].x, value.x, value.y);
  return value;
}

struct Block {
  size_t first;  ///< The place of its first agent.
  size_t count;
  /// Places, nearest first; an agent's own place stands for no neighbour.
  std::array<Column<int32_t>, kMaxNeighbors> neighbors;

  bool any_coincide;  ///< Whether some agent may share its exact spot with a neighbour.

  Column<int32_t> motion;
  Column<int32_t> flags;
  Column<float> max_speed;
  Column<float> impatience;
  Column<float> heading;
  Column<float> arrival_radius;
  Column<int32_t> rank;
  Column<Vec2f> aim;  ///< The offset to its target, or the velocity that it was given.
  Vec2Column flow;    ///< Its field's direction, or zero.

  Vec2Column wish;
  Column<float> remaining;  ///< The distance still to go.
  Column<float> pressure;
  Column<float> impatience_rate;
  Vec2Column velocity;

  Column<Vec2f> step;
  /// Each agent's new heading and impatience, side by side as in a Body.
  Column<std::array<float, 2>> heading_and_impatience;

  /// How many of each agent's nearest walls are filled in. A missing one is kFar away.
  size_t wall_count;
  std::array<Vec2Column, kMaxWalls> wall_away;
  std::array<Column<float>, kMaxWalls> wall_gap;
};

/// Four floats for each lane, from one 16-byte record each.
using Quads = std::array<Floats, 4>;

#if HWY_TARGET != HWY_SCALAR
// Each 128 bits of the result hold the record of every fourth lane.
template <class D, class Address>
HWY_INLINE hn::Vec<D> LoadEveryFourth(D d, const Address& address, size_t lane) {
  if constexpr (hn::MaxLanes(D{}) == 4) {
    return hn::LoadU(d, static_cast<const float*>(address(lane)));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadEveryFourth(half, address, lane + hn::MaxLanes(half)),
                       LoadEveryFourth(half, address, lane));
  }
}
#endif

/// The 16 bytes at `address(lane)` for each lane. Loading them whole and transposing them is
/// several times faster than four gathers.
template <class Address>
HWY_INLINE Quads LoadQuads(const Address& address) {
#if HWY_TARGET == HWY_SCALAR
  Quads quads;
  hwy::CopyBytes<sizeof quads>(static_cast<const char*>(address(0)), &quads);
  return quads;
#else
  const Floats first = LoadEveryFourth(kFloats, address, 0);
  const Floats second = LoadEveryFourth(kFloats, address, 1);
  const Floats third = LoadEveryFourth(kFloats, address, 2);
  const Floats fourth = LoadEveryFourth(kFloats, address, 3);
  const Floats front_odd = hn::InterleaveLower(kFloats, first, third);
  const Floats front_even = hn::InterleaveLower(kFloats, second, fourth);
  const Floats back_odd = hn::InterleaveUpper(kFloats, first, third);
  const Floats back_even = hn::InterleaveUpper(kFloats, second, fourth);
  return {hn::InterleaveLower(kFloats, front_odd, front_even),
          hn::InterleaveUpper(kFloats, front_odd, front_even),
          hn::InterleaveLower(kFloats, back_odd, back_even),
          hn::InterleaveUpper(kFloats, back_odd, back_even)};
#endif
}

template <class Record>
HWY_INLINE Quads GatherRecords(const Record* records, const int32_t* places) {
  static_assert(sizeof(Record) == 4 * sizeof(float));
  return LoadQuads(
      [&](size_t lane) -> const void* { return records + static_cast<uint32_t>(places[lane]); });
}

template <class Record>
HWY_INLINE Quads LoadRecords(const Record* records) {
  return LoadQuads([&](size_t lane) -> const void* { return records + lane; });
}

struct Sightings {
  HWY_INLINE explicit Sightings(const Quads& quads)
      : x(hn::BitCast(kInts, quads[0])),
        y(hn::BitCast(kInts, quads[1])),
        velocity{quads[2], quads[3]} {}
  Ints x;
  Ints y;
  Vec2s velocity;
};

struct Presences {
  HWY_INLINE explicit Presences(const Quads& quads)
      : radius(quads[0]), pressure(quads[1]), wish{quads[2], quads[3]} {}
  HWY_INLINE FloatMask Fixed() const { return pressure < Splat(0); }
  Floats radius;
  Floats pressure;
  Vec2s wish;
};

/// Wraps like the lattice; the scalar target's signed subtraction must not overflow.
HWY_INLINE Floats StepsBetween(Ints from, Ints to) {
  const hn::RebindToUnsigned<decltype(kInts)> wrapping;
  return hn::ConvertTo(kFloats,
                       hn::BitCast(kInts, hn::BitCast(wrapping, to) - hn::BitCast(wrapping, from)));
}

/// Spreads whole numbers over [-1, 1], differently for each odd multiplier.
HWY_INLINE Floats Scrambled(Ints numbers, uint32_t multiplier) {
  const hn::RebindToUnsigned<decltype(kInts)> wrapping;
  const auto bits = hn::BitCast(wrapping, numbers) * hn::Set(wrapping, multiplier);
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, bits)) * Splat(0x1p-31F);
}

/// One vector of a block's agents.
class Lanes {
 public:
  struct Neighbor {
    FloatMask exists;
    Vec2s offset;  ///< From the agent to its neighbour; never zero where that exists.
    Floats squared_distance;
    Vec2s velocity;
  };

  HWY_INLINE Lanes(const Tick& tick, const Block& block, size_t i)
      : own(LoadRecords(tick.sightings + block.first + i)),
        presence(LoadRecords(tick.presences + block.first + i)),
        tick_(tick),
        block_(block),
        i_(i),
        places_(CountingFrom(block.first + i)),
        lattice_step_(Splat(static_cast<float>(tick.lattice_step))) {}

  HWY_INLINE bool AnyHasNearest(size_t n) const {
    return !hn::AllTrue(kInts, hn::Load(kInts, &block_.neighbors[n][i_]) == places_);
  }
  /// The n-th nearest of each.
  HWY_INLINE Neighbor Nearest(size_t n) const {
    const int32_t* others = &block_.neighbors[n][i_];
    const Sightings other(GatherRecords(tick_.sightings, others));
    const FloatMask exists = hn::RebindMask(kFloats, hn::Load(kInts, others) != places_);
    Vec2s offset =
        Vec2s{StepsBetween(own.x, other.x), StepsBetween(own.y, other.y)} * lattice_step_;
    if (HWY_UNLIKELY(block_.any_coincide)) {
      const FloatMask coincide = hn::And(exists, SquaredLength(offset) == Splat(0));
      offset = Select(
          coincide, (Scatter(hn::Load(kInts, others)) - Scatter(places_)) * lattice_step_, offset);
    }
    return {exists, offset, SquaredLength(offset), other.velocity};
  }
  HWY_INLINE Presences PresenceOfNearest(size_t n) const {
    return Presences(GatherRecords(tick_.presences, &block_.neighbors[n][i_]));
  }

  const Sightings own;
  const Presences presence;

 private:
  // A different point for each place, within a lattice step or so, to part those on one spot.
  static HWY_INLINE Vec2s Scatter(Ints places) {
    return {Scrambled(places, 0xc13fa9a9), Scrambled(places, 0x91e10da5)};
  }

  const Tick& tick_;
  const Block& block_;
  size_t i_;
  Ints places_;
  Floats lattice_step_;
};

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
