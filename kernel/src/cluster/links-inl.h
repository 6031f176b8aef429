// Turns blocks of neighbours' bits into a short list of links.
#if defined(AGMEN_CLUSTER_LINKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CLUSTER_LINKS_INL_H_
#undef AGMEN_CLUSTER_LINKS_INL_H_
#else
#define AGMEN_CLUSTER_LINKS_INL_H_
#endif

#include <array>
#include <bit>
#include <cstring>

#include "cluster/blocks.h"
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

// The flags of kBlockWidth places.
HWY_INLINE int32_t FlagsFrom(const uint64_t* flags, size_t place) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kBlockBits = (1 << cluster::kBlockWidth) - 1;
  uint64_t word = 0;
  std::memcpy(&word, reinterpret_cast<const uint8_t*>(flags) + place / 8, sizeof(word));
  return static_cast<int32_t>(word >> place % 8 & kBlockBits);
}

HWY_INLINE auto LanesOf(int32_t flags) {
  return hn::TestBit(SplatInt(flags), SplatInt(1) << CountingFrom(0));
}

// Each lane's value from `count` lanes before, where its flag is set.
HWY_INLINE Ints FromBefore(Ints values, int32_t count, int32_t flags) {
  const Ints from = hn::Max(CountingFrom(0) - SplatInt(count), SplatInt(0));
  return hn::IfThenElseZero(LanesOf(flags),
                            hn::TableLookupLanes(values, hn::IndicesFromVec(kInts, from)));
}

// Thins a block's bits to about one for each two chains that touch, or each border point and chain.
HWY_INLINE Ints NeededLinks(ClusterFinder::Block block, Ints bits, const uint64_t* core,
                            const uint64_t* chained) {
  // A carry takes any bit in a chain to the chain's last place.
  const Ints inner = SplatInt(FlagsFrom(chained, block.other) >> 1);
  bits =
      hn::AndNot(inner, ((bits & inner) + inner) | bits) & SplatInt(FlagsFrom(core, block.other));
  // What earlier lanes of the same chain have found need not be listed again.
  int32_t same_chain = FlagsFrom(chained, block.own) & ~1;
  Ints found = FromBefore(bits, 1, same_chain);
  for (int32_t count = 1; count <= 2; count *= 2) {
    found = found | FromBefore(found, count, same_chain);
    same_chain &= same_chain << count;
  }
  // Of two chains, the later one lists the link.
  const Ints lead = CountingFrom(block.own - block.other);
  const Ints earlier =
      (SplatInt(1) << hn::Clamp(lead, SplatInt(0), SplatInt(cluster::kBlockWidth))) - SplatInt(1);
  return hn::AndNot(found,
                    hn::IfThenElse(LanesOf(FlagsFrom(core, block.own)), bits & earlier, bits));
}

// The places at both ends of a chunk's links.
class Links {
 public:
  void List(const ClusterFinder::Sorted& sorted, const ClusterFinder::Chunk& chunk) {
    count = 0;
    const uint64_t* const core = sorted.core.data();
    const uint64_t* const chained = sorted.chained.data();
    const ClusterFinder::Block* const blocks = chunk.blocks.data();
    const int32_t* const neighbors = chunk.neighbors.data();
    for (size_t first = 0; first < chunk.blocks.size(); first += kBatch) {
      std::array<Pending, kBatch> pending;
      size_t left = 0;
      for (size_t i = first, end = std::min(first + kBatch, chunk.blocks.size()); i < end; ++i) {
        const Ints bits =
            NeededLinks(blocks[i], hn::Load(kInts, neighbors + i * kLanes), core, chained);
        pending[left] = {bits, blocks[i].own, blocks[i].other};
        left += static_cast<size_t>(HasAny(bits));
      }
      while (left > 0) left = TakeLowestBits({pending.data(), left});
    }
  }

  size_t count = 0;
  Buffer<uint32_t> own;
  Buffer<uint32_t> other;

 private:
  static constexpr size_t kBatch = 128;
  struct Pending {
    Ints bits;
    uint32_t own;
    uint32_t other;
  };

  HWY_INLINE static bool HasAny(Ints bits) { return !hn::AllTrue(kInts, bits == SplatInt(0)); }

  // Lists a link for each lane that has one, and moves the blocks with more to the front. Going
  // round in turns keeps every branch predictable.
  size_t TakeLowestBits(std::span<Pending> pending) {
    if (const size_t most = count + pending.size() * kLanes; most > own.size()) {
      own.resize(2 * most);
      other.resize(2 * most);
    }
    auto* const owns = reinterpret_cast<int32_t*>(own.data());
    auto* const others = reinterpret_cast<int32_t*>(other.data());
    size_t listed = count;
    size_t left = 0;
    for (const Pending& block : pending) {
      const Ints lowest = block.bits & hn::Neg(block.bits);
      const auto linked = block.bits > SplatInt(0);
      const Ints exponent = hn::ShiftRight<23>(hn::BitCast(kInts, hn::ConvertTo(kFloats, lowest)));
      StoreChosen(CountingFrom(block.own), linked, kInts, owns + listed);
      listed += StoreChosen(exponent + SplatInt(static_cast<int32_t>(block.other) - 127), linked,
                            kInts, others + listed);
      const Ints rest = block.bits ^ lowest;
      pending[left] = {rest, block.own, block.other};
      left += static_cast<size_t>(HasAny(rest));
    }
    count = listed;
    return left;
  }
};

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
