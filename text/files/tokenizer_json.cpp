#include "text/files/tokenizer_json.h"

namespace raglan::text {
namespace {

using nlohmann::json;

std::int32_t id_at(const JsonFile& file, const std::string& key) {
  const std::int64_t id = file.size(key, std::nullopt, 0);
  if (id > Vocabulary::max_id) file.refuse_value(key, format("at most {}", Vocabulary::max_id));
  return static_cast<std::int32_t>(id);
}

/// Early files do not name their model's type.
std::string model_type(const JsonFile& file) {
  return file.text("model/type", file.at("model/vocab").is_array()            ? "Unigram"
                                 : file.has("model/merges")                   ? "BPE"
                                 : file.has("model/max_input_chars_per_word") ? "WordPiece"
                                                                              : "WordLevel");
}

Model read_model(const JsonFile& file, Pipeline& pipeline) {
  const std::string type = model_type(file);
  if (type == "Unigram") {
    std::vector<double> scores = read_scored_vocabulary(file, pipeline);
    const std::int32_t unknown_id = file.has("model/unk_id") ? id_at(file, "model/unk_id") : no_id;
    if (unknown_id >= std::ssize(scores)) file.refuse_value("model/unk_id", "an id of the vocabulary");
    return unigram(pipeline.vocabulary, std::move(scores), unknown_id,
                   file.flag("model/byte_fallback", false));
  }
  read_vocabulary(file, pipeline);
  if (type == "WordLevel") return word_level(pipeline.vocabulary, file.text("model/unk_token"));
  if (type == "WordPiece") {
    return word_piece(
        pipeline.vocabulary,
        {.unknown = file.text("model/unk_token"),
         .continuing_prefix = file.text("model/continuing_subword_prefix"),
         .max_characters = static_cast<std::size_t>(file.size("model/max_input_chars_per_word", 100, 0))});
  }
  if (type != "BPE") file.refuse_unimplemented("model/type");
  // `dropout` is ignored. It skips merges at random, which is useful only in training.
  return bpe(
      pipeline.vocabulary, read_merges(file),
      {.unknown = file.has("model/unk_token") ? std::optional(file.text("model/unk_token")) : std::nullopt,
       .continuing_prefix = file.text("model/continuing_subword_prefix", ""),
       .end_suffix = file.text("model/end_of_word_suffix", ""),
       .fuse_unknown = file.flag("model/fuse_unk", false),
       .byte_fallback = file.flag("model/byte_fallback", false),
       .ignore_merges = file.flag("model/ignore_merges", false)});
}

Template read_template(const JsonFile& file, const std::string& key, const char* name, int texts) {
  const std::string list = key + "/" + name;
  Template items;
  for (std::size_t i = 0; i < file.at(list).size(); ++i) {
    const std::string text = format("{}/{}/Sequence", list, i);
    if (file.has(text)) {
      items.push_back({.text = file.chosen<int>(text + "/id", {{"A", 0}, {"B", 1}}),
                       .type = id_at(file, text + "/type_id")});
      continue;
    }
    const std::string special = format("{}/{}/SpecialToken", list, i);
    const json::json_pointer ids =
        json::json_pointer("/" + key) / "special_tokens" / file.text(special + "/id") / "ids";
    const std::string ids_key = ids.to_string().substr(1);
    if (!file.at(ids_key).is_array()) file.refuse_value(ids_key, "a list of ids");
    for (std::size_t k = 0; k < file.at(ids_key).size(); ++k) {
      items.push_back(
          {.id = id_at(file, format("{}/{}", ids_key, k)), .type = id_at(file, special + "/type_id")});
    }
  }
  for (const int text : {0, 1}) {
    const std::int64_t uses = std::ranges::count(items, text, &TemplateItem::text);
    if (uses != (text < texts ? 1 : 0)) file.refuse_unimplemented(list, "each text once");
  }
  return items;
}

}  // namespace

void read_vocabulary(const JsonFile& file, Pipeline& pipeline) {
  if (!file.at("model/vocab").is_object()) file.refuse_value("model/vocab", "an id for each token");
  const auto vocabulary = std::make_shared<Vocabulary>();
  for (const auto& [token, id] : file.at("model/vocab").get_ref<const json::object_t&>()) {
    if (!id.is_number_integer()) file.refuse_value("model/vocab", "an id for each token");
    vocabulary->add(token, id);
  }
  pipeline.vocabulary = vocabulary;
  pipeline.first_free_id = vocabulary->size();
}

std::vector<double> read_scored_vocabulary(const JsonFile& file, Pipeline& pipeline) {
  if (!file.at("model/vocab").is_array()) file.refuse_value("model/vocab", "a list of tokens with scores");
  const auto vocabulary = std::make_shared<Vocabulary>();
  std::vector<double> scores;
  for (const json& entry : file.at("model/vocab")) {
    if (!entry.is_array() || entry.size() != 2 || !entry[0].is_string() || !entry[1].is_number()) {
      file.refuse_value(format("model/vocab/{}", scores.size()), "a token and a score");
    }
    vocabulary->add(entry[0].get_ref<const std::string&>(), std::ssize(scores));
    scores.push_back(entry[1]);
  }
  pipeline.vocabulary = vocabulary;
  pipeline.first_free_id = std::ssize(scores);
  return scores;
}

std::vector<Merge> read_merges(const JsonFile& file) {
  const auto view = [](const json& text) {
    return text.is_string() ? std::string_view(text.get_ref<const std::string&>()) : "";
  };
  std::vector<Merge> merges;
  for (const json& merge : file.at("model/merges")) {
    // Older files have the two tokens in one string.
    if (const std::size_t space = view(merge).find(' '); space != std::string_view::npos) {
      merges.emplace_back(view(merge).substr(0, space), view(merge).substr(space + 1));
    } else if (merge.is_array() && merge.size() == 2) {
      merges.emplace_back(view(merge[0]), view(merge[1]));
    } else {
      file.refuse_value(format("model/merges/{}", merges.size()), "two tokens");
    }
  }
  return merges;
}

PostProcessor bert_template(std::int32_t first, std::int32_t separator) {
  return {.single = {{.id = first}, {.text = 0}, {.id = separator}},
          .pair = {{.id = first},
                   {.text = 0},
                   {.id = separator},
                   {.text = 1, .type = 1},
                   {.id = separator, .type = 1}}};
}

PostProcessor roberta_template(std::int32_t first, std::int32_t separator) {
  return {
      .single = {{.id = first}, {.text = 0}, {.id = separator}},
      .pair = {
          {.id = first}, {.text = 0}, {.id = separator}, {.id = separator}, {.text = 1}, {.id = separator}}};
}

void read_post_processor(const JsonFile& file, const std::string& key, PostProcessor& processor) {
  if (!file.has(key)) return;
  const std::string type = file.text(key + "/type");
  const auto set_templates = [&](const PostProcessor& from) {
    if (processor.single.size() > 1) file.refuse_unimplemented(key + "/type", "only one template");
    processor.single = from.single;
    processor.pair = from.pair;
  };
  if (type == "Sequence") {
    for (std::size_t i = 0; i < file.at(key + "/processors").size(); ++i) {
      read_post_processor(file, format("{}/processors/{}", key, i), processor);
    }
  } else if (type == "TemplateProcessing") {
    set_templates({read_template(file, key, "single", 1), read_template(file, key, "pair", 2)});
  } else if (type == "BertProcessing" || type == "RobertaProcessing") {
    const auto make = type == "BertProcessing" ? bert_template : roberta_template;
    set_templates(make(id_at(file, key + "/cls/1"), id_at(file, key + "/sep/1")));
  } else if (type != "ByteLevel") {
    file.refuse_unimplemented(key + "/type");
  }
  if (type == "ByteLevel" || type == "RobertaProcessing") {
    processor.trims_offsets = file.flag(key + "/trim_offsets", true);
    processor.keeps_prefix_space = file.flag(key + "/add_prefix_space", true);
  }
}

AddedToken added_token_of(const json& token, bool is_special) {
  if (token.is_string()) return {.content = token, .special = is_special, .normalized = !is_special};
  is_special = is_special || token.value("special", false);
  return {.content = token.at("content"),
          .special = is_special,
          .single_word = token.value("single_word", false),
          .lstrip = token.value("lstrip", false),
          .rstrip = token.value("rstrip", false),
          .normalized = token.value("normalized", !is_special)};
}

Pipeline read_pipeline(const JsonFile& file) {
  Pipeline pipeline;
  pipeline.model = read_model(file, pipeline);
  pipeline.normalizers = read_normalizer(file, "normalizer");
  pipeline.pre_tokenizers = read_pre_tokenizer(file, "pre_tokenizer", pipeline);
  read_post_processor(file, "post_processor", pipeline.post_processor);
  for (const json& token : file.at("added_tokens")) pipeline.add_token(added_token_of(token, false));
  pipeline.truncates_left = file.holds("truncation/direction", "Left");
  return pipeline;
}

Pipeline read_tokenizer_json(const std::filesystem::path& file) {
  const JsonFile saved(file.parent_path(), file.filename());
  if (!saved.exists()) refuse(StatusCode::io_error, "there is no such file or folder");
  Pipeline pipeline = read_pipeline(saved);
  pipeline.join_steps();
  return pipeline;
}

}  // namespace raglan::text
