#include "generators/compiler/passes/amx.h"

#include <stdexcept>

#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using Halide::Int;
using Halide::Type;
using namespace Halide::Internal;

constexpr int tile_words = amx_tile_size * amx_tile_size;

template <class Node>
const Node* expect(const auto& code, const char* what) {
  const Node* node = code.template as<Node>();
  if (node == nullptr) {
    throw std::logic_error(format("add_amx_pass: expected $, found $", what, to_text(code)));
  }
  return node;
}

Stmt serial_loop(const std::string& name, const Expr& count, const Stmt& body) {
  return For::make(name, 0, count, ForType::Serial, Halide::Partition::Never, Halide::DeviceAPI::None, body);
}

class InlineLets : public IRMutator {
  using IRMutator::visit;
  Stmt visit(const LetStmt* let) override { return substitute(let->name, let->value, mutate(let->body)); }
};

/// The loops of the update, and the tile instructions that replace them.
class TileProgram {
 public:
  explicit TileProgram(const Stmt& loops)
      : loops_(InlineLets().mutate(substitute_in_all_lets(loops))),
        panels_(expect<For>(loops_, "a loop over panels")),
        rows_(expect<For>(panels_->body, "a loop over rows")),
        words_(expect<For>(rows_->body, "a loop over K")),
        sums_(expect<Store>(words_->body, "one store")),
        dot_(expect<Call>(sums_->value, "a dot product")),
        x_(expect<Load>(expect<Broadcast>(dot_->args.at(1), "a broadcast of x")->value, "a load of x")),
        weights_(expect<Load>(dot_->args.at(2), "a load of weights")) {}

  [[nodiscard]] Stmt code(int max_panels) const {
    const auto of_height = [&](int height) {
      const Expr block = Variable::make(Int(32), "tile_block");
      Stmt all = serial_loop("tile_block", panels_->extent / max_panels,
                             block_of_tiles(block * max_panels, height, max_panels));
      if (max_panels == 1) return all;
      return Block::make(
          all, IfThenElse::make(panels_->extent % 2 == 1, block_of_tiles(panels_->extent - 1, height, 1)));
    };
    return IfThenElse::make(rows_->extent > amx_tile_size, of_height(2), of_height(1));
  }

 private:
  /// Counts from the start of each loop.
  struct Position {
    Expr panel = 0, row = 0, word = 0;
  };

  [[nodiscard]] Expr byte_offset(const Expr& index, const Position& at) const {
    const Expr first = index.type().is_vector() ? expect<Ramp>(index, "a dense vector")->base : index;
    const std::map<std::string, Expr> values{{panels_->name, panels_->min + at.panel},
                                             {rows_->name, rows_->min + at.row},
                                             {words_->name, words_->min + at.word}};
    return Halide::cast<std::int64_t>(substitute(values, first)) * 4;
  }

  /// Calls one of Halide's tile intrinsics on the tile of `access` that starts at `at`. `next_row` is the
  /// position of the second row of the first tile.
  [[nodiscard]] Expr move(const Type& type, const char* name, const auto* access, const Position& at,
                          const Position& next_row, const std::vector<Expr>& more = {}) const {
    std::vector<Expr> arguments{
        row_count_, row_bytes_, Variable::make(Halide::Handle(), access->name),
        simplify(byte_offset(access->index, at)),
        simplify(byte_offset(access->index, next_row) - byte_offset(access->index, {}))};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return Call::make(type, name, arguments, Call::Intrinsic);
  }

  [[nodiscard]] Stmt block_of_tiles(const Expr& panel, int height, int width) const {
    const Type sum_type = dot_->type.with_lanes(tile_words);
    const Type x_type = sum_type.is_float() ? Halide::BFloat(16, 2 * tile_words) : Int(8, 4 * tile_words);
    const Type weight_type = sum_type.is_float() ? x_type : x_type.with_code(Type::UInt);
    const Expr whole = Ramp::make(0, 1, tile_words);
    const Expr word = Variable::make(Int(32), "tile_k") * amx_tile_size;

    std::vector<Stmt> zeros;
    std::vector<Stmt> products;
    std::vector<Stmt> stores;
    for (int i = 0; i < height * width; ++i) {
      const std::string name = format("sum_tile$", i);
      const Expr sums = Load::make(sum_type, name, whole, {}, {}, const_true(tile_words), {});
      const auto assign = [&](const char* intrinsic, const std::vector<Expr>& arguments) {
        const Expr value = Call::make(sum_type, intrinsic, arguments, Call::Intrinsic);
        return Store::make(name, value, whole, {}, const_true(tile_words), {});
      };
      zeros.push_back(assign("tile_zero", {row_count_, row_bytes_}));
      products.push_back(assign("tile_matmul", {row_count_, row_bytes_, row_bytes_, sums,
                                                Variable::make(x_type, format("x_tile$", i / width)),
                                                Variable::make(weight_type, format("w_tile$", i % width))}));
      const Position at{.panel = panel + i % width, .row = i / width * amx_tile_size};
      stores.push_back(Evaluate::make(move(Int(32), "tile_store", sums_, at, {.row = 1}, {sums})));
    }

    Stmt step = Block::make(products);
    for (int i = 0; i < width; ++i) {
      const Expr tile =
          move(weight_type, "tile_load", weights_, {.panel = panel + i, .word = word}, {.word = 1});
      step = LetStmt::make(format("w_tile$", i), tile, step);
    }
    for (int i = 0; i < height; ++i) {
      const Expr tile = move(x_type, "tile_load", x_, {.row = i * amx_tile_size, .word = word}, {.row = 1});
      step = LetStmt::make(format("x_tile$", i), tile, step);
    }
    Stmt block = Block::make({Block::make(zeros), serial_loop("tile_k", words_->extent / amx_tile_size, step),
                              Block::make(stores)});
    for (int i = 0; i < height * width; ++i) {
      const std::string name = format("sum_tile$", i);
      block = Allocate::make(name, sum_type.element_of(), Halide::MemoryType::AMXTile, {tile_words},
                             const_true(), Block::make(block, Free::make(name)));
    }
    return block;
  }

  Stmt loops_;
  const For* panels_;
  const For* rows_;
  const For* words_;
  const Store* sums_;
  const Call* dot_;
  const Load* x_;
  const Load* weights_;
  Expr row_count_ = make_const(Int(16), amx_tile_size);
  Expr row_bytes_ = make_const(Int(16), std::int64_t{4} * amx_tile_size);
};

class UseTiles : public IRMutator {
 public:
  UseTiles(const std::string& sums, int max_panels) : sums_(sums), max_panels_(max_panels) {}

  bool matched = false;

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    // The tiles start from zero, so the Func's pure definition is not needed.
    if (loop->name.starts_with(sums_ + ".s0.")) return Evaluate::make(0);
    if (!loop->name.starts_with(sums_ + ".s1.")) return IRMutator::visit(loop);
    matched = true;
    return TileProgram(loop).code(max_panels_);
  }

  const std::string& sums_;
  int max_panels_;
};

}  // namespace

void add_amx_pass(const Halide::Pipeline& pipeline, const std::string& sums, int max_panels) {
  add_pass(pipeline, [sums, max_panels](const Stmt& whole) {
    UseTiles pass(sums, max_panels);
    Stmt result = pass.mutate(whole);
    if (!pass.matched) throw std::logic_error(format("add_amx_pass: no loop updates $", sums));
    return result;
  });
}

}  // namespace raglan::gen
