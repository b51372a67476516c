// Builds the tokenizer that transformers would build from a model's folder. Many of its tokenizer classes
// take only the vocabulary from tokenizer.json, and make the other parts from tokenizer_config.json.
#include <map>

#include "io/support/model_folder.h"
#include "io/support/source.h"
#include "runtime/core/wording.h"
#include "text/files/special_tokens.h"
#include "text/files/tokenizer_json.h"
#include "text/steps/normalizers.h"
#include "text/steps/pre_tokenizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

using std::filesystem::path;

class FolderReader {
 public:
  explicit FolderReader(const path& root)
      : root_(root),
        transformer_folder_(io::transformer_folder(root)),
        config_(file("config.json")),
        tokenizer_config_(file("tokenizer_config.json")),
        tokenizer_json_(file("tokenizer.json")),
        special_tokens_(root_, transformer_folder_, tokenizer_config_, tokenizer_json_) {}

  Pipeline read() && {
    refuse_what_is_not_implemented();
    const TokenizerClass found = tokenizer_class(class_name());
    (this->*found.read)();
    pipeline_.splits_special_tokens = tokenizer_config_.is_set("split_special_tokens");
    pipeline_.truncates_left = tokenizer_config_.chosen<bool>(
        "truncation_side", {{"left", true}, {"right", false}},
        tokenizer_json_.holds("truncation/direction", "Left") ? "left" : "right");
    pipeline_.has_token_types = tokenizer_config_.has("model_input_names")
                                    ? tokenizer_config_.holds("model_input_names", "token_type_ids")
                                    : found.has_token_types;
    if (io::transformer_settings(root_, transformer_folder_).is_set("do_lower_case")) {
      pipeline_.normalizers.insert(pipeline_.normalizers.begin(), lowercase());
    }
    pipeline_.join_steps();
    return std::move(pipeline_);
  }

 private:
  struct TokenizerClass {
    std::vector<std::string_view> names;  ///< Each is without the word "Tokenizer" at its end.
    void (FolderReader::*read)();
    bool has_token_types = false;
  };

  [[nodiscard]] JsonFile file(const char* name) const {
    return {root_, io::path_in(transformer_folder_, name)};
  }

  void refuse_what_is_not_implemented() const {
    for (const char* key : {"auto_map", "fast_tokenizer_files", "fix_mistral_regex", "gguf_file",
                            "init_inputs", "merges", "post_processor", "sanitize_control_tokens", "vocab"}) {
      if (tokenizer_config_.is_set(key)) tokenizer_config_.refuse_unimplemented(key);
    }
  }

  [[nodiscard]] std::string class_name() const {
    const std::string type = config_.text("model_type", "");
    // transformers distrusts the class that these models name.
    if (type == "modernbert" || type == "mistral") return "TokenizersBackend";
    if (type == "qwen2") return "Qwen2Tokenizer";
    const std::map<std::string_view, std::string> by_type{
        {"", tokenizer_json_.exists() ? "TokenizersBackend" : "BertTokenizer"},
        {"bert", "BertTokenizer"},
        {"camembert", "CamembertTokenizer"},
        {"distilbert", "BertTokenizer"},
        {"electra", "BertTokenizer"},
        {"gpt2", "GPT2Tokenizer"},
        {"mpnet", "MPNetTokenizer"},
        {"qwen3", "Qwen2Tokenizer"},
        {"roberta", "RobertaTokenizer"},
        {"xlm-roberta", "XLMRobertaTokenizer"}};
    std::string name = tokenizer_config_.text("tokenizer_class", config_.text("tokenizer_class", ""));
    if (name.empty() && !by_type.contains(type)) {
      config_.refuse_unimplemented("model_type", "a tokenizer_class");
    }
    if (name.empty()) return by_type.at(type);
    if (name.ends_with("Fast")) name.resize(name.size() - 4);
    return name;
  }

  /// A class that is not listed may tokenize in Python, as BertJapaneseTokenizer does, so its files may not
  /// describe what it does.
  static TokenizerClass tokenizer_class(const std::string& name) {
    const std::vector<TokenizerClass> classes{
        {{"Bert", "ConvBert", "DPRContextEncoder", "DPRQuestionEncoder", "Electra", "LayoutLM", "MobileBert",
          "SqueezeBert"},
         &FolderReader::read_bert,
         true},
        {{"DistilBert"}, &FolderReader::read_bert},
        {{"MPNet"}, &FolderReader::read_mpnet},
        {{"Roberta", "Bart", "Longformer"}, &FolderReader::read_roberta},
        {{"GPT2"}, &FolderReader::read_gpt2},
        {{"XLMRoberta"}, &FolderReader::read_xlm_roberta},
        {{"Camembert"}, &FolderReader::read_camembert},
        {{"Llama"}, &FolderReader::read_llama},
        {{"Qwen2"}, &FolderReader::read_qwen2},
        {{"PreTrained", "TokenizersBackend"}, &FolderReader::read_as_saved},
        {{"Deberta", "DebertaV2", "FNet"}, &FolderReader::read_as_saved_and_check, true},
        {{"Albert", "Barthez", "BigBird", "CodeGen", "Funnel", "Gemma", "GPTNeoX", "Herbert", "RemBert", "T5",
          "XLNet"},
         &FolderReader::read_as_saved_and_check}};
    constexpr std::string_view suffix = "Tokenizer";
    const std::string stem = name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
    for (const TokenizerClass& each : classes) {
      if (std::ranges::count(each.names, stem) > 0) return each;
    }
    refuse(StatusCode::unsupported, "its tokenizer_class is {}, which is not implemented", printable(name));
  }

  [[nodiscard]] const JsonFile& required_tokenizer_json() const {
    if (!tokenizer_json_.exists()) refuse(StatusCode::io_error, "it has no tokenizer.json");
    return tokenizer_json_;
  }

  /// Python takes a null as false, and not as the default.
  [[nodiscard]] bool is_true_by_default(const char* key) const {
    return !tokenizer_config_.is_null(key) && tokenizer_config_.flag(key, true);
  }

  void read_as_saved() {
    pipeline_ = read_pipeline(required_tokenizer_json());
    add_tokens({});
  }

  /// These classes write their settings into tokenizer.json, so it is right unless the settings were edited
  /// later.
  void read_as_saved_and_check() {
    read_as_saved();
    const std::string steps =
        tokenizer_json_.at("normalizer").dump() + tokenizer_json_.at("pre_tokenizer").dump();
    const auto has = [&](std::string_view text) { return steps.find(text) != std::string::npos; };
    const bool lowers = has(R"("Lowercase")") || has(R"("lowercase":true)");
    const bool adds_space = has(R"("add_prefix_space":true)") || has(R"("Prepend")") ||
                            has(R"("prepend_scheme":"always")") || has(R"("prepend_scheme":"first")");
    for (const auto& [key, saved] : {std::pair("do_lower_case", lowers), {"add_prefix_space", adds_space}}) {
      if (tokenizer_config_.flag(key, saved) != saved) {
        tokenizer_config_.refuse_unimplemented(key, "the setting that tokenizer.json has");
      }
    }
  }

  void read_vocab_txt(const path& name) {
    const std::string text = io::Source::open(name).bytes_from(0);
    if (const auto invalid = first_invalid_byte(text)) {
      refuse(StatusCode::invalid_file, "vocab.txt is not UTF-8 at byte {}", *invalid);
    }
    const auto vocabulary = std::make_shared<Vocabulary>();
    std::string_view rest = text;
    if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);
    for (std::int64_t id = 0; !rest.empty(); ++id) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      vocabulary->add(line.substr(0, skip_whitespace_backwards(line, line.size())), id);
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    pipeline_.vocabulary = vocabulary;
    pipeline_.first_free_id = vocabulary->size();
  }

  void read_word_piece(const NamedTokens& defaults) {
    const path listed = io::path_in(root_, io::path_in(transformer_folder_, "vocab.txt"));
    if (std::error_code ignored; !tokenizer_json_.exists() && exists(listed, ignored)) {
      read_vocab_txt(listed);
    } else {
      read_vocabulary(required_tokenizer_json(), pipeline_);
    }
    const bool lowers = is_true_by_default("do_lower_case");
    pipeline_.normalizers =
        bert_normalizer({.clean_text = true,
                         .handle_chinese_chars = tokenizer_config_.flag("tokenize_chinese_chars", true),
                         .strip_accents = tokenizer_config_.flag("strip_accents", lowers),
                         .lowercase = lowers});
    pipeline_.pre_tokenizers = bert_pre_tokenizer();
    add_tokens(defaults);
    pipeline_.model = word_piece(pipeline_.vocabulary, {.unknown = named_["unk_token"].content});
  }

  void read_bert() {
    read_word_piece(named_tokens({nullptr, nullptr, "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"}));
    pipeline_.post_processor = bert_template(id_of("cls_token"), id_of("sep_token"));
  }

  void read_mpnet() {
    NamedTokens defaults = named_tokens({"<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>"});
    defaults["mask_token"].lstrip = true;
    read_word_piece(defaults);
    pipeline_.post_processor = roberta_template(id_of("cls_token"), id_of("sep_token"));
    pipeline_.post_processor.trims_offsets = true;
  }

  void read_byte_level(const NamedTokens& defaults) {
    read_vocabulary(required_tokenizer_json(), pipeline_);
    pipeline_.model = bpe(pipeline_.vocabulary, read_merges(tokenizer_json_), {});
    pipeline_.pre_tokenizers = byte_level(tokenizer_config_.flag("add_prefix_space", false));
    add_tokens(defaults);
  }

  void read_roberta() {
    read_byte_level(named_tokens({"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}));
    pipeline_.post_processor = roberta_template(id_of("cls_token"), id_of("sep_token"));
    pipeline_.post_processor.trims_offsets = tokenizer_config_.flag("trim_offsets", true);
    pipeline_.post_processor.keeps_prefix_space = tokenizer_config_.flag("add_prefix_space", false);
  }

  void read_gpt2() {
    read_byte_level(named_tokens({"<|endoftext|>", "<|endoftext|>", "<|endoftext|>"}));
    read_post_processor(tokenizer_json_, "post_processor", pipeline_.post_processor);
  }

  void read_qwen2() {
    read_vocabulary(required_tokenizer_json(), pipeline_);
    pipeline_.model = bpe(pipeline_.vocabulary, read_merges(tokenizer_json_), {});
    pipeline_.normalizers = {normal_form(NormalForm::nfc)};
    pipeline_.pre_tokenizers = byte_level(tokenizer_config_.flag("add_prefix_space", false), false);
    const Regex words(R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
                      R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)");
    pipeline_.pre_tokenizers.insert(pipeline_.pre_tokenizers.begin(), split(words, Delimiters::isolated));
    add_tokens(named_tokens({nullptr, "<|endoftext|>", "<|endoftext|>", nullptr, "<|endoftext|>"}));
    read_post_processor(tokenizer_json_, "post_processor", pipeline_.post_processor);
  }

  void read_llama() {
    // Some folders name this class for a tokenizer of another kind, and transformers then trusts the file.
    if (tokenizer_json_.at("pre_tokenizer").dump().find("ByteLevel") != std::string::npos) {
      read_as_saved();
      return;
    }
    read_vocabulary(required_tokenizer_json(), pipeline_);
    pipeline_.model = bpe(pipeline_.vocabulary, read_merges(tokenizer_json_),
                          {.fuse_unknown = true, .byte_fallback = true});
    const PrependScheme scheme = !tokenizer_config_.flag("add_prefix_space", true) ? PrependScheme::never
                                 : tokenizer_config_.flag("legacy", false)         ? PrependScheme::always
                                                                                   : PrependScheme::first;
    pipeline_.pre_tokenizers = metaspace("▁", scheme, false);
    add_tokens(named_tokens({"<s>", "</s>", "<unk>"}));
    read_post_processor(tokenizer_json_, "post_processor", pipeline_.post_processor);
  }

  void read_xlm_roberta() { read_unigram(read_scored_vocabulary(required_tokenizer_json(), pipeline_), 3); }

  void read_camembert() {
    std::vector<double> scores = read_scored_vocabulary(required_tokenizer_json(), pipeline_);
    named_ = special_tokens_.roles(named_tokens({nullptr, nullptr, "<unk>"}));
    read_unigram(std::move(scores), std::max(pipeline_.id_of(named_["unk_token"].content), 0));
  }

  void read_unigram(std::vector<double> scores, std::int32_t unknown_id) {
    if (std::ssize(scores) <= unknown_id) {
      tokenizer_json_.refuse_value("model/vocab", format("an unknown token at id {}", unknown_id));
    }
    pipeline_.model = unigram(pipeline_.vocabulary, std::move(scores), unknown_id, false);
    // transformers keeps only the first `Precompiled` normalizer of tokenizer.json, and drops the others.
    std::string key = "normalizer";
    for (std::size_t i = 0; tokenizer_json_.has(key) && !tokenizer_json_.holds(key + "/type", "Precompiled");
         ++i) {
      key = format("normalizer/normalizers/{}", i);
    }
    pipeline_.normalizers = read_normalizer(tokenizer_json_, key);
    pipeline_.pre_tokenizers =
        metaspace("▁", is_true_by_default("add_prefix_space") ? PrependScheme::always : PrependScheme::never);
    pipeline_.pre_tokenizers.insert(pipeline_.pre_tokenizers.begin(), split_at_whitespace());
    add_tokens(named_tokens({"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}));
    pipeline_.post_processor = roberta_template(id_of("bos_token"), id_of("eos_token"));
  }

  void add_tokens(const NamedTokens& defaults) {
    named_ = special_tokens_.roles(defaults);
    special_tokens_.add_to(pipeline_, named_);
  }

  [[nodiscard]] std::int32_t id_of(const char* role) {
    const std::int32_t id = pipeline_.id_of(named_[role].content);
    if (id == no_id) tokenizer_config_.refuse_value(role, "a token");
    return id;
  }

  const path root_, transformer_folder_;
  const JsonFile config_, tokenizer_config_, tokenizer_json_;
  const SpecialTokens special_tokens_;
  NamedTokens named_;
  Pipeline pipeline_;
};

}  // namespace

Pipeline read_folder(const path& folder) {
  if (!JsonFile(folder, "modules.json").text("0/type", "").ends_with(".StaticEmbedding")) {
    return FolderReader(folder).read();
  }
  // This module uses tokenizer.json alone, and adds no special tokens.
  Pipeline pipeline =
      read_tokenizer_json(io::path_in(folder, io::path_in(io::transformer_folder(folder), "tokenizer.json")));
  pipeline.post_processor = {};
  pipeline.has_token_types = false;
  return pipeline;
}

}  // namespace raglan::text
