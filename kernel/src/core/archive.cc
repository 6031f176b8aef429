#include "agmen/core/archive.h"

#include <bit>
#include <cstring>

#include "agmen/core/error.h"
#include "agmen/core/random.h"

namespace agmen {

static_assert(std::endian::native == std::endian::little, "snapshots are little-endian");

uint64_t HashBytes(std::string_view bytes, uint64_t seed) {
  using Block = std::array<uint64_t, 4>;  // Independent chains, so the multiplications overlap.
  uint64_t hash = RandomBits(seed, bytes.size());
  if (bytes.size() >= sizeof(Block)) {
    Block chains{};
    for (; bytes.size() >= sizeof(Block); bytes.remove_prefix(sizeof(Block))) {
      Block words;
      std::memcpy(words.data(), bytes.data(), sizeof words);
      for (size_t i = 0; i < words.size(); ++i) chains[i] = MixBits(chains[i] ^ words[i]);
    }
    for (const uint64_t chain : chains) hash = MixBits(hash ^ chain);
  }
  while (!bytes.empty()) {
    uint64_t word = 0;
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&word), sizeof word));
    hash = MixBits(hash ^ word);
  }
  return hash;
}

void Archive::Check(bool holds, std::string_view what) const {
  Require(holds || !reading(), "the snapshot is damaged: ", what, " is not valid");
}

void Archive::Bytes(void* data, size_t size) {
  if (size == 0) return;
  auto* bytes = static_cast<char*>(data);
  switch (mode_) {
    case Mode::kWrite:
      written_.append(bytes, size);
      break;
    case Mode::kHash:
      hash_ = HashBytes({bytes, size}, hash_);
      break;
    case Mode::kRead:
      Check(size <= unread_.size(), "its length");
      unread_.remove_prefix(unread_.copy(bytes, size));
      break;
  }
}

}  // namespace agmen
