#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "agmen/core/vec2.h"

namespace agmen {

/// Types whose bytes are all value: no padding, and every bit pattern is valid.
template <class T>
inline constexpr bool kIsPlainData = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
template <class T>
inline constexpr bool kIsPlainData<BasicVec2<T>> = true;

/// Writes, reads or hashes state, all from one list of fields:
///
///     void Transfer(Archive& archive) { archive(tick_, positions_, name_); }
///
/// It takes numbers, enums, Vec2, strings, vectors, arrays, pairs and anything with such a
/// Transfer. After reading, Transfer must Check whatever it will later use as an index or a size.
class Archive {
 public:
  static Archive Writer() { return {Mode::kWrite, {}}; }
  static Archive Hasher() { return {Mode::kHash, {}}; }
  static Archive Reader(std::string_view bytes) { return {Mode::kRead, bytes}; }

  bool reading() const { return mode_ == Mode::kRead; }
  /// A hash covers what a tick changes, so Transfer may leave a large constant model out of it.
  bool hashing() const { return mode_ == Mode::kHash; }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (Field(fields), ...);
  }

  /// Refuses a snapshot that is being read unless `holds`.
  void Check(bool holds, std::string_view what) const;

  std::string TakeBytes() { return std::move(written_); }
  uint64_t hash() const { return hash_; }
  std::string_view unread() const { return unread_; }

 private:
  enum class Mode : uint8_t { kWrite, kRead, kHash };
  Archive(Mode mode, std::string_view bytes) : mode_(mode), unread_(bytes) {}

  void Bytes(void* data, size_t size);

  template <class T>
  void Field(T& field) {
    if constexpr (kIsPlainData<T> || std::is_enum_v<T>) {
      Bytes(&field, sizeof field);
    } else if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = field;
      Field(byte);
      if (reading()) field = byte != 0;
    } else if constexpr (requires { field.Transfer(*this); }) {
      field.Transfer(*this);
    } else if constexpr (requires { field.first, field.second; }) {
      (*this)(field.first, field.second);
    } else if constexpr (requires { field.key, field.drawn; }) {
      (*this)(field.key, field.drawn);
    } else {
      Sequence(field);
    }
  }

  template <class Container>
  void Sequence(Container& items) {
    using Item = typename Container::value_type;
    if constexpr (requires { items.resize(0); }) {
      uint64_t count = items.size();
      Field(count);
      Check(count <= unread_.size() / (kIsPlainData<Item> ? sizeof(Item) : 1), "a list's length");
      if (reading()) items.resize(count);
    }
    if constexpr (kIsPlainData<Item> && requires { items.data(); }) {
      Bytes(items.data(), items.size() * sizeof(Item));
    } else {
      for (Item& item : items) Field(item);
    }
  }

  Mode mode_;
  std::string_view unread_;
  std::string written_;
  uint64_t hash_ = 0;
};

uint64_t HashBytes(std::string_view bytes, uint64_t seed = 0);

}  // namespace agmen
