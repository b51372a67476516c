// Replaces libFuzzer, so that any compiler will do. It tries a number of seeded random inputs, with no
// coverage feedback.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  std::mt19937 generator(1);
  std::array<std::uint8_t, 200> bytes{};
  for (int left = argc > 1 ? std::stoi(argv[1]) : 1000; left > 0; --left) {
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(generator()); });
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
