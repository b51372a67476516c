// Rows run down the picture, as in printed output. A LoD's brackets are on the column's outer side.
#include "docgen/svg.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "generators/interface/emit/code.h"

namespace raglan::docgen {
namespace {

// Text in a cell is dark on a light fill. Other text is grey, with about 4:1 contrast on light or dark pages.
constexpr std::array fills{"#8ec3f5", "#f7b877", "#94d6a4", "#eea3cb",
                           "#c6aef4", "#efdc76", "#86d8d8", "#f4a196"};
constexpr const char* no_fill = "#d5d9de";
constexpr const char* dark = "#1b1f24";
constexpr const char* grey = "#778089";

constexpr int margin = 8;
constexpr int heading_height = 28;
constexpr int footer_height = 20;
constexpr int row_height = 26;
constexpr int sequence_gap = 8;
constexpr int level_width = 62;
constexpr int link_width = 130;
constexpr int letter_width = 8;

std::string fill_of(int colour) {
  if (colour >= std::ssize(fills)) throw std::invalid_argument("a picture has colours for 8 sequences");
  return colour == no_colour ? no_fill : fills.at(colour);
}

class Canvas {
 public:
  /// As `Code::line`, but it takes numbers too.
  void add(std::string_view pattern, const auto&... values) { code_.line(pattern, text_of(values)...); }

  void label(int x, int y, const std::string& text, const char* anchor = "middle", const char* more = "") {
    add(R"(<text x="$" y="$" fill="$" text-anchor="$"$>$</text>)", x, y + 4, grey, anchor, more, text);
  }

  [[nodiscard]] const std::string& text() const { return code_.text(); }

 private:
  static std::string text_of(int number) { return std::to_string(number); }
  static std::string text_of(std::string text) { return text; }

  gen::Code code_;
};

struct Extent {
  int top, bottom;
  [[nodiscard]] int middle() const { return (top + bottom) / 2; }
};

/// The positions of a column's rows and brackets, measured down from its first row.
struct Layout {
  struct Bracket {
    int lane;  ///< Counted outward from the cells.
    Extent extent;
    std::string text;
  };

  explicit Layout(const Column& column) {
    for (const std::vector<Cell>& row : column.rows) {
      cells = std::max(cells, static_cast<int>(row.size()));
      for (const Cell& cell : row) {
        cell_width = std::max(cell_width, static_cast<int>(cell.text.size()) * letter_width + 14);
      }
    }
    for (const Tensor& tensor : column.side.tensors) depth = std::max(depth, tensor.lod().depth());
    lanes = depth + (column.side.labels.empty() ? 0 : 1);
    for (const Tensor& tensor : column.side.tensors) {
      const Extent all = add(tensor);
      if (column.side.labels.empty()) continue;
      const std::string& label = column.side.labels[&tensor - column.side.tensors.data()];
      brackets.push_back({depth, all, label});
      overhang = std::max(overhang, static_cast<int>(label.size()) * letter_width + 14 - level_width);
    }
    height -= sequence_gap;
  }

  [[nodiscard]] int width() const { return cells * cell_width; }

  int cells = 1, cell_width = 38, depth = 0, lanes = 0, height = 0;
  int overhang = 0;  // How far the longest label extends past its lane.
  std::vector<Extent> rows;
  std::vector<std::pair<Extent, int>> empty_sequences;  // With their colours.
  std::vector<Bracket> brackets;

 private:
  Extent add_run(std::int64_t count, int colour) {
    const int top = height;
    if (count == 0) empty_sequences.emplace_back(Extent{top, height += row_height}, colour);
    for (std::int64_t row = 0; row < count; ++row, height += row_height) {
      rows.push_back({height, height + row_height});
    }
    return {top, std::exchange(height, height + sequence_gap)};
  }

  Extent add(const Tensor& tensor) {
    const Lod& lod = tensor.lod();
    if (lod.empty()) return add_run(tensor.shape()[0], no_colour);
    std::vector<Extent> inner;
    for (int level = lod.depth() - 1; level >= 0; --level) {
      const std::span<const std::int64_t> offsets = lod.offsets(level);
      std::vector<Extent> entries;
      for (int entry = 0; entry + 1 < std::ssize(offsets); ++entry) {
        const std::int64_t begin = offsets[entry];
        const std::int64_t end = offsets[entry + 1];
        const bool is_last = level == lod.depth() - 1;
        if (!is_last && begin == end) {
          throw std::invalid_argument("a picture cannot show an empty outer entry");
        }
        entries.push_back(is_last ? add_run(end - begin, entry)
                                  : Extent{inner[begin].top, inner[end - 1].bottom});
        brackets.push_back(
            {lod.depth() - 1 - level, entries.back(), std::to_string(begin) + ":" + std::to_string(end)});
      }
      inner = entries;
    }
    return inner.empty() ? add_run(0, no_colour) : Extent{inner.front().top, inner.back().bottom};
  }
};

/// `outward` is -1 for brackets on the left, and 1 for brackets on the right.
void draw_column(Canvas& canvas, const Column& column, const Layout& layout, int left, int top, int outward) {
  const int edge = outward < 0 ? left : left + layout.width();

  canvas.label(left + layout.width() / 2, top - heading_height / 2, column.side.name, "middle",
               R"( font-size="15" font-weight="bold")");
  for (int lane = 0; lane < layout.depth; ++lane) {
    canvas.label(edge + outward * (lane * level_width + 4), top + layout.height + footer_height / 2,
                 "level " + std::to_string(layout.depth - 1 - lane), outward < 0 ? "end" : "start",
                 R"( font-size="11")");
  }
  for (std::size_t row = 0; row < column.rows.size(); ++row) {
    const Extent extent = layout.rows[row];
    for (int x = left; const Cell& cell : column.rows[row]) {
      canvas.add(R"(<rect x="$" y="$" width="$" height="$" rx="4" fill="$"/><text x="$" y="$">$</text>)",
                 x + 1, top + extent.top + 1, layout.cell_width - 2, row_height - 2, fill_of(cell.colour),
                 x + layout.cell_width / 2, top + extent.middle() + 5, cell.text);
      x += layout.cell_width;
    }
  }
  for (const auto& [extent, colour] : layout.empty_sequences) {
    canvas.add(
        R"(<rect x="$" y="$" width="$" height="$" rx="4" fill="none" stroke="$" stroke-width="2" stroke-dasharray="4 3"/>)",
        left + 2, top + extent.top + 2, layout.width() - 4, row_height - 4, fill_of(colour));
  }
  for (const auto& [lane, extent, text] : layout.brackets) {
    const int x = edge + outward * (lane * level_width + 4);
    canvas.add(R"(<path d="M$ $h$v$h$" fill="none" stroke="$"/>)", x, top + extent.top + 2, outward * 5,
               extent.bottom - extent.top - 4, -outward * 5, grey);
    canvas.label(x + outward * 10, top + extent.middle(), text, outward < 0 ? "end" : "start");
  }
}

}  // namespace

std::string to_svg(const Scene& scene) {
  const Column& in = scene.columns.front();
  const Column& out = scene.columns.back();
  const Layout from(in);
  const Layout to(out);
  const int tallest = std::max(from.height, to.height);
  const auto top_of = [&](const Layout& layout) {
    return margin + heading_height + (tallest - layout.height) / 2;
  };
  const auto outer_width = [](const Layout& layout) {
    return margin + std::max(layout.lanes * level_width + layout.overhang + 6, 24);
  };

  const bool has_output = scene.columns.size() == 2;
  const int drawn_width = outer_width(from) + from.width() +
                          (has_output ? link_width + to.width() + outer_width(to) : 2 * margin);
  const int width = std::max(drawn_width, static_cast<int>(scene.caption.size()) * letter_width + 2 * margin);
  const int height =
      2 * margin + heading_height + tallest + footer_height + (scene.caption.empty() ? 0 : heading_height);
  const int from_right = (width - drawn_width) / 2 + outer_width(from) + from.width();

  Canvas canvas;
  canvas.add(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="$" height="$" viewBox="0 0 $ $" fill="$" text-anchor="middle")"
      R"( font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13">)",
      width, height, width, height, dark);
  for (const Link& link : scene.links) {
    const int start = top_of(from) + from.rows[link.from].middle();
    const int drop = top_of(to) + to.rows[link.to].middle() - start;
    const int half = link_width / 2 - 3;
    canvas.add(
        R"(<path d="M$ $c$ 0 $ $ $ $" fill="none" stroke="$" stroke-width="2.5" stroke-linecap="round"/>)",
        from_right + 3, start, half, half, drop, 2 * half, drop, fill_of(in.rows[link.from].at(0).colour));
  }
  draw_column(canvas, in, from, from_right - from.width(), top_of(from), -1);
  if (has_output) draw_column(canvas, out, to, from_right + link_width, top_of(to), 1);
  if (!scene.caption.empty()) canvas.label(width / 2, height - margin - 8, scene.caption);
  canvas.add("</svg>");
  return canvas.text();
}

}  // namespace raglan::docgen
