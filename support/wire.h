#pragma once

#include <boost/pfr/core.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

// Values as bytes, between us and our workers. Both ends are of one build and nothing is stored, so a value is just its
// members in order. It takes scalars, aggregates, strings, vectors, maps, optionals and variants.
namespace cushrink::wire {
namespace detail {

template <typename T>
concept Container = requires(T value) { value.clear(); };
template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Variant = requires(T value) { value.index(); };
template <typename T>
concept ByteString = std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<std::byte>>;

template <typename T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Container<T>) {
    put(out, value.size());
    if constexpr (ByteString<T>) {
      out.append(reinterpret_cast<const char*>(value.data()), value.size());
    } else if constexpr (Map<T>) {
      for (const auto& [key, item] : value) put(out, key), put(out, item);
    } else {
      for (const typename T::value_type& item : value) put(out, item);
    }
  } else if constexpr (Optional<T>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (Variant<T>) {
    put(out, value.index());
    std::visit([&](const auto& item) { put(out, item); }, value);
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { put(out, field); });
  }
}

inline void take_bytes(std::string_view& in, void* to, std::size_t size) {
  in.copy(static_cast<char*>(to), size);
  in = in.substr(size);
}

template <typename T>
T take(std::string_view& in) {
  T value{};
  if constexpr (std::is_scalar_v<T>) {
    take_bytes(in, &value, sizeof value);
  } else if constexpr (ByteString<T>) {
    value.resize(take<std::size_t>(in));
    take_bytes(in, value.data(), value.size());
  } else if constexpr (Container<T>) {
    for (auto left = take<std::size_t>(in); left > 0; left--) {
      if constexpr (Map<T>) {
        auto& item = value[take<typename T::key_type>(in)];
        item = take<typename T::mapped_type>(in);
      } else {
        value.push_back(take<typename T::value_type>(in));
      }
    }
  } else if constexpr (Optional<T>) {
    if (take<bool>(in)) value = take<typename T::value_type>(in);
  } else if constexpr (Variant<T>) {
    const auto index = take<std::size_t>(in);
    [&]<typename... Items>(std::variant<Items...>& variant) {
      std::size_t at = 0;
      ((at++ == index ? void(variant = take<Items>(in)) : void()), ...);
    }(value);
  } else {
    boost::pfr::for_each_field(value, [&]<typename Field>(Field& field) { field = take<Field>(in); });
  }
  return value;
}

}  // namespace detail

template <typename T>
std::string encode(const T& value) {
  std::string out;
  detail::put(out, value);
  return out;
}

template <typename T>
T decode(std::string_view bytes) {
  return detail::take<T>(bytes);
}

}  // namespace cushrink::wire
