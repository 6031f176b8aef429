#pragma once

#include <cstdint>

namespace agmen::test {

int64_t AllocationCount();

}  // namespace agmen::test
