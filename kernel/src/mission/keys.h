// Sections whose lines are a key and a value.
#pragma once

#include "mission/document.h"

namespace agmen::mission {

/// One such line. Each method stores the value and returns true if the key is the one named. A key
/// without a value leaves the field as it was.
class Entry {
 public:
  explicit Entry(const Line& line) : line_(line) {}

  template <class Convert>
  bool With(Text key, const Convert& convert) const {
    if (!Same(line_[0], key)) return false;
    if (line_.size() > 1) convert(line_[1]);
    return true;
  }
  bool Into(Text key, std::optional<Text>& field) const {
    return With(key, [&](Text) { field = line_.Rest(1); });
  }
  bool Into(Text key, std::optional<double>& field) const {
    return With(key, [&](Text value) { field = ToNumber(value); });
  }
  bool Into(Text key, std::optional<int32_t>& field) const {
    return With(key, [&](Text value) { field = ToInteger(value); });
  }
  bool Into(Text key, bool& field) const {
    return With(key, [&](Text) { field = line_.Flag(1); });
  }

 private:
  const Line& line_;
};

/// Keeps as text, in `extra`, the entries for which `read` returns false.
template <class ReadEntry>
void ReadKeys(Document& document, Text section, Options& extra, const ReadEntry& read) {
  document.Read(section, [&](const Line& line) {
    if (!read(Entry(line))) extra.emplace_back(line[0], line.Rest(1));
  });
}

}  // namespace agmen::mission
