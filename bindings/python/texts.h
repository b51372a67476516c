// What the bindings of the tokenizer and the encoder share.
#pragma once

#include "bindings/python/call.h"

namespace raglan::python {

/// Views of the UTF-8 of a tuple of strings. Python would keep the UTF-8 of a string that is not ASCII for as
/// long as the string lives, so such a string is encoded into a temporary instead.
class Utf8Views {
 public:
  explicit Utf8Views(const nb::tuple& texts) {
    for (const nb::handle text : texts) {
      if (!PyUnicode_Check(text.ptr())) throw nb::type_error("expected str");
      if (PyUnicode_IS_ASCII(text.ptr())) {
        views.emplace_back(static_cast<const char*>(PyUnicode_DATA(text.ptr())),
                           PyUnicode_GET_LENGTH(text.ptr()));
        continue;
      }
      const nb::bytes& encoded =
          encoded_.emplace_back(nb::steal<nb::bytes>(PyUnicode_AsUTF8String(text.ptr())));
      if (!encoded.is_valid()) throw nb::python_error();
      views.emplace_back(encoded.c_str(), encoded.size());
    }
  }

  std::vector<std::string_view> views;

 private:
  std::vector<nb::bytes> encoded_;
};

inline std::optional<std::int64_t> optional_integer(const Argument& given) {
  return given.object.is_none() ? std::nullopt : std::optional(from_python<std::int64_t>(given));
}

}  // namespace raglan::python
