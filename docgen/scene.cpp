#include "docgen/scene.h"

#include <raglan/raglan.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

namespace raglan::docgen {
namespace {

std::int64_t sequence_of(const Tensor& tensor, std::int64_t row) {
  if (tensor.lod().empty()) return row;
  const auto offsets = tensor.lod().offsets(tensor.lod().depth() - 1);
  return std::ranges::upper_bound(offsets, row) - offsets.begin() - 1;
}

Column column_of(const Side& side) {
  Column column{side, {}};
  for (const Tensor& tensor : side.tensors) {
    if (tensor.rank() == 0) {
      throw std::invalid_argument("a picture needs rows, but " + side.name + " has none");
    }
    const Tensor wide = *cast(tensor, DType::float64);
    const std::span<const double> values = *wide.values<double>();
    for (std::int64_t row = 0; row < tensor.shape()[0]; ++row) {
      const std::int64_t width = tensor.elements() / tensor.shape()[0];
      std::vector<Cell>& cells = column.rows.emplace_back();
      for (const double value : values.subspan(row * width, width)) {
        std::ostringstream text;
        text << std::setprecision(4) << value;
        cells.push_back({std::isnan(value) ? "nan" : text.str(), static_cast<int>(sequence_of(tensor, row))});
      }
    }
  }
  return column;
}

/// Colours each value of `copy` like the equal value in `model`. Returns links from `model` to `copy`.
std::vector<Link> trace(const Column& model, Column& copy) {
  std::map<std::string, std::int64_t> row_of;
  for (std::int64_t row = 0; row < std::ssize(model.rows); ++row) {
    for (const Cell& cell : model.rows[row]) {
      if (!row_of.emplace(cell.text, row).second) {
        throw std::invalid_argument("a picture of moved rows needs values that differ, but " +
                                    model.side.name + " repeats " + cell.text);
      }
    }
  }
  std::vector<Link> links;
  for (std::int64_t row = 0; row < std::ssize(copy.rows); ++row) {
    std::set<std::int64_t> sources;
    for (Cell& cell : copy.rows[row]) {
      const auto found = row_of.find(cell.text);
      cell.colour = found == row_of.end() ? no_colour : model.rows[found->second][0].colour;
      if (found != row_of.end()) sources.insert(found->second);
    }
    for (const std::int64_t source : sources) links.push_back({source, row});
  }
  return links;
}

std::vector<Link> trace_runs(const Column& in, const Column& out) {
  std::vector<Link> links;
  for (std::int64_t row = 0, next = 0; row < std::ssize(in.rows); ++row) {
    const bool goes_on = !links.empty() && links.back().from == row - 1 && in.rows[row] == in.rows[row - 1];
    if (goes_on) {
      links.push_back({row, next - 1});
    } else if (next < std::ssize(out.rows) && out.rows[next] == in.rows[row]) {
      links.push_back({row, next++});
    }
  }
  return links;
}

}  // namespace

// The tensors of `xs` are labelled by index. Every other list holds time steps.
Side::Side(std::string name, TensorList list) : name(std::move(name)), tensors(std::move(list)) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    labels.push_back(this->name == "xs" ? "xs[" + std::to_string(i) + "]" : "step " + std::to_string(i));
  }
}

Scene scene_of(const Side& alone) { return {{column_of(alone)}}; }

Scene scene_of(decl::Picture picture, const Side& from, const Side& to) {
  Scene scene{{column_of(from), column_of(to)}};
  Column& in = scene.columns[0];
  Column& out = scene.columns[1];
  if (picture == decl::Picture::moved) {
    // When parts are joined into a batch, they are coloured by the batch's sequences.
    const bool from_parts = !from.labels.empty();
    scene.links = from_parts ? trace(out, in) : trace(in, out);
    if (from_parts) std::ranges::for_each(scene.links, [](Link& link) { std::swap(link.from, link.to); });
    return scene;
  }
  if (picture == decl::Picture::collapsed) {
    scene.links = trace_runs(in, out);
    return scene;
  }
  const bool reduced = picture == decl::Picture::reduced;
  const Tensor& x = from.tensors.at(0);
  if (std::ssize(out.rows) != (reduced ? x.lod().sequences() : x.shape()[0])) {
    throw std::invalid_argument("the picture does not suit the number of rows in " + to.name);
  }
  for (std::int64_t row = 0; row < std::ssize(out.rows); ++row) {
    for (Cell& cell : out.rows[row]) cell.colour = static_cast<int>(reduced ? row : sequence_of(x, row));
  }
  for (std::int64_t row = 0; row < std::ssize(in.rows); ++row) {
    scene.links.push_back({row, reduced ? sequence_of(x, row) : row});
  }
  return scene;
}

}  // namespace raglan::docgen
