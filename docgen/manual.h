// The pages that are written by hand. docgen fills in their code, and leaves the rest alone.
//
//   <!-- snippet: NAME --> to <!-- end -->   a snippet of docgen/manual/, with its output and picture
//   <!-- file: PATH --> to <!-- end -->      a whole source file that the build compiles and the tests run
//   a block of the language "console"        each `$ ` line is run, and followed by its output
#pragma once

#include "docgen/markdown.h"

namespace raglan::docgen {

/// Regenerates the code in `text`, and adds the page to `files` under `path`, with its pictures. Throws if
/// the page has C++ outside the markers, or a path in backticks that does not exist.
void add_manual_page(const std::string& path, const std::string& text, Files& files);

}  // namespace raglan::docgen
