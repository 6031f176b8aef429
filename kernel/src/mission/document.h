// A mission's sections by name, and what went wrong in reading them.
#pragma once

#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "agmen/core/function_ref.h"
#include "mission/text.h"

namespace agmen::mission {

class Document {
 public:
  explicit Document(const Source& source);

  /// The lines under the header, if there is one. Case is ignored.
  std::optional<Text> Section(Text name);
  /// Calls `read` on each line of a section. A refusal from it marks that line as bad.
  void Read(Text name, FunctionRef<void(const Line&)> read);

  /// One item from each line.
  template <class Item>
  std::vector<Item> ReadList(Text name, Item (*read)(const Line&, Document&)) {
    constexpr size_t kShortLine = 48;
    std::vector<Item> items;
    items.reserve(Section(name).value_or("").size() / std::max(kShortLine, sizeof(Item) / 2));
    Read(name, [&](const Line& line) { items.push_back(read(line, *this)); });
    return items;
  }

  /// `where` is any part of the line concerned.
  void Warn(Text where, std::string message);
  /// Whether `line` ends the file without a line end.
  bool MayBeCut(const Line& line) const;
  /// Refuses the file, or lists its bad lines and warnings in the mission.
  void Finish(Mission& mission);

  /// A code from 0 to `last`; any other is warned of.
  template <class Enum>
  std::optional<Enum> Code(Text column, Enum last, Text what) {
    const int32_t code = ToInteger(column);
    if (code >= 0 && code <= static_cast<int32_t>(last)) return static_cast<Enum>(code);
    WarnUnknown(column, what);
    return std::nullopt;
  }
  Belligerent Side(Text column) {
    return Code(column, static_cast<Belligerent>(kSideCount - 1), "belligerent")
        .value_or(Belligerent::kNone);
  }
  std::optional<Skill> SkillAt(const Line& line, size_t i) {
    return i < line.size() ? Code(line[i], Skill::kAce, "skill") : std::nullopt;
  }
  void WarnUnknown(Text column, Text what);

 private:
  struct Finding {
    const char* where;
    std::string message;
  };

  void FindSections();
  void AddSection(Text name, Text lines);
  bool HaveSameColumns(Text a, Text b) const;
  void MarkBad(const Line& line, const std::string& cause);
  std::vector<Note> Numbered(std::vector<Finding> findings) const;
  [[noreturn]] void RefuseAt(const char* where, const std::string& cause) const;

  Text text_;
  bool skip_bad_lines_;
  Scanner scanner_;
  std::vector<Text> columns_;
  std::unordered_map<std::string, Text> sections_;
  bool found_any_ = false;
  std::vector<Finding> bad_;
  std::vector<Finding> warnings_;
};

// Each reads a family of sections.
void ReadConditions(Document& document, Mission& mission);
void ReadFlights(Document& document, Mission& mission);
void ReadGround(Document& document, Mission& mission);
void ReadBases(Document& document, Mission& mission);

std::optional<AirForce> ReadAirForce(Text code, Document& document);
/// Fills in what follows from the id: regiment, indices and side.
void Identify(Flight& flight, const std::unordered_map<Text, Belligerent>& sides);

}  // namespace agmen::mission
