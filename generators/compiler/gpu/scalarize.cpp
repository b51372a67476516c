#include "generators/compiler/gpu/scalarize.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::Internal;

using Names = std::set<std::string>;

std::string lane_name(const std::string& name, int lane) { return format("$.lane$", name, lane); }

/// Loads and stores a dense vector in pieces. A piece is one integer of up to 64 bits, or four of 32 bits.
class Pieces {
 public:
  Pieces(const Type& vector, Expr first)
      : element_(vector.element_of()),
        first_(std::move(first)),
        bits_(std::min(128, vector.bits() * vector.lanes())),
        type_(bits_ == 128 ? UInt(32, 4) : UInt(bits_)) {}

  [[nodiscard]] int lanes_per_piece() const { return bits_ / element_.bits(); }

  [[nodiscard]] Expr load(const std::string& buffer, int lane) const {
    const Expr piece = Load::make(type_, buffer, index(lane / lanes_per_piece()), {}, {},
                                  const_true(type_.lanes()), alignment());
    const auto word = [&](int bit) {
      return type_.is_scalar() ? piece : Shuffle::make_extract_element(piece, bit / type_.bits());
    };
    const int bit = lane % lanes_per_piece() * element_.bits();
    const Type bits = UInt(element_.bits());
    return reinterpret(element_, element_.bits() > type_.bits()
                                     ? cast(bits, word(bit)) | cast(bits, word(bit + 32)) << 32
                                     : cast(bits, word(bit) >> bit % type_.bits()));
  }

  [[nodiscard]] Stmt store(const std::string& buffer, int piece, const std::vector<Expr>& lanes) const {
    const Type word = type_.element_of();
    std::vector<Expr> words(type_.lanes(), make_zero(word));
    for (int bit = 0; bit < bits_; bit += std::min(element_.bits(), word.bits())) {
      const Expr lane =
          reinterpret(UInt(element_.bits()), lanes[piece * lanes_per_piece() + bit / element_.bits()]);
      Expr& packed = words[bit / word.bits()];
      packed = packed | cast(word, lane >> bit % element_.bits()) << bit % word.bits();
    }
    return Store::make(buffer, Shuffle::make_concat(words), index(piece), {}, const_true(type_.lanes()),
                       alignment());
  }

 private:
  [[nodiscard]] Expr index(int piece) const {
    const Expr number = first_ / lanes_per_piece() + piece;
    return type_.is_scalar() ? number : Ramp::make(number * 4, make_one(number.type()), 4);
  }
  [[nodiscard]] ModulusRemainder alignment() const { return {type_.lanes(), 0}; }

  Type element_;
  Expr first_;
  int bits_;
  Type type_;
};

/// Returns the index of the first lane if `access` is a dense vector of a tensor, and otherwise an undefined
/// Expr.
Expr dense_start(const auto* access, const Names& allocations) {
  if (!is_const_one(access->predicate)) {
    throw std::logic_error(format("a vector of $ is masked", access->name));
  }
  return allocations.contains(access->name) ? Expr() : strided_ramp_base(access->index);
}

/// Extracts one lane of an expression. Every lane repeats the wide loads, and the back ends merge the
/// duplicates.
class Lane : public IRMutator {
 public:
  Lane(int lane, const Names& allocations) : lane_(lane), allocations_(allocations) {}

 private:
  using IRMutator::visit;

  Expr visit(const Broadcast* op) override { return mutate(op->value); }
  Expr visit(const Ramp* op) override {
    return lane_ == 0 ? mutate(op->base) : mutate(op->base) + simplify(mutate(op->stride) * lane_);
  }
  Expr visit(const Cast* op) override { return Cast::make(op->type.element_of(), mutate(op->value)); }
  Expr visit(const Reinterpret* op) override { return reinterpret(op->type.element_of(), mutate(op->value)); }
  Expr visit(const Shuffle* /*op*/) override { throw std::logic_error("a GPU schedule shuffles lanes"); }

  Expr visit(const Variable* op) override {
    return op->type.is_scalar() ? op : Variable::make(op->type.element_of(), lane_name(op->name, lane_));
  }

  Expr visit(const Let* op) override {
    return Let::make(op->value.type().is_scalar() ? op->name : lane_name(op->name, lane_), mutate(op->value),
                     mutate(op->body));
  }

  Expr visit(const Call* op) override {
    return Call::make(op->type.element_of(), op->name, mutate_with_changes(op->args).first, op->call_type);
  }

  Expr visit(const Load* op) override {
    if (const Expr first = dense_start(op, allocations_); first.defined()) {
      return Pieces(op->type, mutate(first)).load(op->name, lane_);
    }
    return Load::make(op->type.element_of(), op->name, mutate(op->index), {}, {}, const_true(), {});
  }

  int lane_;
  const Names& allocations_;
};

class Scalarize : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const Allocate* op) override {
    allocations_.insert(op->name);
    return IRMutator::visit(op);
  }

  Stmt with_lanes_of(const std::string& name, const Expr& vector, Stmt body) {
    for (int lane = vector.type().lanes() - 1; lane >= 0; --lane) {
      body = LetStmt::make(lane_name(name, lane), Lane(lane, allocations_).mutate(vector), body);
    }
    return body;
  }

  Stmt visit(const LetStmt* op) override {
    if (op->value.type().is_scalar()) return IRMutator::visit(op);
    return with_lanes_of(op->name, op->value, mutate(op->body));
  }

  Stmt visit(const Store* op) override {
    const Type type = op->value.type();
    if (type.is_scalar()) return op;
    const std::string name = unique_name('v');
    std::vector<Expr> lanes(type.lanes());
    for (int lane = 0; lane < type.lanes(); ++lane) {
      lanes[lane] = Variable::make(type.element_of(), lane_name(name, lane));
    }

    std::vector<Stmt> stores;
    if (const Expr first = dense_start(op, allocations_); first.defined()) {
      const Pieces pieces(type, first);
      for (int i = 0; i < type.lanes() / pieces.lanes_per_piece(); ++i) {
        stores.push_back(pieces.store(op->name, i, lanes));
      }
    } else {
      for (int lane = 0; lane < type.lanes(); ++lane) {
        const Expr index = Lane(lane, allocations_).mutate(op->index);
        stores.push_back(Store::make(op->name, lanes[lane], index, {}, const_true(), {}));
      }
    }
    return with_lanes_of(name, op->value, Block::make(stores));
  }

  Names allocations_;
};

}  // namespace

Stmt scalarize(const Stmt& loop) { return Scalarize().mutate(loop); }

}  // namespace raglan::gen
