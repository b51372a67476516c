#include "tools/raglan/show.h"

#include <raglan/raglan.h>

#include <algorithm>
#include <iomanip>
#include <ostream>

#include "runtime/core/wording.h"
#include "tools/raglan/json_output.h"

namespace raglan::tool {
namespace {

std::string first_values(const Tensor& tensor) {
  constexpr std::int64_t shown = 4;
  const std::string text = to_string(*slice(*reshape(tensor, {tensor.elements()}), 0, {.end = shown}));
  const std::string values = text.substr(text.find('\n') + 1);
  return tensor.elements() > shown ? values.substr(0, values.size() - 1) + ", ...]" : values;
}

}  // namespace

void show(std::ostream& out, const io::Contents& contents) {
  const std::size_t count = contents.tensors.size();
  out << name_of(contents.format) << ", " << count << (count == 1 ? " tensor\n" : " tensors\n");
  if (holds_lone_tensor(contents)) {
    out << to_string(contents.tensors[0]) << '\n';
    return;
  }
  std::vector<std::array<std::string, 2>> labels;
  std::array<std::size_t, 2> widths{};
  for (std::size_t i = 0; i < count; ++i) {
    labels.push_back({contents.names.empty() ? std::to_string(i) : printable(contents.names[i]),
                      to_string(contents.tensors[i].spec())});
    for (const int column : {0, 1}) {
      widths.at(column) = std::clamp<std::size_t>(labels[i].at(column).size(), widths.at(column), 60);
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (const int column : {0, 1}) {
      out << std::left << std::setw(static_cast<int>(widths.at(column))) << labels[i].at(column) << "  ";
    }
    out << first_values(contents.tensors[i]) << '\n';
  }
  for (const auto& [key, value] : contents.metadata) {
    out << "metadata " << in_quotes(key) << ": " << in_quotes(value) << '\n';
  }
}

}  // namespace raglan::tool
