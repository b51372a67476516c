// Marks the rows of a column of ids, so that the host can decide which ones stay and make a `Selection` of
// them.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/ids/constants.h"
#include "generators/support/binary_search.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/ids/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(Search search) { return gen::enum_key("Search", {"linear", "binary"}, search); }

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

class MarkRows : public KernelGenerator<MarkRows> {
 public:
  MarkRows(DType dtype, Search search) : dtype_(dtype), search_(search) {}

  Input<Buffer<void, 1>> ids{"ids"};
  Input<Buffer<void, 1>> ids_before{"ids_before"};  // The same ids, one row earlier.
  Input<Buffer<std::int64_t, 1>> tokens{"tokens"};  // Sorted, and in the range of the dtype.
  Output<Buffer<std::uint8_t, 1>> marks{"marks"};

  void configure() {
    ids.set_type(word_type(dtype_));
    ids_before.set_type(word_type(dtype_));
  }

  void generate() {
    const Var row("row");
    const Expr id = decode(dtype_, ids(row));
    const auto token = [&](const Expr& place) { return cast(id.type(), tokens(inside(tokens, 0, place))); };

    Func found("found");
    Expr is_listed;
    if (search_ == Search::linear) {
      const RDom each(0, tokens.width(), "each");
      found(row) = cast(id.type(), 0);
      found(row) = select(token(each) == id, cast(id.type(), 1), found(row));
      is_listed = found(row) != 0;
    } else {
      find_last_at_most(found, row, tokens.width() - 1, token, id);
      is_listed = token(found(row)) == id;
    }
    const auto mark_if = [](const Expr& holds, int mark) {
      return cast<std::uint8_t>(select(holds, mark, 0));
    };
    marks(row) = mark_if(!is_listed, unlisted_mark) | mark_if(ids(row) != ids_before(row), changed_mark);

    start_at_zero(ids, ids_before, tokens, marks);
    apply_schedule(schedules::MarkStages{found, marks, row});
  }

 private:
  DType dtype_;
  Search search_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel mark{"mark_rows"};
  for (const DType dtype : decl::integers) {
    for (const Search search : {Search::linear, Search::binary}) mark.add<MarkRows>(dtype, search);
  }
  return {mark};
}

}  // namespace raglan::gen
