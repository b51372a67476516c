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

/// How the pictures of the examples join the rows of the input to those of the output.
enum class Picture {
  none,
  moved,      ///< By value, so the input's elements must all differ.
  reduced,    ///< Each sequence to one row.
  mapped,     ///< Each row to the row of the same number.
  collapsed,  ///< Each run of equal rows to the next row of that value, if there is one.
};

/// The counterpart in another library, if it has one.
struct Peer {
  std::string name{};
  std::string difference{};  ///< What it does instead. Its own arguments go in double quotes.
};

struct Page {
  Picture picture = Picture::none;
  std::vector<std::string> drawn_from{}, drawn_to{};  ///< If not the first input and the first output.
  bool rounded = false;       ///< Instruction sets differ in the last bits, so results show four digits.
  bool made_on_host = false;  ///< A GPU gets a copy.
  std::string prepared_as{};  ///< The layer that packs its weights once, if there is one.
  std::vector<Example> examples{};
  std::vector<Example> edge_cases{};
  std::vector<Example> refusals{};  ///< Those that follow from the declared limits are added.
  Peer paddle{}, mxnet{}, pytorch{}, onnx{};
};

}  // namespace raglan::decl
