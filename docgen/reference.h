// The generated pages, all in docs/reference/.
#pragma once

#include "docgen/markdown.h"
#include "generators/interface/emit/reference_entry.h"

namespace raglan::docgen {

/// Runs the entry's examples and edge cases, and adds its page and pictures to `files`.
void add_page(const gen::ReferenceEntry& entry, Files& files);

/// Adds the index by group, the table of dtypes and devices, and the table of names in other libraries.
void add_overviews(const std::vector<gen::ReferenceEntry>& entries, Files& files);

inline std::string reference_path(const std::string& name) { return "docs/reference/" + name + ".md"; }
inline std::string link_to(const std::string& name) { return "[" + code_span(name) + "](" + name + ".md)"; }

inline std::string page_heading(const std::string& title) {
  return "# " + escaped(title) + "\n\n" + generated_mark + "\n\n";
}

/// Another library, and the member of `decl::Page` that describes an operator's counterpart in it.
struct Library {
  const char* name;
  decl::Peer decl::Page::* peer;
};
inline constexpr std::array<Library, 4> libraries{{{"Paddle", &decl::Page::paddle},
                                                   {"MXNet", &decl::Page::mxnet},
                                                   {"PyTorch", &decl::Page::pytorch},
                                                   {"ONNX", &decl::Page::onnx}}};

}  // namespace raglan::docgen
