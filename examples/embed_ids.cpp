// Embeds one text for each line of token ids: echo 101 7592 2088 102 | embed_ids FOLDER
#include <raglan/encoder.h>
#include <raglan/print.h>

#include <iostream>
#include <sstream>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: embed_ids FOLDER < lines of token ids");
  std::vector<std::vector<std::int64_t>> texts;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    texts.emplace_back();
    for (std::int64_t id = 0; !(words >> std::ws).eof(); texts.back().push_back(id)) {
      if (!(words >> id)) {
        throw std::invalid_argument("line " + std::to_string(texts.size()) + " is not all ids");
      }
    }
  }
  // `Encoder::load` would link every architecture.
  const raglan::Encoder encoder = *raglan::Encoder::load_one_of({raglan::architectures::bert}, argv[1]);
  std::cout << *encoder.encode_ids(*raglan::Tensor::from_sequences(texts)) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
