#pragma once

#include <numeric>

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

/// The tokens are a quarter of the vocabulary.
inline Workload erasing(const Batch& batch, std::int64_t token_count) {
  Integers tokens(token_count);
  std::iota(tokens.begin(), tokens.end(), 0);
  return {.batch = batch, .width = 1, .vocabulary = 4 * token_count, .attrs = {{"tokens", tokens}}};
}

inline const Op sequence_erase{
    .name = "sequence_erase",
    .summary = "Removes the ids that are in a list.",
    .rule =
        "The other rows keep their order, and a sequence may end up empty. The size of `out` depends on the "
        "ids, so on a GPU the call waits for them.",
    .form = Form::data_dependent,
    .inputs = {column_of_ids("x")},
    .attrs = {{.name = "tokens", .type = AttrType::integer_list, .doc = "The ids to remove, in any order."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the rows that are left"},
                 .doc = "The rows that are left."}},
    .traits = {.integers_are_values = true},
    .sample = [](Sample& s) { s.set("tokens", Integers{2, 3}); },
    .workloads = {erasing(sentences(), 4), erasing(sentences(), 200), erasing(graph(), 4),
                  erasing(graph(), 200)},
    .page = {.picture = Picture::moved,
             .examples = {{"Stop words",
                           "sequence_erase(sequences([1, 2, 3], [4], [5, 6], dtype=int64), [2, 4])"}},
             .edge_cases = {{"No tokens", "sequence_erase(sequences([1], [], dtype=int32), [])"},
                            {"A token that the dtype cannot hold",
                             "sequence_erase(sequences([0], dtype=int32), [4294967296])"},
                            {"No sequences", "sequence_erase(sequences(dtype=int64), [1])"}},
             .paddle = {"sequence_erase", "It is an operator with no Python function."}}};

}  // namespace raglan::decl
