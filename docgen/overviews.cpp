#include <algorithm>

#include "docgen/reference.h"

namespace raglan::docgen {
namespace {

using gen::ReferenceEntry;

/// Each group's folder under generators/ops/ and its title, in the order of the index.
const std::vector<std::pair<std::string, std::string>> groups{{"sequence", "Sequences"},
                                                              {"rearrange", "Rearranging sequences"},
                                                              {"sorting", "Sorting and grouping"},
                                                              {"lod_edit", "Editing the LoD"},
                                                              {"decoding", "Decoding"},
                                                              {"rank_table", "Rank tables and time steps"},
                                                              {"layers", "Layers"},
                                                              {"recurrent", "Recurrent layers"},
                                                              {"attention", "Attention"},
                                                              {"normalize", "Normalising"},
                                                              {"elementwise", "Elementwise"},
                                                              {"dense", "Joining, gathering and reducing"},
                                                              {"views", "Views"},
                                                              {"fill", "Filling"},
                                                              {"init", "Initializers"},
                                                              {gen::initializer_group, "Initializers"}};

std::size_t place_of(const ReferenceEntry& entry) {
  const auto found =
      std::ranges::find_if(groups, [&](const auto& group) { return group.first == entry.group; });
  if (found == groups.end()) {
    throw std::invalid_argument("docgen/overviews.cpp has no title for the group " + entry.group);
  }
  return found - groups.begin();
}

/// A section for each group, with a table of the rows that `rows_of` returns for its entries.
std::string by_group(std::vector<ReferenceEntry> entries, const Row& headings, const auto& rows_of) {
  std::ranges::stable_sort(entries, {}, place_of);
  std::string text;
  for (auto entry = entries.begin(); entry != entries.end();) {
    const std::string& title = groups[place_of(*entry)].second;
    std::vector<Row> rows;
    for (; entry != entries.end() && groups[place_of(*entry)].second == title; ++entry) {
      std::ranges::move(rows_of(*entry), std::back_inserter(rows));
    }
    text += "## " + title + "\n\n" + table(headings, rows);
  }
  return text;
}

std::string index(const std::vector<ReferenceEntry>& entries) {
  return page_heading("Reference") +
         "These pages are generated from the same declarations as the code. Every result, message and "
         "picture in them\ncomes from running the library. See also [dtypes and devices](support.md), and "
         "the\n[names in other libraries](names.md).\n\n" +
         by_group(entries, {"Name", "Summary"},
                  [](const ReferenceEntry& entry) {
                    return std::vector<Row>{{link_to(entry.op.name), prose(entry.op.summary)}};
                  }) +
         "## Shorthand\n\nExamples assume `<raglan/raglan.h>`, `<iomanip>`, `<iostream>` and `using "
         "namespace raglan`.\nThe tables of edge cases write C++ calls in this shorthand.\n\n" +
         table({"Written", "Means"}, {{"`[[1, 2], [3, 4]]`, `5`", "A `float32` tensor"},
                                      {"`int32([1, 2], lod=[[0, 2]])`",
                                       "A tensor of that dtype, with an optional `lod` or `shape`"},
                                      {"`sequences([1, 2], [], [3])`", "A tensor with one LoD level"},
                                      {"`x = …; f(x)`", "A variable, for the call that follows"},
                                      {"`max_index=true`", "A request for that optional output"},
                                      {"`dict(w=[1, 2])`", "Tensors by name"},
                                      {"`out=x`", "The `_into` form, writing into `x`"},
                                      {"`xavier(magnitude=2)`", "`init::Xavier{.magnitude = 2}`"}});
}

std::vector<Row> support_of(const ReferenceEntry& entry) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& argument, const decl::DTypes& dtypes,
                       const std::vector<decl::ConditionalDTypes>& conditional = {}) {
    Row& row =
        rows.emplace_back(Row{link_to(entry.op.name) + (argument.empty() ? "" : " " + code_span(argument))});
    for (const DType dtype : all_dtypes) {
      const auto has_it = [&](const decl::DTypes& some) { return std::ranges::count(some, dtype) != 0; };
      row.emplace_back(has_it(dtypes)                                                               ? "✓"
                       : std::ranges::any_of(conditional, has_it, &decl::ConditionalDTypes::dtypes) ? "some"
                                                                                                    : "–");
    }
    row.emplace_back(entry.op.page.made_on_host ? "CPU; copied to a GPU" : "CPU, CUDA, OpenCL");
  };
  std::vector<decl::Input> inputs = entry.op.inputs;
  std::erase_if(inputs, [](const decl::Input& input) {
    return input.kind == decl::Kind::rank_table || input.optional || !input.same_dtype_as.empty();
  });
  for (const decl::Input& input : inputs) {
    add(inputs.size() > 1 ? input.name : "", input.dtypes, input.dtypes_when);
  }
  if (entry.initializer != nullptr) {
    add("", entry.initializer->floats_only ? decl::floats : decl::any_dtype);
  } else if (const auto& dtype = entry.op.outputs[0].dtype; rows.empty()) {
    add("", dtype ? decl::DTypes{*dtype} : decl::any_dtype);
  }
  return rows;
}

std::string support(const std::vector<ReferenceEntry>& entries) {
  Row headings{"Name"};
  for (const DType dtype : all_dtypes) headings.emplace_back(name_of(dtype));
  headings.emplace_back("Devices");
  return page_heading("Dtypes and devices") +
         "The tables show the dtypes that each operator takes, or that it produces if it takes no tensor. "
         "\"Some\" means that the dtype is accepted only for some values of an attribute.\nEach of the "
         "[GPU back ends](../gpus.md) takes every dtype that the CPU does.\n\n" +
         by_group(entries, headings, support_of);
}

std::string names(const std::vector<ReferenceEntry>& entries) {
  Row headings{"Raglan"};
  for (const Library& library : libraries) headings.emplace_back(library.name);
  return page_heading("Names in other libraries") +
         "Paddle's names are under `fluid.layers` or `fluid` in 1.8, and MXNet's under `mx.nd` or `mx` in "
         "1.9. Each operator's page says how its counterparts differ.\n\n" +
         by_group(entries, headings, [](const ReferenceEntry& entry) {
           Row row{link_to(entry.op.name)};
           for (const Library& library : libraries) {
             const std::string& name = (entry.op.page.*library.peer).name;
             row.push_back(name.empty() ? "–" : code_span(name));
           }
           return std::vector<Row>{row};
         });
}

}  // namespace

void add_overviews(const std::vector<ReferenceEntry>& entries, Files& files) {
  for (auto [name, text] : {std::pair("index", index(entries)), std::pair("support", support(entries)),
                            std::pair("names", names(entries))}) {
    text.pop_back();
    files[reference_path(name)] = text;
  }
}

}  // namespace raglan::docgen
