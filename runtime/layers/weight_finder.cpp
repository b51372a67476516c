#include "runtime/layers/weight_finder.h"

#include <algorithm>
#include <ranges>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::recurrent {

std::string Naming::name(std::string_view role, std::int64_t layer, bool is_reverse, bool is_short) const {
  if (is_gluon) return format("{}{}_{}", is_reverse ? "r" : "l", layer, role);
  return format("{}{}{}", role, is_short ? "" : format("_l{}", layer), is_reverse ? "_reverse" : "");
}

WeightFinder::WeightFinder(const NamedTensors& tensors, Naming naming,
                           const std::optional<std::string>& prefix)
    : tensors_(tensors), naming_(std::move(naming)), prefix_(choose_prefix(prefix)) {
  constexpr std::int64_t max_layer_gap = 16;
  for (std::int64_t layer = 0; layer < layers_ + max_layer_gap; ++layer) {
    for (const std::string_view role : naming_.roles) {
      for (int direction = 0; direction < 2; ++direction) {
        if (find(role, layer, direction) == tensors_.end()) continue;
        layers_ = layer + 1;
        directions_ = std::max(directions_, direction + 1);
        if (!has(role)) found_roles_.push_back(role);
      }
    }
  }
}

NamedWeight WeightFinder::get(std::string_view role, std::int64_t layer, int direction) const {
  if (const auto found = find(role, layer, direction); found != tensors_.end()) {
    used_.insert(found->first);
    return {printable(found->first), found->second};
  }
  const bool is_short = layer == 0 && std::ranges::any_of(naming_.roles, [&](std::string_view other) {
                          return tensors_.contains(prefix_ + std::string(other));
                        });
  const std::string name = printable(prefix_ + naming_.name(role, layer, direction == 1, is_short));
  if (!found_roles_.empty()) refuse(StatusCode::invalid_argument, "weights has no {}", name);

  constexpr std::size_t max_shown = 8;
  std::vector<std::string_view> names;
  for (auto entry = tensors_.begin(); entry != tensors_.end() && names.size() <= max_shown; ++entry) {
    names.push_back(names.size() < max_shown ? std::string_view(entry->first) : "...");
  }
  refuse(StatusCode::invalid_argument, "weights has no {}, nor any other name of this layout; it has {}",
         name, listed(names));
}

void WeightFinder::check_all_used() const {
  for (const auto& [name, tensor] : tensors_) {
    if (used_.contains(name) || !belongs_to_layer(name)) continue;
    refuse(StatusCode::invalid_argument,
           "weights has {}, which this layer does not use; if it is from pruning or another "
           "parametrization, remove that from the module first",
           printable(name));
  }
}

bool WeightFinder::belongs_to_layer(std::string_view name) const {
  if (!name.starts_with(prefix_)) return false;
  for (std::size_t start = prefix_.size(); start < name.size(); ++start) {
    const bool follows_prefix = start == prefix_.size();
    if (!is_named_after_a_weight(name.substr(start), follows_prefix)) continue;
    return follows_prefix || !is_prefix_of_another_layer(name.substr(0, start));
  }
  return false;
}

bool WeightFinder::is_prefix_of_another_layer(std::string_view prefix) const {
  return std::ranges::any_of(naming_.roles | std::views::take(2), [&](std::string_view role) {
    const auto has_name = [&](bool is_short) {
      return tensors_.contains(std::string(prefix) + naming_.name(role, 0, false, is_short));
    };
    return has_name(false) || has_name(true);
  });
}

bool WeightFinder::is_named_after_a_weight(std::string_view name, bool counts_short_names) const {
  const auto skip = [&](std::string_view start) {
    const bool found = name.starts_with(start);
    if (found) name.remove_prefix(start.size());
    return found;
  };
  const auto skip_layer = [&](std::string_view mark) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", mark.size()), name.size());
    return name.starts_with(mark) && end > mark.size() && skip(name.substr(0, end));
  };
  if (naming_.is_gluon && !((skip_layer("l") || skip_layer("r")) && skip("_"))) return false;
  const std::string_view rest = name;
  return std::ranges::any_of(naming_.roles, [&](std::string_view role) {
    name = rest;
    if (!skip(role)) return false;
    // Short roles such as "w" and "bias" are prefixes of many unrelated names, so a longer name matches only
    // if a layer number follows the role.
    const bool is_distinct = role.find('_') != std::string_view::npos || skip_layer("_l");
    skip("_reverse");
    if (name.empty()) return is_distinct || counts_short_names;
    return is_distinct && (name[0] == '_' || name[0] == '.');
  });
}

std::string WeightFinder::choose_prefix(const std::optional<std::string>& given) const {
  // Short roles such as "w" are suffixes of many unrelated names, so a prefix that has both weight matrices
  // is preferred to a prefix that has only one.
  std::map<std::string_view, int> matrices;
  for (const std::string_view role : naming_.roles | std::views::take(2)) {
    for (const auto& [name, tensor] : tensors_) {
      for (const bool is_short : {false, true}) {
        const std::string end = naming_.name(role, 0, false, is_short);
        if (!name.ends_with(end)) continue;
        ++matrices[{name.data(), name.size() - end.size()}];
        break;
      }
    }
  }
  if (given) {
    for (const char* separator : {"", ".", "_"}) {
      if (matrices.contains(*given + separator)) return *given + separator;
    }
    return *given;
  }
  int most = 0;
  for (const auto& [prefix, count] : matrices) most = std::max(most, count);
  std::vector<std::string_view> prefixes;
  for (const auto& [prefix, count] : matrices) {
    if (count == most) prefixes.push_back(prefix);
  }
  if (prefixes.size() > 1) {
    refuse(StatusCode::invalid_argument, "weights holds several layers, so give a prefix: one of {}",
           listed(prefixes));
  }
  return prefixes.empty() ? "" : std::string(prefixes[0]);
}

NamedTensors::const_iterator WeightFinder::find(std::string_view role, std::int64_t layer,
                                                int direction) const {
  const auto found = tensors_.find(prefix_ + naming_.name(role, layer, direction == 1));
  if (found != tensors_.end() || layer > 0) return found;
  return tensors_.find(prefix_ + naming_.name(role, layer, direction == 1, true));
}

}  // namespace raglan::recurrent
