#include "mission/document.h"

#include <unordered_set>

#include "agmen/core/interrupt.h"

namespace agmen::mission {
namespace {

constexpr size_t kMaxBadLines = 100'000;

bool EndsLine(char c) { return c == '\n' || c == '\r'; }

/// Whether only blanks stand before `at` on its line.
bool StartsLine(Text text, size_t at) {
  while (at > 0 && !EndsLine(text[at - 1]) && static_cast<uint8_t>(text[at - 1]) <= ' ') --at;
  return at == 0 || EndsLine(text[at - 1]);
}

Text Trimmed(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Text WithoutByteOrderMark(Text text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void WarnOfMissingTargets(Document& document, const Mission& mission) {
  std::unordered_set<Text> missing;
  for (const Flight& flight : mission.flights) {
    for (const RoutePoint& point : flight.route) {
      if (point.target_id) missing.insert(*point.target_id);
    }
  }
  const auto cross_off = [&](const auto& objects) {
    for (size_t i = 0; i < objects.size() && !missing.empty(); ++i) missing.erase(objects[i].id);
  };
  cross_off(mission.flights);
  cross_off(mission.chiefs);
  cross_off(mission.rockets);
  cross_off(mission.stationary);
  for (const Flight& flight : mission.flights) {
    for (const RoutePoint& point : flight.route) {
      if (!point.target_id || !missing.contains(*point.target_id)) continue;
      document.Warn(*point.target_id, "the target " + Quoted(*point.target_id) + " does not exist");
    }
  }
}

}  // namespace

Document::Document(const Source& source)
    : text_(WithoutByteOrderMark(source.text)),
      skip_bad_lines_(source.skip_bad_lines),
      scanner_(text_) {
  if (const size_t zero = text_.find('\0'); zero != Text::npos) {
    RefuseAt(&text_[zero],
             "a zero byte, so the file is binary, or is text that needs encoding='utf-16'");
  }
  FindSections();
  if (const auto foreign = sections_.find("airgroups"); foreign != sections_.end()) {
    RefuseAt(foreign->second.data() - 1,
             "[AirGroups] belongs to another game (Cliffs of Dover), not to IL-2 1946");
  }
}

void Document::FindSections() {
  std::optional<Text> open;
  const char* lines = nullptr;
  for (size_t at = text_.find('['); at != Text::npos; at = text_.find('[', at + 1)) {
    if (!StartsLine(text_, at)) continue;
    if (open) AddSection(*open, {lines, &text_[at]});
    open.reset();
    Text rest = text_.substr(at);
    const std::optional<Line> line = scanner_.TakeLine(rest, columns_);
    if (!line) continue;
    const Text header = line->Rest(0);
    if (const size_t close = header.find(']'); close != Text::npos) {
      open = Trimmed(header.substr(1, close - 1));
      lines = rest.data();
    } else if (lines != nullptr) {
      MarkBad(*line, "the section header " + Quoted(header) + " has no closing bracket");
    }
  }
  if (open) AddSection(*open, {lines, text_.data() + text_.size()});
}

void Document::AddSection(Text name, Text lines) {
  const auto [first, is_new] = sections_.emplace(Lowered(name), lines);
  if (!is_new && !HaveSameColumns(first->second, lines)) {
    Warn(name,
         "the section " + Quoted(name) + " is repeated with other lines; the first one counts");
  }
}

bool Document::HaveSameColumns(Text a, Text b) const {
  std::vector<Text> ours;
  std::vector<Text> theirs;
  do {
    scanner_.TakeLine(a, ours);
    scanner_.TakeLine(b, theirs);
  } while (ours == theirs && !ours.empty());
  return ours == theirs;
}

std::optional<Text> Document::Section(Text name) {
  const auto found = sections_.find(Lowered(name));
  if (found == sections_.end()) return std::nullopt;
  found_any_ = true;
  return found->second;
}

void Document::Read(Text name, FunctionRef<void(const Line&)> read) {
  PollInterrupt();
  Text rest = Section(name).value_or("");
  while (const std::optional<Line> line = scanner_.TakeLine(rest, columns_)) {
    try {
      read(*line);
    } catch (const std::invalid_argument& error) {
      MarkBad(*line, std::string(error.what()) + ", in section " + Quoted(name));
      if (!skip_bad_lines_) return;
    }
  }
}

bool Document::MayBeCut(const Line& line) const {
  const Text last = line.columns().back();
  return text_.find_first_of("\r\n", last.data() - text_.data()) == Text::npos;
}

void Document::MarkBad(const Line& line, const std::string& cause) {
  bad_.push_back({Start(line[0]), MayBeCut(line) ? cause + "; the file seems truncated" : cause});
  if (bad_.size() > kMaxBadLines) {
    RefuseAt(bad_[0].where,
             bad_[0].message + ", and over " + ToText(kMaxBadLines) + " more bad lines");
  }
}

void Document::Warn(Text where, std::string message) {
  warnings_.push_back({Start(where), std::move(message)});
}

void Document::WarnUnknown(Text column, Text what) {
  Warn(column, "unknown " + std::string(what) + " " + Quoted(column) + ", read as none");
}

std::vector<Note> Document::Numbered(std::vector<Finding> findings) const {
  std::ranges::stable_sort(findings, {}, &Finding::where);
  // Classic Mac OS ended lines with a carriage return alone.
  const char line_end = findings.empty() || text_.find('\n') != Text::npos ? '\n' : '\r';
  std::vector<Note> notes;
  const char* counted = text_.data();
  uint32_t line = 1;
  for (Finding& finding : findings) {
    line += static_cast<uint32_t>(std::count(counted, finding.where, line_end));
    counted = finding.where;
    notes.push_back({line, std::move(finding.message)});
  }
  return notes;
}

void Document::RefuseAt(const char* where, const std::string& cause) const {
  Refuse("line ", Numbered({{where, {}}})[0].line, ": ", cause);
}

void Document::Finish(Mission& mission) {
  if (!found_any_) {
    RefuseAt(Start(text_), "not an IL-2 1946 mission: it has no section such as [MAIN] or [Wing]");
  }
  mission.skipped = Numbered(std::move(bad_));
  if (!skip_bad_lines_ && !mission.skipped.empty()) {
    Refuse("line ", mission.skipped[0].line, ": ", mission.skipped[0].message);
  }
  mission.warnings = Numbered(std::move(warnings_));
}

std::shared_ptr<const Mission> ReadMission(Source source) {
  Require(source.text.size() <= kMaxFileBytes, "a mission may have at most ", kMaxFileBytes >> 20,
          " MiB");
  for (const auto& [name, side] : source.sides) {
    Require(static_cast<size_t>(side) < kSideCount, "the side of ", Quoted(name),
            " must be from 0 to 16");
  }
  const auto mission = std::make_shared<Mission>();
  mission->source = std::make_shared<const Source>(std::move(source));
  Document document(*mission->source);
  ReadConditions(document, *mission);
  ReadFlights(document, *mission);
  ReadGround(document, *mission);
  ReadBases(document, *mission);
  WarnOfMissingTargets(document, *mission);
  document.Finish(*mission);
  return mission;
}

}  // namespace agmen::mission
