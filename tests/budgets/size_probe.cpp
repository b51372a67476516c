// The smallest program that calls some operators or one precision, chosen by a macro. With none defined it is
// empty.
#include <raglan/raglan.h>

int main([[maybe_unused]] int argc, char** /*argv*/) {
#ifdef PROBE_clip
  const auto x = raglan::Tensor::from_values({-1.0F, 2.0F}, {2});
  return x && raglan::clip(*x, 0, argc) ? 0 : 1;
#elif defined(PROBE_sequence_pool)
  const auto x = raglan::Tensor::from_sequences<float>({{1, 2}, {3}});
  return x && raglan::sequence_pool(*x, static_cast<raglan::PoolType>(argc)) ? 0 : 1;
#elif defined(PROBE_inference)
  const raglan::Tensor x;
  return raglan::lstm(x, {}) || raglan::sequence_attention(x, x, x) || raglan::softmax(x) ||
                 raglan::relu(x) || raglan::linear_chain_crf(x, x, x) || raglan::ctc_loss(x, x)
             ? 1
             : 0;
#elif defined(PRECISION)
  const auto x = raglan::Tensor::from_values({2.0F}, {1, 1});
  const auto layer =
      raglan::Linear::make(*x, raglan::WeightOrder::in_out, {.precision = raglan::Precision::PRECISION});
  return layer && (*layer)(*x) && raglan::LSTM::from_list({}) ? 0 : 1;
#endif
}
