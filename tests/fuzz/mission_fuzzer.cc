// Any text is refused, or gives a mission that can be flown, saved and loaded.
#include <optional>
#include <stdexcept>

#include "agmen/core/parallel.h"
#include "exercise.h"

namespace agmen::fuzz {
namespace {

using mission::Sortie;

constexpr size_t kMostUnitsFlown = 300;

void Fly(const std::shared_ptr<const mission::Mission>& mission) {
  std::optional<Sortie> sortie;
  try {
    sortie.emplace(mission, mission::SortieSettings{.dt = 5});
  } catch (const std::invalid_argument&) {
    return;
  }
  sortie->Run(sortie->units().size() <= kMostUnitsFlown ? 400 : 5);
  Query(*sortie);
  Expect(Sortie::FromSnapshot(sortie->Snapshot()).StateHash() == sortie->StateHash(),
         "a snapshot keeps the state");
}

std::shared_ptr<const mission::Mission> Read(std::string_view text, bool skip_bad_lines) {
  try {
    return mission::ReadMission({std::string(text), skip_bad_lines});
  } catch (const std::invalid_argument& error) {
    Expect(std::string_view(error.what()).starts_with("line "), "a refusal names its line");
    return nullptr;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const ScopedThreads one(1);
  const auto lenient = Read({data, size}, true);
  Expect((Read({data, size}, false) != nullptr) == (lenient && lenient->skipped.empty()),
         "a strict reading fails just where a lenient one fails or skips");
  if (lenient) Fly(lenient);
  return 0;
}

}  // namespace agmen::fuzz
