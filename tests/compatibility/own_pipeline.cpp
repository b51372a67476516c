// Compiles an application's own Halide pipeline, with the full Halide runtime, into a static library. The
// argument is the output path without its extension.
#include <Halide.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const Halide::ImageParam x(Halide::Float(32), 1, "x");
  const Halide::Var i;
  Halide::Func doubled;
  Halide::Func out;
  doubled(i) = 2 * x(i);
  out(i) = doubled(i) + 1;
  doubled.compute_root();  // On Halide's heap.
  out.parallel(i, 1024, Halide::TailStrategy::GuardWithIf);
  // Include Halide's CUDA and OpenCL runtimes too, since Raglan uses the same drivers.
  const Halide::Target target =
      Halide::get_host_target().with_feature(Halide::Target::CUDA).with_feature(Halide::Target::OpenCL);
  out.compile_to_static_library(argv[1], {x}, "own_pipeline", target);
}
