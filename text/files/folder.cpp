// Builds the tokenizer that transformers would build from a model's folder. Its tokenizer classes take only
// the vocabulary from tokenizer.json, and make the other parts from tokenizer_config.json.
#include <charconv>
#include <map>

#include "io/support/model_folder.h"
#include "io/support/source.h"
#include "runtime/core/wording.h"
#include "text/files/tokenizer_json.h"
#include "text/steps/normalizers.h"
#include "text/steps/pre_tokenizers.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

using nlohmann::json;
using std::filesystem::path;

/// The tokens that have a role, such as `cls_token`, by the name of that role.
using NamedTokens = std::map<std::string, AddedToken>;

constexpr std::array standard_roles{"bos_token", "eos_token", "unk_token", "sep_token",
                                    "pad_token", "cls_token", "mask_token"};

NamedTokens named_tokens(const std::array<const char*, standard_roles.size()>& contents) {
  NamedTokens named;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (contents.at(i) != nullptr) named[standard_roles.at(i)] = {.content = contents.at(i), .special = true};
  }
  return named;
}

class FolderReader {
 public:
  explicit FolderReader(const path& root)
      : root_(root),
        inner_(io::transformer_folder(root)),
        config_(file("config.json")),
        settings_(file("tokenizer_config.json")),
        token_map_(file("special_tokens_map.json")),
        saved_(file("tokenizer.json")) {}

  Pipeline read() && {
    refuse_what_is_not_implemented();
    const TokenizerClass found = tokenizer_class(class_name());
    (this->*found.read)();
    pipeline_.splits_special_tokens = settings_.is_set("split_special_tokens");
    pipeline_.truncates_left =
        settings_.chosen<bool>("truncation_side", {{"left", true}, {"right", false}},
                               saved_.at("truncation/direction") == "Left" ? "left" : "right");
    const json& inputs = settings_.at("model_input_names");
    pipeline_.has_token_types = inputs.is_null()
                                    ? found.has_token_types
                                    : std::count(inputs.begin(), inputs.end(), "token_type_ids") > 0;
    if (io::transformer_settings(root_, inner_).is_set("do_lower_case")) {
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

  [[nodiscard]] JsonFile file(const char* name) const { return {root_, io::path_in(inner_, name)}; }

  void refuse_what_is_not_implemented() const {
    for (const char* key : {"auto_map", "fast_tokenizer_files", "fix_mistral_regex", "gguf_file",
                            "init_inputs", "merges", "post_processor", "sanitize_control_tokens", "vocab"}) {
      if (settings_.is_set(key)) settings_.refuse_unimplemented(key);
    }
  }

  [[nodiscard]] std::string class_name() const {
    const std::string type = config_.text("model_type", "");
    // transformers distrusts the class that these models name.
    if (type == "modernbert") return "TokenizersBackend";
    const std::map<std::string_view, std::string> by_type{
        {"", saved_.exists() ? "TokenizersBackend" : "BertTokenizer"},
        {"bert", "BertTokenizer"},
        {"distilbert", "BertTokenizer"},
        {"electra", "BertTokenizer"},
        {"gpt2", "GPT2Tokenizer"},
        {"mpnet", "MPNetTokenizer"},
        {"roberta", "RobertaTokenizer"},
        {"xlm-roberta", "XLMRobertaTokenizer"}};
    std::string name = settings_.text("tokenizer_class", config_.text("tokenizer_class", ""));
    if (name.empty() && !by_type.contains(type))
      config_.refuse_unimplemented("model_type", "a tokenizer_class");
    if (name.empty()) return by_type.at(type);
    if (name.ends_with("Fast")) name.resize(name.size() - 4);
    return name;
  }

  /// A class that is not listed may tokenize in Python, as BertJapaneseTokenizer does, so its files are no
  /// guide.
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
        {{"PreTrained", "TokenizersBackend"}, &FolderReader::read_as_saved},
        {{"Deberta", "DebertaV2", "FNet"}, &FolderReader::read_as_saved_by_its_class, true},
        {{"Albert", "Barthez", "BigBird", "Camembert", "CodeGen", "Funnel", "Gemma", "GPTNeoX", "Herbert",
          "Llama", "Qwen2", "RemBert", "T5", "XLNet"},
         &FolderReader::read_as_saved_by_its_class}};
    constexpr std::string_view suffix = "Tokenizer";
    const std::string stem = name.substr(0, name.size() - (name.ends_with(suffix) ? suffix.size() : 0));
    for (const TokenizerClass& each : classes) {
      if (std::ranges::count(each.names, stem) > 0) return each;
    }
    refuse(StatusCode::unsupported, "its tokenizer_class is {}, which is not implemented", printable(name));
  }

  [[nodiscard]] const JsonFile& required_saved() const {
    if (!saved_.exists()) refuse(StatusCode::io_error, "it has no tokenizer.json");
    return saved_;
  }

  void read_as_saved() {
    pipeline_ = read_pipeline(required_saved());
    add_tokens({});
  }

  /// These classes write their settings into tokenizer.json, so it is right unless the settings were edited
  /// later.
  void read_as_saved_by_its_class() {
    read_as_saved();
    const std::string normalizer = saved_.at("normalizer").dump();
    const bool lowers = normalizer.find(R"("Lowercase")") != std::string::npos ||
                        normalizer.find(R"("lowercase":true)") != std::string::npos;
    if (settings_.flag("do_lower_case", lowers) != lowers) {
      settings_.refuse_unimplemented("do_lower_case", "the setting that tokenizer.json has");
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
    const path listed = io::path_in(root_, io::path_in(inner_, "vocab.txt"));
    if (std::error_code ignored; !saved_.exists() && exists(listed, ignored)) {
      read_vocab_txt(listed);
    } else {
      read_vocabulary(required_saved(), pipeline_);
    }
    const bool lowers = !settings_.is_null("do_lower_case") && settings_.flag("do_lower_case", true);
    pipeline_.normalizers =
        bert_normalizer({.clean_text = true,
                         .handle_chinese_chars = settings_.flag("tokenize_chinese_chars", true),
                         .strip_accents = settings_.flag("strip_accents", lowers),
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
    read_vocabulary(required_saved(), pipeline_);
    pipeline_.model = bpe(pipeline_.vocabulary, read_merges(saved_), {});
    pipeline_.pre_tokenizers = byte_level(settings_.flag("add_prefix_space", false));
    add_tokens(defaults);
  }

  void read_roberta() {
    read_byte_level(named_tokens({"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}));
    pipeline_.post_processor = roberta_template(id_of("cls_token"), id_of("sep_token"));
    pipeline_.post_processor.trims_offsets = settings_.flag("trim_offsets", true);
    pipeline_.post_processor.keeps_prefix_space = settings_.flag("add_prefix_space", false);
  }

  void read_gpt2() {
    read_byte_level(named_tokens({"<|endoftext|>", "<|endoftext|>", "<|endoftext|>"}));
    read_post_processor(saved_, "post_processor", pipeline_.post_processor);
  }

  void read_xlm_roberta() {
    constexpr std::int32_t unknown_id = 3;
    std::vector<double> scores = read_scored_vocabulary(required_saved(), pipeline_);
    if (std::ssize(scores) <= unknown_id) saved_.refuse_value("model/vocab", "an unknown token at id 3");
    pipeline_.model = unigram(pipeline_.vocabulary, std::move(scores), unknown_id, false);
    // Of the saved normalizers, only the first table is kept.
    std::string key = "normalizer";
    for (std::size_t i = 0; saved_.has(key) && saved_.at(key + "/type") != "Precompiled"; ++i) {
      key = format("normalizer/normalizers/{}", i);
    }
    pipeline_.normalizers = read_normalizer(saved_, key);
    pipeline_.pre_tokenizers = metaspace(
        "▁", settings_.flag("add_prefix_space", true) ? PrependScheme::always : PrependScheme::never);
    pipeline_.pre_tokenizers.insert(pipeline_.pre_tokenizers.begin(), split_at_whitespace());
    add_tokens(named_tokens({"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}));
    pipeline_.post_processor = roberta_template(id_of("bos_token"), id_of("eos_token"));
  }

  /// The newer key `added_tokens_decoder` replaces special_tokens_map.json and added_tokens.json.
  [[nodiscard]] bool has_old_token_files() const { return !settings_.has("added_tokens_decoder"); }

  /// Fills in `named_`, and returns all the special tokens in the order in which they get their ids.
  std::vector<AddedToken> read_special_tokens(const NamedTokens& defaults) {
    named_ = defaults;
    const json* extra = nullptr;
    for (const JsonFile* source : {&settings_, &token_map_}) {
      if (!source->exists() || (source == &token_map_ && !has_old_token_files())) continue;
      for (const json* roles : {&source->root(), &source->at("model_specific_special_tokens")}) {
        for (const auto& [role, token] : roles->items()) {
          if (role.ends_with("_token")) set_role(role, token);
        }
      }
      for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
        if (source->is_set(key)) extra = &source->at(key);
      }
    }
    std::vector<AddedToken> all;
    for (const char* role : standard_roles) {
      if (named_.contains(role)) all.push_back(named_[role]);
    }
    for (const auto& [role, token] : named_) all.push_back(token);
    if (extra != nullptr) {
      for (const json& token : *extra) all.push_back(added_token_of(token, true));
    }
    return all;
  }

  void set_role(const std::string& role, const json& token) {
    if (token.is_null()) named_.erase(role);
    // Content alone keeps the flags that the class gives this role.
    if (token.is_string())
      named_.try_emplace(role, added_token_of(token, true)).first->second.content = token;
    if (token.is_object()) named_[role] = added_token_of(token, true);
  }

  void add_tokens(const NamedTokens& defaults) {
    const std::vector<AddedToken> specials = read_special_tokens(defaults);
    const auto is_named = [&](const json& token) {
      return std::ranges::any_of(
          named_, [&](const auto& entry) { return token.at("content") == entry.second.content; });
    };
    std::map<std::int64_t, AddedToken> by_id;
    if (has_old_token_files()) {
      const JsonFile listed = file("added_tokens.json");
      for (const auto& [content, id] : listed.root().items()) {
        const bool is_special = std::ranges::count(specials, content, &AddedToken::content) > 0;
        by_id[id] = {.content = content, .special = is_special, .normalized = !is_special};
      }
      for (const json& token : saved_.at("added_tokens"))
        by_id[token.at("id")] = added_token_of(token, is_named(token));
    }
    for (const auto& [key, token] : settings_.at("added_tokens_decoder").items()) {
      std::int64_t id = 0;
      if (std::from_chars(key.data(), key.data() + key.size(), id).ec != std::errc()) {
        settings_.refuse_value("added_tokens_decoder", "a token for each id");
      }
      by_id[id] = added_token_of(token, is_named(token));
    }
    for (const auto& [id, token] : by_id) pipeline_.add_token(token);
    for (const AddedToken& token : specials) {
      if (pipeline_.added_vocabulary.id_of(token.content) == no_id) pipeline_.add_token(token);
    }
  }

  [[nodiscard]] std::int32_t id_of(const char* role) {
    const std::int32_t id = pipeline_.id_of(named_[role].content);
    if (id == no_id) settings_.refuse_value(role, "a token");
    return id;
  }

  const path root_, inner_;
  const JsonFile config_, settings_, token_map_, saved_;
  NamedTokens named_;
  Pipeline pipeline_;
};

}  // namespace

Pipeline read_folder(const path& folder) { return FolderReader(folder).read(); }

}  // namespace raglan::text
