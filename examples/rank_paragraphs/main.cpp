// Ranks the paragraphs of a text file against a query. The operators are in score.cpp.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <numeric>

#include "score.h"

namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

void print_best(const std::vector<Paragraph>& paragraphs, std::span<const float> scores) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t p) { return scores[p] == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t p) { return scores[p]; });
  order.resize(std::min<std::size_t>(order.size(), 5));
  if (order.empty()) std::printf("No paragraph has any of these words.\n");
  for (const std::size_t p : order) {
    std::printf("%5.2f  line %-5d %s\n", scores[p], paragraphs[p].line,
                excerpt(paragraphs[p].text, 90).c_str());
  }
}

Microseconds time_of(const auto& job) {
  const Clock::time_point start = Clock::now();
  job();
  return Clock::now() - start;
}

void print_times(const Corpus& corpus, const Query& query) {
  Microseconds raglan = Microseconds::max();
  Microseconds plain = raglan;
  for (const auto end = Clock::now() + std::chrono::milliseconds(100); Clock::now() < end;) {
    raglan = std::min(raglan, time_of([&] { return score(corpus, query); }));
    plain = std::min(plain, time_of([&] { return score_with_plain_loops(corpus, query); }));
  }
  std::printf("\nScoring takes %.1f us with Raglan and %.1f us with plain loops: %.1fx the speed.\n",
              raglan.count(), plain.count(), plain / raglan);
}

void rank(const std::string& path, const std::string& query_text) {
  const std::vector<Paragraph> paragraphs = read_paragraphs(path);
  const Corpus corpus(paragraphs);
  if (corpus.vocabulary.empty()) throw std::runtime_error(path + " has no words");
  const Query query(corpus, query_text);

  const raglan::Tensor result = score(corpus, query);
  const std::span<const float> scores = *result.values<float>();
  const auto agree = [](float a, float b) { return std::abs(a - b) <= 1e-4F * b; };
  if (!std::ranges::equal(scores, score_with_plain_loops(corpus, query), agree)) {
    throw std::logic_error("Raglan and the plain loops disagree");
  }

  std::cout << "Ranking " << paragraphs.size() << " paragraphs (" << corpus.word_ids.elements()
            << " words) against:";
  for (const std::string& word : words_in(query_text)) std::cout << ' ' << word;
  std::cout << "\n\n";
  print_best(paragraphs, scores);
  print_times(corpus, query);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: rank_paragraphs FILE QUERY\n";
    return 2;
  }
  rank(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << "rank_paragraphs: " << without_controls(error.what()) << '\n';
  return 1;
}
