// What a reference page says beyond the arguments and the rule.
#pragma once

#include <string>
#include <vector>

namespace raglan::decl {

/// A call that is compiled and run. `docgen/notation.h` says how to write one.
struct Example {
  std::string title;
  std::string call;
  std::string note{};
};

/// How an example's picture connects the rows of the input to those of the output.
enum class Picture {
  none,
  moved,      ///< Rows with equal values are connected, so the input's elements must all differ.
  reduced,    ///< Each sequence is connected to one row.
  mapped,     ///< Each row is connected to the row with the same number.
  collapsed,  ///< Each run of equal rows is connected to the next row with that value, if there is one.
};

/// The counterpart in another library, if it has one.
struct Peer {
  std::string name{};
  std::string difference{};  ///< What it does instead. Its own arguments go in double quotes.
};

struct Page {
  Picture picture = Picture::none;
  std::vector<std::string> drawn_from{}, drawn_to{};  ///< By default, the first input and output.
  bool rounded = false;       ///< Instruction sets differ in the last bits, so results show four digits.
  bool made_on_host = false;  ///< The result is computed on the host, and copied to a GPU.
  std::string prepared_as{};  ///< The layer that packs its weights once, if there is one.
  std::vector<Example> examples{};
  std::vector<Example> edge_cases{};
  std::vector<Example> refusals{};  ///< docgen adds those that follow from the declared limits.
  Peer paddle{}, mxnet{}, pytorch{}, onnx{};
};

}  // namespace raglan::decl
