// The classes `Lod` and `RankTable`. A rank table sorts the entries of one LoD level by length.
#include "bindings/python/arrays.h"
#include "bindings/python/callbacks.h"
#include "bindings/python/module.h"

namespace raglan::python {
namespace {

using namespace nb::literals;

nb::object offsets_of(const Lod& lod, int level) {
  if (level < -lod.depth() || level >= lod.depth()) {
    throw nb::index_error(format("there is no level {} in a LoD of {} level{s}", level, lod.depth()).c_str());
  }
  return to_numpy(lod.offsets(level), nb::cast(Lod(lod)));
}

}  // namespace

std::vector<std::vector<std::int64_t>> levels_of(const Argument& argument) {
  const nb::object levels = callbacks().split_levels(argument.object);
  if (levels.is_none()) return {from_python<std::vector<std::int64_t>>(argument)};
  return list_of<std::vector<std::int64_t>>({argument.name, levels}, "");
}

Lod lod_of_lengths(nb::handle lengths) {
  std::vector<std::vector<std::int64_t>> levels = levels_of({"lengths", lengths});
  if (levels.empty()) levels.emplace_back();
  return Lod::from_lengths(levels).value();
}

template <>
Lod from_python(const Argument& argument) {
  if (nb::isinstance<Lod>(argument.object)) return nb::cast<const Lod&>(argument.object);
  return Lod::from_offsets(levels_of(argument)).value();
}

void add_lod(nb::module_& module) {
  public_class<Lod>(module, "Lod",
                    R"(The offsets that divide rows into sequences, for each level, outermost first.

A LoD is validated once and is immutable, so any number of tensors can share it. It compares equal to the
list of lists of its offsets.)")
      .def(
          "__init__",
          [](Lod* self, nb::handle offsets) { new (self) Lod(from_python<Lod>({"offsets", offsets})); },
          "offsets"_a = nb::tuple())
      .def_static(
          "from_offsets", [](nb::handle offsets) { return from_python<Lod>({"offsets", offsets}); },
          "offsets"_a, "Makes a LoD from the offsets of one level, or of a list of levels.")
      .def_static("from_lengths", lod_of_lengths, "lengths"_a,
                  "Makes a LoD from the lengths of one level, or of a list of levels.")
      .def_prop_ro("depth", &Lod::depth)
      .def_prop_ro("sequences", &Lod::sequences, "The number of entries in the last level.")
      .def_prop_ro("rows", &Lod::rows)
      .def("_same_as", &Lod::operator==)
      .def("__len__", &Lod::depth)
      .def("__repr__", [](const Lod& self) { return to_python(to_string(self)); })
      .def("offsets", offsets_of, "level"_a = -1,
           "Returns a level's offsets as a read-only array. Those of the last level count rows.");
}

void add_rank_table(nb::module_& module) {
  public_class<RankTable>(module, "RankTable",
                          "The entries of one LoD level, longest first. `lod_rank_table` makes one.")
      .def("__len__", &RankTable::size)
      .def("__repr__", [](const RankTable& self) { return to_python(to_string(self)); })
      .def_prop_ro(
          "indices",
          [](const RankTable& self) { return to_numpy(self.indices(), nb::cast(RankTable(self))); },
          "Each entry's position in its level.")
      .def_prop_ro("lengths",
                   [](const RankTable& self) { return to_numpy(self.lengths(), nb::cast(RankTable(self))); })
      .def_prop_ro("longest", &RankTable::longest, "The number of time steps.")
      .def_prop_ro("level", &RankTable::level)
      .def_prop_ro(
          "lod", [](const RankTable& self) { return self.lod(); },
          "A LoD of the level that was ranked and the levels outside it.")
      .def("longer_than", &RankTable::longer_than, "step"_a, "Returns the batch size at that time step.");
}

}  // namespace raglan::python
