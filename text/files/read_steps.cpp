// Reads the normalizers and the pre-tokenizers of a `tokenizer.json`.
#include "text/files/tokenizer_json.h"
#include "text/steps/normalizers.h"
#include "text/steps/pre_tokenizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

std::string from_base64(const JsonFile& file, const std::string& key) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : file.text(key)) {
    if (digit == '=') break;
    const std::size_t value = digits.find(digit);
    if (value == std::string_view::npos) file.refuse_value(key, "base64");
    bits = bits << 6 | value;
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<char>(bits >> (count -= 8)));
  }
  return bytes;
}

Regex pattern_at(const JsonFile& file, const std::string& key) {
  return file.has(key + "/Regex") ? Regex(file.text(key + "/Regex"))
                                  : Regex::literal(file.text(key + "/String"));
}

std::string character_at(const JsonFile& file, const std::string& key) {
  std::string text = file.text(key);
  if (count_characters(text) != 1) file.refuse_value(key, "one character");
  return text;
}

Delimiters delimiters_at(const JsonFile& file, const std::string& key) {
  return file.chosen<Delimiters>(key,
                                 {{"Removed", Delimiters::removed},
                                  {"Isolated", Delimiters::isolated},
                                  {"MergedWithPrevious", Delimiters::merged_with_previous},
                                  {"MergedWithNext", Delimiters::merged_with_next},
                                  {"Contiguous", Delimiters::contiguous}},
                                 "Isolated");
}

Steps sequence_at(const JsonFile& file, const std::string& key, const auto& read) {
  constexpr std::size_t max_steps = 256;
  if (!file.at(key).is_array()) file.refuse_value(key, "a list");
  Steps all;
  for (std::size_t i = 0; i < file.at(key).size(); ++i) {
    std::ranges::move(read(format("{}/{}", key, i)), std::back_inserter(all));
    if (all.size() > max_steps) file.refuse_value(key, format("at most {} steps", max_steps));
  }
  return all;
}

Steps read_metaspace(const JsonFile& file, const std::string& key) {
  // Older files have only `add_prefix_space`.
  const auto scheme = file.chosen<PrependScheme>(
      key + "/prepend_scheme",
      {{"always", PrependScheme::always}, {"first", PrependScheme::first}, {"never", PrependScheme::never}},
      file.flag(key + "/add_prefix_space", true) ? "always" : "never");
  return metaspace(character_at(file, key + "/replacement"), scheme, file.flag(key + "/split", true));
}

}  // namespace

Steps read_normalizer(const JsonFile& file, const std::string& key) {
  if (!file.has(key)) return {};
  const std::string type = file.text(key + "/type");
  const auto flag = [&](const char* name, bool otherwise) { return file.flag(key + "/" + name, otherwise); };
  if (type == "Sequence") {
    return sequence_at(file, key + "/normalizers",
                       [&](const std::string& item) { return read_normalizer(file, item); });
  }
  if (type == "BertNormalizer") {
    return bert_normalizer({.clean_text = flag("clean_text", true),
                            .handle_chinese_chars = flag("handle_chinese_chars", true),
                            .strip_accents = flag("strip_accents", flag("lowercase", true)),
                            .lowercase = flag("lowercase", true)});
  }
  if (type == "NFD") return {normal_form(NormalForm::nfd)};
  if (type == "NFC") return {normal_form(NormalForm::nfc)};
  if (type == "NFKD") return {normal_form(NormalForm::nfkd)};
  if (type == "NFKC") return {normal_form(NormalForm::nfkc)};
  if (type == "Lowercase") return {lowercase()};
  if (type == "StripAccents") return {strip_accents()};
  if (type == "Nmt") return {nmt()};
  if (type == "ByteLevel") return {byte_level_alphabet()};
  if (type == "Strip") return {strip(flag("strip_left", true), flag("strip_right", true))};
  if (type == "Replace") return {replace(pattern_at(file, key + "/pattern"), file.text(key + "/content"))};
  if (type == "Prepend") return {prepend(file.text(key + "/prepend"))};
  if (type == "Precompiled") return {precompiled(from_base64(file, key + "/precompiled_charsmap"))};
  file.refuse_unimplemented(key + "/type");
}

Steps read_pre_tokenizer(const JsonFile& file, const std::string& key, Pipeline& pipeline) {
  if (!file.has(key)) return {};
  const std::string type = file.text(key + "/type");
  const auto flag = [&](const char* name, bool otherwise) { return file.flag(key + "/" + name, otherwise); };
  if (type == "Sequence") {
    return sequence_at(file, key + "/pretokenizers",
                       [&](const std::string& item) { return read_pre_tokenizer(file, item, pipeline); });
  }
  if (type == "BertPreTokenizer") return bert_pre_tokenizer();
  if (type == "ByteLevel") return byte_level(flag("add_prefix_space", true), flag("use_regex", true));
  if (type == "Metaspace") return read_metaspace(file, key);
  if (type == "UnicodeScripts") return {split_by_script()};
  if (type == "Whitespace") return {split_words_and_symbols()};
  if (type == "WhitespaceSplit") return {split_at_whitespace()};
  if (type == "Punctuation") return {split_at_punctuation(delimiters_at(file, key + "/behavior"))};
  if (type == "Digits") {
    return {
        split_at_numbers(flag("individual_digits", false) ? Delimiters::isolated : Delimiters::contiguous)};
  }
  if (type == "CharDelimiterSplit") {
    return {split(Regex::literal(character_at(file, key + "/delimiter")), Delimiters::removed)};
  }
  if (type == "Split") {
    return {split(pattern_at(file, key + "/pattern"), delimiters_at(file, key + "/behavior"),
                  flag("invert", false))};
  }
  if (type != "FixedLength") file.refuse_unimplemented(key + "/type");
  pipeline.counts_from_start = true;
  return {split_every(file.size(key + "/length", 5))};
}

}  // namespace raglan::text
