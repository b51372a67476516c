// Markdown that MkDocs and git hosts read alike.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "docgen/snippet.h"

namespace raglan::docgen {

/// The text of each file, by its path from the root of the project.
using Files = std::map<std::string, std::string>;

/// `text` on one line, with nothing in it that Markdown or HTML would act on. It may stand in a table.
std::string escaped(std::string_view text);
/// The same, as code.
std::string code_span(std::string_view text);

/// Text from a declaration. Backticks mark code, for which `mark` gives the Markdown; all else stays text.
std::string prose(const std::string& text,
                  const std::function<std::string(std::string_view)>& mark = code_span);

// Blocks, each with a blank line after it.
std::string fenced(const std::string& language, const std::string& text);
using Row = std::vector<std::string>;
/// The cells are Markdown. A column that is empty in every row is left out.
std::string table(const Row& headings, const std::vector<Row>& rows);

/// The code, what it printed and its picture, which joins `files`. `page` is where they will stand.
std::string shown_snippet(const std::string& name, const std::string& page, Files& files);

}  // namespace raglan::docgen
