// Many threads share one context, one batch and one layer, and the process may fork while they do.
#include <raglan/encoder.h>

#include <atomic>
#include <latch>
#include <thread>

#include "tests/contract/every.h"
#include "tests/models/tiny_bert.h"

namespace raglan::test {
namespace {

/// A call that must give the same bits every time.
struct Job {
  std::string title;
  std::function<TensorList()> run;
};

template <class Layer>
Job layer_job(const std::string& op, const Context& context) {
  const auto is_bidirectional = [&](const Variant& variant) {
    return variant.name() == op && variant.attrs.contains("bidirectional");
  };
  const registry::Call sample =
      sample_of(*std::ranges::find_if(all_variants(), is_bidirectional), large_sizes());
  const Layer layer =
      *Layer::from_list(sample.input<TensorList>("weights"), {.bidirectional = true}, context);
  return {"the layer of " + op, [=] {
            const auto outputs = *layer(sample.input<Tensor>("x"), {sample.input<Tensor>("h_0")}, context);
            return TensorList{outputs.out, outputs.h_n};
          }};
}

/// A job for every operator, every prepared layer and an encoder. Their inputs are new, so nothing is cached
/// on them yet.
std::vector<Job> all_jobs(const Context& context) {
  std::vector<Job> jobs{layer_job<LSTM>("lstm", context), layer_job<GRU>("gru", context),
                        layer_job<RNN>("rnn", context)};
  const Tensor x = *initialize(init::Normal{}, {400, 200});
  const Linear linear = *Linear::make(x, WeightOrder::out_in, {}, context);
  jobs.push_back({"Linear", [=] { return TensorList{*linear(x, context)}; }});

  const Encoder encoder = *Encoder::load(TinyBert().save(), context);
  const Tensor ids = *Tensor::from_sequences<int>({std::vector(200, 3), {}, std::vector(90, 4), {1, 2}});
  jobs.push_back({"Encoder", [=] { return TensorList{*encoder.encode_ids(ids, {}, context)}; }});

  for (const Variant& variant : all_operators()) {
    jobs.push_back(
        {variant.title, [&variant, context, sample = sample_of(variant, large_sizes())] {
           registry::Call call = sample;
           registry::invoke(variant.callable(), call, registry::Form::allocate, context).throw_if_error();
           return outputs_in(call);
         }});
  }
  return jobs;
}

class Sharing : public testing::Test {
 protected:
  Sharing() {
    for (const Job& job : all_jobs(*Context::make({.threads = 1}))) expected_.push_back(job.run());
  }

  void run_job(std::size_t index) const {
    EXPECT_TRUE(std::ranges::equal(jobs[index].run(), expected_[index], same_bits)) << jobs[index].title;
  }

  const std::vector<Job> jobs = all_jobs(*Context::make({.threads = 3}));

 private:
  std::vector<TensorList> expected_;
};

TEST_F(Sharing, EightThreadsMakeEachCallAtOnce) {
  constexpr int threads = 8;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    std::latch ready(threads);
    std::array<std::jthread, threads> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        ready.arrive_and_wait();
        run_job(index);
      });
    }
  }
}

TEST_F(Sharing, AChildOfForkCarriesOn) {
  const auto run_all = [&] {
    for (std::size_t index = 0; index < jobs.size(); ++index) run_job(index);
  };
  run_all();
  in_a_child([&] {
    run_all();
    in_a_child(run_all);
  });
  run_all();
}

// A sanitizer's own allocator may be locked at the moment of the fork.
#ifndef RAGLAN_SANITIZED
TEST_F(Sharing, AForkMayComeWhileAnotherThreadIsInTheSameCall) {
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    std::atomic<bool> started = false;
    const std::jthread other([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); started = true) jobs[index].run();
    });
    while (!started) std::this_thread::yield();
    in_a_child([&] { run_job(index); });
  }
}
#endif

}  // namespace
}  // namespace raglan::test
