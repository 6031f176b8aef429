#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "agmen/core/archive.h"
#include "agmen/core/function_ref.h"

namespace agmen {

inline constexpr uint32_t kSnapshotVersion = 1;

/// Frames what `transfer` writes with a signature, the format version, `kind` and a checksum.
std::string WriteSnapshot(std::string_view kind, FunctionRef<void(Archive&)> transfer);

/// Both refuse bytes that are truncated, altered, of a later version or no snapshot at all.
void ReadSnapshot(std::string_view bytes, std::string_view kind,
                  FunctionRef<void(Archive&)> transfer);
std::string SnapshotKind(std::string_view bytes);

}  // namespace agmen
