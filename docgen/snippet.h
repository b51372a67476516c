// Code that a page quotes. It is linked into docgen, which reads its source and runs it.
#pragma once

#include <raglan/raglan.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <source_location>

#include "docgen/scene.h"

namespace raglan::docgen {

/// Define a snippet as a constant whose first line ends in `"name", [] {`, and whose last line is `});`.
struct Snippet {
  Snippet(const char* name, void (*body)(), std::source_location place = std::source_location::current());
};

/// Sets the picture of the running snippet. Write the call on one line, so that the page leaves it out.
void draw(decl::Picture picture, const Side& from, const Side& to,
          const std::optional<RankTable>& table = {});
void draw(const Side& alone);

struct SnippetResult {
  std::string code;
  std::string printed;
  std::string refusal;  ///< The message of the `Error` that the snippet threw, if any.
  std::string picture;  ///< As SVG.
};

SnippetResult run_snippet(const std::string& name);

}  // namespace raglan::docgen
