// What attention and its gradient share on a GPU. A block of threads takes a few queries of one head, and
// goes through their keys a tile at a time, as in FlashAttention. A lane is a thread's position across the
// block, and decides its keys and its output columns. A band is the output columns of one block.
#pragma once

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/attention/constants.h"
#include "generators/kernels/attention/math.h"
#include "generators/support/lane_index.h"
#include "schedules/attention/gpu_stages.h"

namespace raglan {

inline gen::Key key_of(HeadSize size) { return gen::enum_key("HeadSize", {"narrow", "wide"}, size); }
inline gen::Key key_of(HeadLayout layout) {
  return gen::enum_key("HeadLayout", {"aligned", "unaligned"}, layout);
}

}  // namespace raglan

namespace raglan::gen {

using Halide::Expr;

template <class Self>
class AttentionTileKernel : public KernelGenerator<Self> {
 public:
  /// (feature, head, row). A tensor that has fewer heads than the output repeats each of them.
  using Heads = Halide::GeneratorInput<Halide::Buffer<std::uint32_t, 3>>;

  explicit AttentionTileKernel(HeadSize size, HeadLayout layout = HeadLayout::aligned)
      : tiles{.keys = gpu_attention_keys(size),
              .lanes = gpu_attention_keys(size) / parts,
              .queries = gpu_attention_queries,
              .vector = layout == HeadLayout::aligned ? 4 : 1} {}

  /// (field, block). The fields are the members of `Attention::QueryBlock`, in order.
  Halide::GeneratorInput<Halide::Buffer<int, 2>> blocks{"blocks"};
  Heads q{"q"};
  Heads k{"k"};
  Halide::GeneratorInput<Halide::Buffer<std::uint32_t, 2>> bias{"bias"};  // (distance, head)
  Halide::GeneratorInput<bool> has_bias{"has_bias"};
  Halide::GeneratorInput<float> scale{"scale"};

 protected:
  enum Field : std::uint8_t { first_query, query_count, first_key, key_count, earliest, latest, position };

  /// Each lane takes this many keys of a tile, and this many columns of a band.
  static constexpr int parts = 4;

  [[nodiscard]] Expr field(Field which) const { return blocks(int{which}, tiles.block); }
  [[nodiscard]] Expr keys() const { return field(key_count); }
  [[nodiscard]] Expr keys_in_tile() const { return min(keys() - tile * tiles.keys, tiles.keys); }

  [[nodiscard]] attention::KeyRange visible_in_tile(const Expr& query) const {
    const auto [begin, end] = attention::visible_keys(query, field(earliest), field(latest), keys());
    return {begin - tile * tiles.keys, end - tile * tiles.keys};
  }

  /// Past the last query or key, these give the last one.
  [[nodiscard]] Expr query_row() const {
    return field(first_query) + min(tiles.query, field(query_count) - 1);
  }
  [[nodiscard]] Expr key_row() const {
    return field(first_key) + tile * tiles.keys + min(tiles.key, keys_in_tile() - 1);
  }

  /// Returns the dot products of a query's row of `of_queries` and a key's row of `of_keys`, by (key, query,
  /// tile, block, head).
  Halide::FuncRef dots(const Heads& of_queries, const Heads& of_keys) {
    const auto [feature, key, query, block, head] =
        std::tuple(tiles.feature, tiles.key, tiles.query, tiles.block, tiles.head);
    schedules::TileDots& stages = tiles.dots.emplace_back();
    // The features are padded with zeros to whole chunks.
    const Expr is_feature = LaneIndex::of(feature, tiles.vector).first < of_queries.width();
    stages.query_features(feature, query, block, head) =
        select(is_feature, read(of_queries, feature, query_row()), 0.0F);
    stages.key_features(feature, key, tile, block, head) =
        select(is_feature, read(of_keys, feature, key_row()), 0.0F);
    stages.chunk = Halide::RDom(0, tiles.chunk_features, 0,
                                (of_queries.width() - 1) / tiles.chunk_features + 1, "chunk");
    const Expr summed = stages.chunk.y * tiles.chunk_features + stages.chunk.x;
    Halide::FuncRef dot = stages.dots(key, query, tile, block, head);
    dot = 0.0F;
    dot = multiply_add(stages.query_features(summed, query, block, head),
                       stages.key_features(summed, key, tile, block, head), dot);
    return dot;
  }

  /// How far the key is after the query.
  [[nodiscard]] Expr distance() const {
    return tile * tiles.keys + tiles.key - tiles.query - field(position);
  }

  /// The score of a key that the query does not see is -inf.
  Expr score(const Expr& bias_distance) {
    const Expr reach = bias.width() / 2;
    const Expr entry = bias(inside(bias, 0, reach + clamp(bias_distance, -reach, reach)), tiles.head);
    return select(visible_in_tile(tiles.query).has(tiles.key),
                  dots(q, k) * scale + select(has_bias, Halide::reinterpret<float>(entry), 0.0F),
                  Halide::Float(32).min());
  }

  /// Defines `sum.partial`, the sum of the rows of `v` in a tile times `sum.weights`. A hidden key has a
  /// weight of 0, but its value may be infinite or NaN, so it must be skipped. Only a tile that hides some
  /// key from some query pays for those tests.
  void define_weighted_sum(schedules::WeightedSum& sum, const Heads& v) {
    const auto [part, lane, query, band, block, head] =
        std::tuple(tiles.part, tiles.lane, tiles.query, tiles.band, tiles.block, tiles.head);
    sum.values(tiles.column, tiles.key, tile, band, block, head) =
        select(tiles.key < keys_in_tile(), read(v, band * tiles.keys + tiles.column, key_row()), 0.0F);

    Halide::FuncRef partial = sum.partial(part, lane, query, tile, band, block, head);
    partial = 0.0F;
    const Expr hides_keys =
        visible_in_tile(tiles.queries - 1).begin > 0 || visible_in_tile(0).end < keys_in_tile();
    const auto added = [&](const Expr& key) {
      return multiply_add(sum.weights(key, query, tile, block, head),
                          sum.values(lane * parts + part, key, tile, band, block, head), partial);
    };
    constexpr int key_group = 8;
    Halide::RDom unmasked(0, key_group, 0, tiles.keys / key_group, "unmasked");
    unmasked.where(unmasked.y * key_group < select(hides_keys, 0, keys_in_tile()));
    partial = added(unmasked.y * key_group + unmasked.x);
    Halide::RDom masked(0, tiles.keys, "masked");
    stop_at(masked, masked, select(hides_keys, keys_in_tile(), 0));
    partial = select(visible_in_tile(query).has(masked), added(masked), partial);
  }

  /// Defines the domain `tiles.tile`, and returns the running totals of a lane, which start as `first`.
  Halide::FuncRef start_totals(const Halide::Tuple& first) {
    tiles.tile = Halide::RDom(0, k.dim(2).extent() / tiles.keys + 1, "tile");
    stop_at(tiles.tile, tiles.tile, (keys() - 1) / tiles.keys + 1);
    Halide::FuncRef total = tiles.total(tiles.lane, tiles.query, tiles.band, tiles.block, tiles.head);
    total = first;
    return total;
  }

  /// These two index a stage for one of the lane's own keys or columns, inside the update of the totals.
  [[nodiscard]] Halide::FuncRef own_key(const Halide::Func& stage, int part) const {
    return stage(part * tiles.lanes + tiles.lane, tiles.query, tiles.tile, tiles.block, tiles.head);
  }
  [[nodiscard]] Expr own_column(const schedules::WeightedSum& sum, int part) const {
    return sum.partial(part, tiles.lane, tiles.query, tiles.tile, tiles.band, tiles.block, tiles.head);
  }

  /// `result({lane, query, band, block, head})` returns the lane's output columns, and this stores them.
  void store(const std::function<Halide::Tuple(const std::vector<Expr>&)>& result) {
    tiles.each = Halide::RDom(0, tiles.queries, 0, blocks.height(), "each");
    const auto [column, query, block] = std::tuple(tiles.column, tiles.each.x, tiles.each.y);
    tiles.each.where(query < blocks(int{query_count}, block));
    const Halide::Tuple values =
        result({column / parts % tiles.lanes, query, column / parts / tiles.lanes, block, tiles.head});
    const Expr part = column % parts;
    out()(column, tiles.head, Halide::Var()) = Halide::undef<std::uint32_t>();
    out()(column, tiles.head, inside(out(), 2, blocks(int{first_query}, block) + query)) =
        Halide::reinterpret<std::uint32_t>(
            select(part == 0, values[0], part == 1, values[1], part == 2, values[2], values[3]));
    start_at_zero(blocks, q, k, bias, out());
    tiles.out = out();
    tiles.has_bias = has_bias;
  }

  schedules::AttentionTiles tiles;
  const Halide::Var tile{"tile"};

 private:
  auto& out() { return static_cast<Self*>(this)->out; }

  Expr read(const Heads& tensor, const Expr& element, const Expr& row) {
    const Expr repeats = out().dim(1).extent() / tensor.dim(1).extent();
    return Halide::reinterpret<float>(
        tensor(LaneIndex::of(element, tiles.vector).below(tensor.width()).in(tensor),
               inside(tensor, 1, tiles.head / repeats), inside(tensor, 2, row)));
  }
};

}  // namespace raglan::gen
