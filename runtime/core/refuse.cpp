#include "runtime/core/refuse.h"

#include <array>
#include <charconv>
#include <cmath>
#include <new>
#include <stdexcept>

#include "runtime/core/element.h"

namespace raglan {

std::string text_of(std::string_view text) { return std::string(text); }

std::string text_of(DType dtype) { return std::string(name_of(dtype)); }

[[gnu::cold]] std::string text_of(const Scalar& number) {
  if (number.is_integer()) return std::to_string(number.integer());
  if (is_int64_or_uint64(number)) return std::to_string(static_cast<std::uint64_t>(number.integer()));
  if (std::isnan(number.real())) return "nan";
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number.real()).ptr};
}

[[gnu::cold]] std::string text_of(std::span<const std::int64_t> list) {
  constexpr std::size_t shown_at_each_end = 8;
  std::string text = "[";
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i > 0) text += ", ";
    if (i == shown_at_each_end && list.size() > 2 * shown_at_each_end) {
      text += "..., ";
      i = list.size() - shown_at_each_end;
    }
    text += std::to_string(list[i]);
  }
  return text + "]";
}

[[gnu::cold]] std::string fill_pattern(std::string_view pattern, std::initializer_list<std::string> texts) {
  std::string filled;
  const std::string* next = texts.begin();
  while (!pattern.empty()) {
    if (pattern.starts_with("{}") && next != texts.end()) {
      filled += *next++;
      pattern.remove_prefix(2);
    } else if (pattern.starts_with("{s}") && next != texts.begin()) {
      filled += next[-1] == "1" ? "" : "s";
      pattern.remove_prefix(3);
    } else {
      filled += pattern[0];
      pattern.remove_prefix(1);
    }
  }
  return filled;
}

Status current_failure(std::string_view subject) noexcept {
  const auto about = [subject](StatusCode code, std::string_view cause) -> Status {
    try {
      return {code, format("{}: {}", subject, cause)};
    } catch (const std::bad_alloc&) {
      return {code, cause};
    }
  };
  try {
    throw;
  } catch (const Error& error) {
    return about(error.status().code(), error.status().message());
  } catch (const std::bad_alloc&) {
    return about(StatusCode::out_of_memory, "out of memory");
  } catch (const std::length_error&) {
    return about(StatusCode::out_of_memory, "out of memory");
  } catch (const std::exception& error) {
    return about(StatusCode::internal, error.what());
  } catch (...) {
    return about(StatusCode::internal, "something was thrown that is no std::exception");
  }
}

}  // namespace raglan
