#include "agmen/core/buffer.h"

#include <sys/mman.h>

namespace agmen {

constexpr std::align_val_t kCacheLine{64};

void* AllocatePadded(size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* memory = ::operator new(bytes, kCacheLine);
#ifdef MADV_HUGEPAGE
  // Huge pages save most page faults and TLB misses. Only the whole ones inside are asked for, so
  // no memory is wasted and columns do not all start on the same cache sets.
  const size_t lead = -reinterpret_cast<size_t>(memory) % kHugePage;
  if (bytes >= lead + kHugePage) {
    madvise(static_cast<char*>(memory) + lead, (bytes - lead) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void FreePadded(void* memory) noexcept { ::operator delete(memory, kCacheLine); }

}  // namespace agmen
