#include "agmen/core/archive.h"

#include <bit>
#include <cstring>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/random.h"

namespace agmen {

static_assert(std::endian::native == std::endian::little, "snapshots are little-endian");

namespace {

/// Whether the `size` bytes from `position` on reach into another mebibyte.
bool PassesMilestone(size_t position, size_t size) {
  return position >> 20 != (position + size) >> 20;
}

template <class Word>
uint64_t HashWord(const char* bytes, uint64_t hash) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 31) + 1;
}

/// Most fields are single numbers, for which HashBytes is several times slower.
uint64_t HashField(const char* bytes, size_t size, uint64_t hash) {
  if (size == 4) return HashWord<uint32_t>(bytes, hash);
  if (size == 8) return HashWord<uint64_t>(bytes, hash);
  if (size == 1) return HashWord<uint8_t>(bytes, hash);
  if (size == 2) return HashWord<uint16_t>(bytes, hash);
  if (size == 16) return HashWord<uint64_t>(bytes + 8, HashWord<uint64_t>(bytes, hash));
  return HashBytes({bytes, size}, hash);
}

}  // namespace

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
      if (PassesMilestone(written_.size(), size)) PollInterrupt();
      written_.append(bytes, size);
      break;
    case Mode::kHash:
      hash_ = HashField(bytes, size, hash_);
      break;
    case Mode::kRead:
      Check(size <= unread_.size(), "its length");
      unread_.remove_prefix(unread_.copy(bytes, size));
      if (PassesMilestone(unread_.size(), size)) PollInterrupt();
      break;
  }
}

}  // namespace agmen
