#include "agmen/mission/sortie.h"

#include <algorithm>

#include "agmen/core/snapshot.h"
#include "support.h"

namespace agmen::mission {
namespace {

constexpr std::string_view kRaid = R"([Wing]
46ShAP00
[46ShAP00]
Planes 3
[46ShAP00_Way]
TAKEOFF 0 0 0 0 &0
NORMFLY_405 4000 0 500 300 &0 F6
TRIGGERS 1 0 0 1 0
GATTACK 9000 0 500 300 0_Chief 0 &0
LANDING 0 0 0 0 &0
[Chiefs]
0_Chief Armor.2-Wirbelwind 2
[0_Chief_Road]
9000 0 120 0 2 5
9000 2000 120
[NStationary]
0_Static vehicles.artillery.Artillery$Flak30_20mm 2 8000 0 360 0.1
)";

std::shared_ptr<const Mission> Raid() { return ReadMission({std::string(kRaid)}); }

TEST(Mission, EveryPrefixIsReadOrRefusedWithItsLine) {
  size_t refused = 0;
  for (size_t size = 0; size <= kRaid.size(); ++size) {
    try {
      Sortie(ReadMission({std::string(kRaid.substr(0, size))}), {.dt = 5}).Run(300);
    } catch (const std::invalid_argument& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("line ")) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, kRaid.size() / 2);
}

TEST(Sortie, IsTheSameOnEveryTargetAndThreadCount) {
  test::ExpectSameEverywhere([] {
    Sortie sortie(Raid());
    const std::vector<int32_t> losses = sortie.Losses(std::vector<uint64_t>{1, 2, 3}, 600);
    sortie.Run(600);
    return std::pair(sortie.StateHash(), losses);
  });
}

TEST(Sortie, ASnapshotWithAnyByteOfItsStateChangedIsRefusedOrFlies) {
  Sortie sortie(Raid(), {.dt = 5});
  sortie.Step(15);
  Archive writer = Archive::Writer();
  sortie.Transfer(writer);
  const std::string fields = writer.TakeBytes();
  size_t refused = 0;
  for (size_t place = fields.find(kRaid) + kRaid.size(); place < fields.size(); ++place) {
    for (const char value : {'\x04', '\x7f', '\xff'}) {
      std::string changed = fields;
      changed[place] = value;
      try {
        Sortie restored = Sortie::FromSnapshot(WriteSnapshot("sortie", [&](Archive& archive) {
          for (char& byte : changed) archive(byte);
        }));
        restored.Step(20);
        ASSERT_TRUE(std::ranges::all_of(restored.units(),
                                        [](const Unit& unit) {
                                          return std::isfinite(unit.position.x + unit.position.y +
                                                               unit.height);
                                        }))
            << "byte " << place;
      } catch (const std::invalid_argument&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, fields.size());
}

}  // namespace
}  // namespace agmen::mission
