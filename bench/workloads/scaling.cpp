// Measures each operator's time and peak memory at a base size, and with ten times the sequences, the lengths
// or the width. A row of the table has a group's worst ratios, which are 10 where cost follows size.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>

#include "bench/harness/data.h"
#include "tests/samples/allocation_tracker.h"
#include "tests/samples/sample.h"

namespace raglan::bench {
namespace {

struct Cost {
  double seconds, bytes;
};

/// The peak memory includes the results. The time is that of later calls, which write into the same results.
Cost cost_of(const test::Variant& variant, const test::Sizes& sizes) {
  static const Context context =
      *Context::make({.threads = 1, .allocator = std::make_shared<test::CountingAllocator>()});
  registry::Call call = test::sample_of(variant, sizes);
  const auto invoke = [&](registry::Form form) {
    registry::invoke(variant.callable(), call, form, context).throw_if_error();
  };
  Cost cost{1e9, static_cast<double>(test::peak_bytes_of([&] { invoke(registry::Form::allocate); }))};
  const bool is_view = variant.op->form == decl::Form::derived;
  double spent = 0;
  for (int round = 0; round < 3 || spent < 0.05; ++round) {
    const auto start = std::chrono::steady_clock::now();
    invoke(is_view ? registry::Form::allocate : registry::Form::into);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    cost.seconds = std::min(cost.seconds, seconds);
    spent += seconds;
  }
  return cost;
}

struct Worst {
  double ratio = 0;
  std::string op;

  void add(double candidate, const std::string& name) {
    if (candidate > ratio) *this = {candidate, name};
  }
};

void print_table() {
  const Batch batch = Batch::from_file("sentences").first(256);
  const test::Sizes base{.lengths = batch.lengths, .width = 256, .height = 64};
  std::array tenfold{base, base, base};
  tenfold[0].lengths = batch.repeated(10).lengths;
  for (std::int64_t& length : tenfold[1].lengths) length *= 10;
  tenfold[2].width *= 10;

  std::map<std::string, std::array<Worst, 4>> groups;
  for (const test::Variant& variant : test::all_operators()) {
    const Cost small = cost_of(variant, base);
    std::array<Worst, 4>& worst = groups[variant.group];
    for (std::size_t way = 0; way < tenfold.size(); ++way) {
      const Cost large = cost_of(variant, tenfold.at(way));
      worst.at(way).add(large.seconds / small.seconds, variant.name());
      worst.back().add(large.bytes / std::max(small.bytes, 1.0), variant.name());
    }
  }
  std::cout << "| Group | Time, more sequences | Time, longer ones | Time, wider rows | Peak memory |\n"
               "|---|---|---|---|---|\n";
  for (const auto& [group, worst] : groups) {
    std::cout << "| " << group;
    for (const auto& [ratio, op] : worst) std::printf(" | %.1fx `%s`", ratio, op.c_str());
    std::cout << " |\n";
  }
}

}  // namespace
}  // namespace raglan::bench

int main() try { raglan::bench::print_table(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
