// Runs an LSTM that PyTorch saved on a batch of sequences.
//
//   safetensors.torch.save_file(model.state_dict(), "model.safetensors")
//   safetensors.torch.save_file({"x": torch.cat(sequences), "lengths": lengths}, "batch.safetensors")
//   saved_lstm model.safetensors batch.safetensors results.safetensors
#include <raglan/io.h>
#include <raglan/layers.h>

#include <iostream>

int main(int count, char** words) try {
  if (count != 4) {
    std::cerr << "usage: saved_lstm MODEL BATCH RESULTS\n";
    return 2;
  }
  const raglan::LSTM lstm = *raglan::LSTM::make(raglan::io::read(words[1])->by_name());

  const raglan::io::Contents batch = *raglan::io::read(words[2]);
  const raglan::Tensor lengths = *batch.find("lengths");
  const raglan::Tensor x =
      *batch.find("x")->with_lod(*raglan::Lod::from_lengths({*lengths.values<std::int64_t>()}));

  const auto [out, h_n, c_n] = *lstm(x);
  raglan::io::write_safetensors(words[3], {{"out", out}, {"h_n", h_n}, {"c_n", c_n}}).throw_if_error();
} catch (const raglan::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
