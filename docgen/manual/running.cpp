#include <atomic>
#include <new>

#include "docgen/snippet.h"

namespace raglan::docgen {

const Snippet errors("errors", [] {
  const Tensor x = *full({2}, 1);
  const Tensor y = *full({2}, 1, {.dtype = DType::int32});

  const Result<Tensor> sum = elementwise_add(x, y);
  if (!sum) std::cout << sum.status().code() << '\n' << sum.status() << '\n';

  try {
    std::cout << *clip(x, 1, 0) << '\n';
  } catch (const Error& error) {
    std::cout << error.what() << '\n';
  }
});

const Snippet own_allocator("own-allocator", [] {
  struct Counting : Allocator {
    void* allocate(std::size_t bytes, std::size_t alignment) noexcept override {
      held += bytes;
      return ::operator new(bytes, std::align_val_t(alignment), std::nothrow);
    }
    void deallocate(void* memory, std::size_t bytes,
                    std::size_t alignment) noexcept override {
      held -= bytes;
      ::operator delete(memory, std::align_val_t(alignment));
    }
    std::atomic<std::size_t> held = 0;
  };

  const auto counting = std::make_shared<Counting>();
  const Context context = *Context::make({.allocator = counting});
  const Tensor x = *full({1000}, 1, {}, context);
  std::cout << counting->held << " bytes\n";
});

const Snippet own_threads("own-threads", [] {
  struct Inline : ThreadPool {
    [[nodiscard]] int size() const noexcept override { return 1; }
    void run(int shares, Job job) noexcept override {
      for (int share = 0; share < shares; ++share) job(share);
    }
  };

  const Context four = *Context::make({.threads = 4});
  const Context mine = *Context::make({.thread_pool = std::make_shared<Inline>()});
  std::cout << four.threads() << ' ' << mine.threads() << '\n';
});

}  // namespace raglan::docgen
