#include "text/steps/pre_tokenizers.h"

#include "runtime/core/refuse.h"
#include "text/steps/normalizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

Step split_at_characters(auto is_delimiter, Delimiters delimiters) {
  std::array<bool, 0x80> ascii{};
  for (Character c = 0; c < 0x80; ++c) ascii.at(c) = is_delimiter(c);
  return [=](Workspace& work) {
    split_pieces(work, delimiters, false, [&](std::string_view text, Splitter& splitter) {
      for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        const Character c = next_character(text, end);
        if (c < 0x80 ? ascii[c] : is_delimiter(c)) splitter.add_match(begin, end);
      }
    });
  };
}

}  // namespace

Step split(const Regex& pattern, Delimiters delimiters, bool is_inverted) {
  return [=](Workspace& work) {
    split_pieces(work, delimiters, is_inverted, [&](std::string_view text, Splitter& splitter) {
      pattern.for_each_match(text, work.regex,
                             [&](std::size_t begin, std::size_t end) { splitter.add_match(begin, end); });
    });
  };
}

Step split_at_whitespace() { return split_at_characters(is_whitespace, Delimiters::removed); }
Step split_at_punctuation(Delimiters delimiters) { return split_at_characters(is_punctuation, delimiters); }
Step split_at_numbers(Delimiters delimiters) { return split_at_characters(is_number, delimiters); }

Step split_words_and_symbols() {
  return split(Regex(R"([\w\p{Join_Control}]+|[^\w\p{Join_Control}\s]+)"), Delimiters::removed, true);
}

Step split_by_script() {
  // `tokenizers` knows the scripts of Unicode 9. It joins the Japanese ones, and lets a space or a character
  // of any other script continue a run.
  constexpr std::string_view codes =
      "Adlm Aghb Ahom Arab Armi Armn Avst Bali Bamu Bass Batk Beng Bhks Bopo Brah Brai Bugi Buhd Cakm Cans "
      "Cari Cham Cher Copt Cprt Cyrl Deva Dsrt Dupl Egyp Elba Ethi Geor Glag Goth Gran Grek Gujr Guru Hang "
      "Hano Hatr Hebr Hluw Hmng Hung Ital Java Kali Khar Khmr Khoj Knda Kthi Lana Laoo Latn Lepc Limb Lina "
      "Linb Lisu Lyci Lydi Mahj Mand Mani Marc Mend Merc Mero Mlym Modi Mong Mroo Mtei Mult Mymr Narb Nbat "
      "Newa Nkoo Ogam Olck Orkh Orya Osge Osma Palm Pauc Perm Phag Phli Phlp Phnx Plrd Prti Rjng Runr Samr "
      "Sarb Saur Sgnw Shaw Shrd Sidd Sind Sinh Sora Sund Sylo Syrc Tagb Takr Tale Talu Taml Tang Tavt Telu "
      "Tfng Tglg Thaa Thai Tibt Tirh Ugar Vaii Wara Xpeo Xsux Yiii Zinh ";
  std::vector<std::string> scripts{R"([\p{sc:Hani}\p{sc:Hira}\p{sc:Kana}ー])", R"([^\P{sc:Zyyy} ー])"};
  std::string known = R"(\p{sc:Hani}\p{sc:Hira}\p{sc:Kana}\p{sc:Zyyy})";
  for (std::size_t i = 0; i < codes.size(); i += 5) {
    known += scripts.emplace_back(R"(\p{sc:)" + std::string(codes.substr(i, 4)) + "}");
  }
  std::string runs = format("(?(DEFINE)(?<neutral> |[^{}]))(*FAIL)", known);
  for (const std::string& script : scripts) runs += format("|{}(?:{}|(?&neutral))*+", script, script);
  return split(Regex(runs), Delimiters::removed, true);
}

Step split_every(std::size_t characters) {
  return [=](Workspace& work) {
    split_pieces(work, Delimiters::isolated, false, [&](std::string_view text, Splitter& splitter) {
      for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        for (std::size_t count = 0; count < characters && end < text.size(); ++count) {
          next_character(text, end);
        }
        splitter.add_match(begin, end);
      }
    });
  };
}

Steps bert_pre_tokenizer() { return {split_at_whitespace(), split_at_punctuation(Delimiters::isolated)}; }

Steps byte_level(bool add_prefix_space, bool use_regex) {
  Steps steps;
  if (add_prefix_space) {
    steps.emplace_back([](Workspace& work) {
      rewrite_pieces(work, [](AlignedText text, Pieces& out) {
        if (text.bytes[0] != ' ') out.add(' ', text.origins[0]);
        out.add(text);
      });
    });
  }
  if (use_regex) {
    // This is GPT-2's definition of a word.
    const Regex word(R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)");
    steps.push_back(split(word, Delimiters::isolated));
  }
  steps.push_back(byte_level_alphabet());
  return steps;
}

Steps metaspace(const std::string& replacement, PrependScheme scheme, bool splits) {
  const auto rewrite = [=](AlignedText text, Pieces& out) {
    const bool prepends =
        scheme == PrependScheme::always || (scheme == PrependScheme::first && text.origins[0].begin == 0);
    if (prepends && text.bytes[0] != ' ' && !text.bytes.starts_with(replacement)) {
      out.add(replacement, text.origins[0]);
    }
    for (const Origin* origin = text.origins; const char byte : text.bytes) {
      byte == ' ' ? out.add(replacement, *origin++) : out.add(byte, *origin++);
    }
  };
  Steps steps{[=](Workspace& work) { rewrite_pieces(work, std::cref(rewrite)); }};
  if (splits) {
    std::size_t position = 0;
    const auto is_replacement = [wanted = next_character(replacement, position)](Character c) {
      return c == wanted;
    };
    steps.push_back(split_at_characters(is_replacement, Delimiters::merged_with_next));
  }
  return steps;
}

}  // namespace raglan::text
