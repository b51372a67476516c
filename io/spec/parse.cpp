#include <nlohmann/json.hpp>
#include <raglan/initializer_spec.h>

#include <algorithm>
#include <cctype>

#include "io/support/json_document.h"
#include "runtime/core/element.h"
#include "runtime/init/kind.h"

namespace raglan::init {
namespace {

using Json = nlohmann::json;

constexpr int max_nesting = 8;
constexpr int max_json_nesting = 3 * max_nesting + max_rank + 3;
/// JSON has no NaN or infinity, so each such word passes through the parser as an object with this key.
constexpr const char* bare_word = "bare word";

[[noreturn]] void refuse_spec(std::string_view pattern, const auto&... values) {
  refuse(StatusCode::invalid_argument, pattern, values...);
}

[[noreturn]] void refuse_type(std::string_view name, const Json& json, std::string_view expected) {
  refuse_spec("{} is {}, expected {}", name,
              json.contains(bare_word) ? "not finite" : format("a JSON {}", json.type_name()), expected);
}

io::JsonDocument parse_json(std::string_view spec) {
  std::string text;
  std::size_t copied = 0;
  io::for_each_outside_strings(spec, [&](std::size_t i) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (i < copied || !spec.substr(i).starts_with(word)) continue;
      text += format(R"({}{"{}": "{}"})", spec.substr(copied, i - copied), bare_word, word);
      copied = i + word.size();
    }
  });
  return {"the spec", StatusCode::invalid_argument, text.append(spec.substr(copied)), max_json_nesting};
}

Scalar read_number(std::string_view name, const Json& json) {
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number_float()) return json.get<double>();
  if (!json.contains(bare_word)) refuse_type(name, json, "a number");
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::string word = json[bare_word].is_string() ? json[bare_word].get<std::string>() : "";
  return word == "Infinity"    ? infinity
         : word == "-Infinity" ? -infinity
                               : std::numeric_limits<double>::quiet_NaN();
}

Scalar read_constant(const Json& json) {
  return json.is_boolean() ? json.get<bool>() : read_number("value", json);
}

void add_numbers(Numbers& numbers, const Json& json, std::size_t axis) {
  const bool is_leaf = axis == numbers.shape.size();
  if (is_leaf ? json.is_array() : !json.is_array() || std::ssize(json) != numbers.shape[axis]) {
    refuse(StatusCode::invalid_shape, "the lists of value differ in length or depth");
  }
  if (is_leaf) {
    numbers.values.push_back(read_constant(json));
  } else {
    for (const Json& item : json) add_numbers(numbers, item, axis + 1);
  }
}

/// Reads the initializers at one depth of nesting.
class Reader {
 public:
  explicit Reader(int depth) : depth_(depth) {
    if (depth > max_nesting) refuse_spec("initializers nest more than {} deep", max_nesting);
  }

  [[nodiscard]] Initializer from_text(std::string_view spec) const {
    constexpr std::string_view spaces = " \t\r\n";
    spec.remove_prefix(std::min(spec.find_first_not_of(spaces), spec.size()));
    if (spec.starts_with('[')) return from_array(*parse_json(spec));
    return named(spec.substr(0, spec.find_last_not_of(spaces) + 1), Json::object());
  }

 private:
  [[nodiscard]] Initializer from_array(const Json& json) const {
    if (json.empty() || json.size() > 2 || !json[0].is_string() ||
        (json.size() == 2 && (!json[1].is_object() || json[1].contains(bare_word)))) {
      refuse_spec(R"(the spec is not of the form ["name", {"option": value}])");
    }
    const Json no_options = Json::object();
    return named(json[0].get_ref<const std::string&>(), json.size() == 2 ? json[1] : no_options);
  }

  [[nodiscard]] Initializer named(std::string_view name, const Json& options) const {
    const auto is_name = [&](std::string_view known) {
      return std::ranges::equal(name, known, {}, [](unsigned char c) { return std::tolower(c); });
    };
    std::optional<Initializer> found;
    std::vector<std::string_view> known;
    AllDeclared::any([&]<class T> {
      known.push_back(Declared<T>::names[0]);
      if (std::ranges::any_of(Declared<T>::names, is_name)) {
        found = guarded(known.back(), [&] { return this->template with_options<T>(options); }).value();
      }
      return found.has_value();
    });
    if (!found) {
      const std::string advice = did_you_mean(name, known);
      refuse_spec("{} is an unknown initializer{}", in_quotes(name),
                  advice.empty() ? "; there are " + listed(known) : advice);
    }
    return *found;
  }

  template <class T>
  [[nodiscard]] Initializer with_options(const Json& options) const {
    if constexpr (std::is_same_v<T, Load>) {
      refuse(StatusCode::unsupported, "it has no spec, since it holds tensors");
    } else {
      T value = blank<T>();
      std::vector<std::string_view> known;
      Declared<T>::for_each_option(value,
                                   [&](const Option& option, const auto&) { known.push_back(option.name); });
      for (const auto& item : options.items()) {
        if (std::ranges::count(known, item.key()) == 0) {
          refuse_spec("{} is an unknown option{}", in_quotes(item.key()), did_you_mean(item.key(), known));
        }
      }
      Declared<T>::for_each_option(value, [&](const Option& option, auto& member) {
        if (const auto given = options.find(option.name); given != options.end()) {
          this->read(option.name, *given, member);
        } else if (option.required) {
          refuse_spec("the option {} is missing", option.name);
        }
      });
      return value;
    }
  }

  static void read(std::string_view name, const Json& json, double& value) {
    value = read_number(name, json).real();
  }

  static void read(std::string_view name, const Json& json, std::int64_t& value) {
    value = static_cast<std::int64_t>(
        to_element(name, read_number(name, json), DType::int64, Overflow::refused).bits);
  }

  static void read(std::string_view name, const Json& json, bool& value) {
    if (!json.is_boolean()) refuse_type(name, json, "true or false");
    value = json;
  }

  static void read(std::string_view name, const Json& json, std::string& value) {
    if (!json.is_string()) refuse_type(name, json, "a string");
    value = json;
  }

  template <class Choice>
    requires std::is_enum_v<Choice>
  static void read(std::string_view name, const Json& json, Choice& value) {
    std::string word;
    read(name, json, word);
    const auto names = names_of(value);
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      refuse_spec("{} is {}, expected one of {}", name, in_quotes(word),
                  listed({names.begin(), names.end()}));
    }
    value = static_cast<Choice>(found - names.begin());
  }

  static void read(std::string_view /*name*/, const Json& json, ConstantValue& value) {
    if (!json.is_array()) {
      value = read_constant(json);
      return;
    }
    Numbers numbers;
    for (const Json* list = &json; list != nullptr && list->is_array();
         list = list->empty() ? nullptr : &list->front()) {
      numbers.shape.push_back(std::ssize(*list));
    }
    add_numbers(numbers, json, 0);
    value = std::move(numbers);
  }

  void read(std::string_view name, const Json& json, Initializer& value) const {
    if (!json.is_array() && !json.is_string()) refuse_type(name, json, "a spec");
    const Reader inner(depth_ + 1);
    value = json.is_array() ? inner.from_array(json) : inner.from_text(json.get_ref<const std::string&>());
  }

  static void read(std::string_view name, const Json& json, std::optional<double>& value) {
    if (!json.is_null()) read(name, json, value.emplace());
  }

  template <class T>
  void read(std::string_view name, const Json& json, std::vector<T>& values) const {
    if (!json.is_array()) refuse_type(name, json, "a list");
    for (const Json& item : json) {
      if constexpr (std::is_same_v<T, Initializer>) {
        values.emplace_back(Zero{});
      } else {
        values.emplace_back();
      }
      read(format("an entry of {}", name), item, values.back());
    }
  }

  int depth_;
};

}  // namespace

Result<Initializer> from_spec(std::string_view spec) noexcept {
  return guarded("initializer", [&] {
    const Initializer initializer = Reader(1).from_text(spec);
    check_options(initializer);
    return initializer;
  });
}

}  // namespace raglan::init
