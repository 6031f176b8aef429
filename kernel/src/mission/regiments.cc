// Which side a regiment is on, from how each air force named its units.
#include <array>

#include "mission/document.h"

namespace agmen::mission {
namespace {

using enum Belligerent;

// Both in the order of AirForce.
constexpr auto kAirForceCodes =
    std::to_array<Text>({"ru", "fr", "pl", "gb", "rn", "ra", "rz", "du", "us", "um", "un", "de",
                         "fi", "it", "ro", "hu", "sk", "ja", "in"});
constexpr auto kDefaultRegiments = std::to_array<Text>(
    {"r01", "fr01", "pl01", "gb01", "RN_NN", "RA_NN", "RZ_NN", "DU_NN", "usa01", "UM_NN", "UN_NN",
     "g01", "f01", "i01", "ro01", "h01", "sk01", "ja01", "IN_NN"});

struct NamingRule {
  Belligerent side;
  /// Separated by spaces. They are looked for in the name with each number as '#', '^' in front
  /// and '$' behind. Case matters.
  Text marks;
};

// The first rule that matches decides.
constexpr auto kNamingRules = std::to_array<NamingRule>({
    // A service's initials.
    {kBlue, "^IJN ^IJA"},
    {kRed, "^USN ^USMC ^USA ^AVG ^RAF RAAF RCAF RNZAF SAAF VVS VMF PVO"},
    // Italian, Romanian, Finnish and Hungarian squadrons; Japanese groups.
    {kBlue, "quadriglia Stormo Gruppo #SqA #SqB #SqC #SqT ANR ^Esk LLv LeLv ^hu# Sentai Kokutai"},
    // Geschwader, Gruppen and reconnaissance Staffeln.
    {kBlue, "JG KG ZG StG SchG _SG _LG _TG ^TGr AGr Aufkl ObdL ^#H_# ^#F_# ^Jv#"},
    // Soviet air regiments (-AP), divisions and corps.
    {kRed, "IAP ShAP BAP RAP TAP SAP GAP APDD IAD SAD IAK"},
    // Polish regiments and squadrons; Dutch groups.
    {kRed, "#PLM #PLSz ^PZL LVR_ VLG ^VkA"},
    // English-speaking air forces.
    {kRed, "Squadron SQN Sqn #sq$ #AF_"},
});

std::string Outline(Text regiment) {
  std::string outline = "^";
  for (const char c : regiment) {
    if (!IsDigit(c) || outline.back() != '#') outline += IsDigit(c) ? '#' : c;
  }
  return outline + '$';
}

Belligerent SideOfDefault(Text regiment) {
  const std::optional<AirForce> force = Named<AirForce>(kDefaultRegiments, regiment);
  if (!force) return kNone;
  return *force < AirForce::kLuftwaffe ? kRed : kBlue;
}

}  // namespace

Belligerent SideOfRegiment(Text regiment) {
  if (const Belligerent side = SideOfDefault(regiment); side != kNone) return side;
  const std::string outline = Outline(regiment);
  for (const NamingRule& rule : kNamingRules) {
    for (Text marks = rule.marks; !marks.empty();) {
      const Text mark = marks.substr(0, marks.find(' '));
      if (outline.find(mark) != Text::npos) return rule.side;
      marks.remove_prefix(std::min(mark.size() + 1, marks.size()));
    }
  }
  return kNone;
}

void Identify(Flight& flight, const std::unordered_map<Text, Belligerent>& sides) {
  const Text id = flight.id;
  const auto less = [&](size_t digits) { return id.substr(0, id.size() - digits); };
  size_t digits = 0;
  while (digits < 2 && digits + 1 < id.size() && IsDigit(id[id.size() - 1 - digits])) ++digits;
  if (digits == 2 && !sides.contains(less(2)) &&
      (sides.contains(less(1)) ||
       (SideOfDefault(less(2)) == kNone && SideOfDefault(less(1)) != kNone))) {
    digits = 1;
  }
  flight.regiment = less(digits);
  flight.flight_index = digits > 0 ? id.back() - '0' : 0;
  flight.squadron_index = digits > 1 ? id[id.size() - 2] - '0' : 0;
  const auto given = sides.find(sides.contains(id) ? id : flight.regiment);
  flight.belligerent = given != sides.end() ? given->second : SideOfRegiment(flight.regiment);
}

std::optional<AirForce> ReadAirForce(Text code, Document& document) {
  if (code == "null") return AirForce::kVvsRkka;
  const std::optional<AirForce> force = Named<AirForce>(kAirForceCodes, code);
  if (!force && !Same(code, "nn")) document.WarnUnknown(code, "air force");
  return force;
}

}  // namespace agmen::mission
