// Inputs that many operators have.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

/// An input on the host, of shape [n] or [n, 1].
inline Input host_column(const std::string& name, const std::string& doc, const DTypes& dtypes = id_types) {
  return {.name = name,
          .dtypes = dtypes,
          .ranks = {1, 2},
          .layout = Layout::strided,
          .place = Place::host,
          .doc = doc};
}

/// An input of which only the LoD is read.
inline Input lod_of(const std::string& name, const std::string& doc) {
  return {.name = name,
          .ranks = {.min = 1},
          .needs_lod = true,
          .layout = Layout::strided,
          .place = Place::anywhere,
          .doc = doc + " Its elements are not read."};
}

/// The main input of most operators on sequences.
inline Input batch_of(const DTypes& dtypes) {
  return {.name = "x",
          .dtypes = dtypes,
          .ranks = {.min = 1},
          .needs_lod = true,
          .doc = "All the sequences, end to end."};
}

inline Input column_of_ids(const std::string& name, const std::string& doc = "A column of ids.") {
  return {.name = name, .dtypes = id_types, .ranks = {1, 2}, .needs_lod = true, .doc = doc};
}

}  // namespace raglan::decl
