// Code that a page quotes. It is linked into docgen, which reads its source and runs it.
#pragma once

#include <raglan/raglan.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <source_location>

#include "docgen/scene.h"

namespace raglan::docgen {

/// Define one as a constant whose first line ends in `"name", [] {`, and whose last is `});`.
struct Snippet {
  Snippet(const char* name, void (*body)(), std::source_location place = std::source_location::current());
};

/// Gives the running snippet its picture. A call of one line is left out of the quotation.
void draw(decl::Picture picture, const Side& from, const Side& to,
          const std::optional<RankTable>& table = {});
void draw(const Side& alone);

struct Outcome {
  std::string code;
  std::string printed;
  std::string refusal;  ///< The message of the `Error` that it threw.
  std::string picture;  ///< As SVG.
};

Outcome run_snippet(const std::string& name);

}  // namespace raglan::docgen
