// A workload is an operator's sample at a size that is worth timing, with no optional inputs. `make bench`
// times each one. raglan-tune tunes a schedule on the workloads of the operators that own its kernels, unless
// tools/raglan_tune/suites.py has calls for that schedule.
//
// An operator that declares none is timed on 512 rows of 384 elements, or on 256 sentences with rows of 64 if
// it needs a LoD or a rank table.
#pragma once

#include <initializer_list>

#include "generators/interface/schema/sample.h"

namespace raglan::decl {

/// The lengths of a batch's sequences.
struct Batch {
  std::string file{};  ///< The lengths are read from bench/data/FILE.txt. With no file, each one is `length`.
  int count = 0;       ///< The number of sequences, from the start of the file. 0 takes the whole file.
  std::int64_t length = 0;
  int copies = 1;

  [[nodiscard]] Batch times(int number) const { return {file, count, length, number}; }
};

inline Batch sentences(int count = 0) { return {"sentences", count}; }
inline Batch paragraphs(int count = 0) { return {"paragraphs", count}; }
/// Half of these sequences are empty, and a few are very long.
inline Batch graph() { return {"graph"}; }
inline Batch equal_lengths(int count, std::int64_t length) { return {"", count, length}; }
/// One sequence, which to a dense operator is a matrix with that many rows.
inline Batch rows(std::int64_t count) { return equal_lengths(1, count); }

/// `SampleRequest` describes the fields.
struct Workload {
  Batch batch = rows(512);
  std::int64_t width = 384;
  std::int64_t height = 0;  ///< 0 makes it the same as the width.
  std::int64_t vocabulary = 0;
  AttrValues attrs{};
  InputShapes shapes{};
};

using Workloads = std::vector<Workload>;

/// The batch at each of the widths.
inline Workloads at_widths(const Batch& batch, std::initializer_list<std::int64_t> widths) {
  Workloads workloads;
  for (const std::int64_t width : widths) workloads.push_back({batch, width});
  return workloads;
}

/// The workloads once for each value of the attribute.
inline Workloads with_each(const std::string& attr, const std::vector<AttrValue>& values,
                           const Workloads& workloads) {
  Workloads all;
  for (const AttrValue& value : values) {
    for (const Workload& workload : workloads) all.emplace_back(workload).attrs[attr] = value;
  }
  return all;
}

inline Workloads operator+(Workloads first, const Workloads& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace raglan::decl
