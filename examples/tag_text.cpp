// Restores the capitals and the punctuation of each line of its input, with the model that train_tagger.py
// saves. The words must be in lower case, with spaces between them.
//
//   echo "if the value is none python raises an exception" | tag_text tagger.safetensors
#include <raglan/io.h>
#include <raglan/layers.h>
#include <raglan/ops/crf_decoding.h>
#include <raglan/ops/lookup_table.h>

#include <array>
#include <cctype>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>

namespace {

// A tag is twice the number of the mark that follows a word, plus 1 if the word starts with a capital.
constexpr std::array marks{"", ",", ".", ":", ";", "?"};

std::vector<std::string> words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) {
    std::cerr << "usage: tag_text MODEL <TEXT\n";
    return 2;
  }
  const raglan::io::Contents model = *raglan::io::read(arguments[1]);
  const raglan::LSTM lstm = *raglan::LSTM::make(model.by_name());
  const raglan::Linear head = *raglan::Linear::make(*model.find("head.weight"), raglan::WeightOrder::out_in,
                                                    {.bias = *model.find("head.bias")});
  std::map<std::string, int> id_of;
  for (const std::string& word : words_in(model.metadata.at("vocabulary"))) id_of.emplace(word, id_of.size());

  std::vector<std::vector<std::string>> lines;
  std::vector<std::vector<int>> ids;
  for (std::string line; std::getline(std::cin, line);) {
    ids.emplace_back();
    for (const std::string& word : lines.emplace_back(words_in(line))) {
      ids.back().push_back(id_of.contains(word) ? id_of.at(word) : 0);
    }
  }

  const raglan::Tensor vectors =
      *raglan::lookup_table(*raglan::Tensor::from_sequences(ids), *model.find("words.weight"));
  const raglan::Tensor tags = *raglan::crf_decoding(*head(lstm(vectors)->out), *model.find("crf.transition"));

  auto tag = tags.values<std::int64_t>()->begin();
  for (std::vector<std::string>& words : lines) {
    for (const char* space = ""; std::string& word : words) {
      if (*tag % 2 == 1) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
      std::cout << std::exchange(space, " ") << word << marks.at(*tag++ / 2);
    }
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
