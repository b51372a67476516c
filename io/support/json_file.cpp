#include "io/support/json_file.h"

#include <algorithm>

#include "io/support/source.h"
#include "runtime/core/refuse.h"

namespace raglan::io {

using nlohmann::json;

namespace {

std::string excerpt(const json& value) { return value.dump(-1, ' ', true).substr(0, 100); }

}  // namespace

JsonFile::JsonFile(const std::filesystem::path& folder, const std::filesystem::path& name)
    : name_(printable(name.native())) {
  if (std::error_code ignored; !std::filesystem::exists(path_in(folder, name), ignored)) return;
  const std::string text =
      guarded(name_, [&] { return io::Source::open(path_in(folder, name)).bytes_from(0); }).value();
  json_ = {name_, StatusCode::invalid_file, text, 32};
  if (!json_->is_structured()) {
    refuse(StatusCode::invalid_file, "{} holds a {}, expected settings", name_, json_->type_name());
  }
}

const json& JsonFile::at(const std::string& key) const {
  static const json nothing;
  const json::json_pointer pointer("/" + key);
  return json_->contains(pointer) ? (*json_)[pointer] : nothing;
}

bool JsonFile::holds(const std::string& key, std::string_view text) const {
  const json& value = at(key);  // A value that is not an array iterates over itself.
  return !value.is_object() && std::ranges::any_of(value, [&](const json& item) {
    return item.is_string() && item.get_ref<const std::string&>() == text;
  });
}

std::int64_t JsonFile::size(const std::string& key, std::optional<std::int64_t> default_value,
                            int minimum) const {
  if (default_value && !has(key)) return *default_value;
  const double value = at(key).is_number() ? at(key).get<double>() : -1;
  if (value < minimum || value != std::floor(value)) {
    refuse_value(key, format("a whole number, {} or more", minimum));
  }
  return static_cast<std::int64_t>(std::min<double>(value, std::numeric_limits<std::int32_t>::max()));
}

double JsonFile::number(const std::string& key, double default_value) const {
  if (!has(key)) return default_value;
  if (!at(key).is_number() || at(key) < 0) refuse_value(key, "a number, 0 or more");
  return at(key);
}

std::string JsonFile::text(const std::string& key, const std::optional<std::string>& default_value) const {
  if (default_value && !has(key)) return *default_value;
  if (!at(key).is_string()) refuse_value(key, "text");
  return at(key);
}

bool JsonFile::flag(const std::string& key, bool default_value) const {
  if (!has(key)) return default_value;
  if (!at(key).is_boolean()) refuse_value(key, "true or false");
  return at(key);
}

bool JsonFile::is_set(const std::string& key) const { return !at(key).empty() && at(key) != false; }

void JsonFile::refuse_other_keys(std::initializer_list<std::string_view> known) const {
  for (const auto& item : json_->items()) {
    const bool is_unset = item.value().empty() || item.value() == false;
    if (is_unset || std::ranges::count(known, item.key()) > 0) continue;
    refuse(StatusCode::unsupported, "{} has {} = {}, which is not implemented", name_, printable(item.key()),
           excerpt(item.value()));
  }
}

std::string JsonFile::describe(const std::string& key) const {
  if (!has(key)) return format("{} has no {}", name_, key);
  return format("{} has {} = {}", name_, key, excerpt(at(key)));
}

void JsonFile::refuse_value(const std::string& key, std::string_view expected) const {
  refuse(StatusCode::invalid_file, "{}, expected {}", describe(key), expected);
}

void JsonFile::refuse_unimplemented(const std::string& key, std::string_view instead) const {
  refuse(StatusCode::unsupported, "{}, which is not implemented{}{}", describe(key),
         instead.empty() ? "" : "; expected ", instead);
}

}  // namespace raglan::io
