#include "agmen/core/snapshot.h"

#include "agmen/core/error.h"

namespace agmen {
namespace {

using Signature = std::array<char, 8>;
constexpr Signature kSignature = {'\x89', 'a', 'g', 'm', 'e', 'n', '\r', '\n'};

// Verifies the frame and returns a reader that stands after the kind.
Archive Open(std::string_view bytes, std::string& kind) {
  Require(bytes.starts_with({kSignature.data(), kSignature.size()}),
          "this is not an agmen snapshot");
  uint32_t version = 0;
  uint64_t checksum = 0;
  Require(bytes.size() >= kSignature.size() + sizeof version + sizeof checksum,
          "the snapshot is truncated");
  const std::string_view content = bytes.substr(0, bytes.size() - sizeof checksum);
  Archive::Reader(bytes.substr(content.size()))(checksum);
  Require(checksum == HashBytes(content),
          "the snapshot is truncated or altered: its checksum does not match");
  Archive archive = Archive::Reader(content.substr(kSignature.size()));
  archive(version);
  Require(version == kSnapshotVersion, "the snapshot has format version ", version,
          ", but this release reads version ", kSnapshotVersion, ": upgrade agmen");
  archive(kind);
  return archive;
}

}  // namespace

std::string WriteSnapshot(std::string_view kind, FunctionRef<void(Archive&)> transfer) {
  Archive archive = Archive::Writer();
  Signature signature = kSignature;
  uint32_t version = kSnapshotVersion;
  std::string name(kind);
  archive(signature, version, name);
  transfer(archive);
  std::string bytes = archive.TakeBytes();
  const uint64_t checksum = HashBytes(bytes);
  bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return bytes;
}

void ReadSnapshot(std::string_view bytes, std::string_view kind,
                  FunctionRef<void(Archive&)> transfer) {
  std::string stored_kind;
  Archive archive = Open(bytes, stored_kind);
  Require(stored_kind == kind, "the snapshot holds a ", stored_kind, ", not a ", kind);
  transfer(archive);
  archive.Check(archive.unread().empty(), "its length");
}

std::string SnapshotKind(std::string_view bytes) {
  std::string kind;
  Open(bytes, kind);
  return kind;
}

}  // namespace agmen
