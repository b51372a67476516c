// Reads the parts of a `tokenizer.json`. A `key` is the path of a part within the file.
#pragma once

#include "io/support/json_file.h"
#include "text/files/pipeline.h"

namespace raglan::text {

using io::JsonFile;

/// Reads the whole file, but does not join the steps.
Pipeline read_pipeline(const JsonFile& file);

Steps read_normalizer(const JsonFile& file, const std::string& key);
Steps read_pre_tokenizer(const JsonFile& file, const std::string& key, Pipeline& pipeline);

/// These two set `vocabulary` and `first_free_id`. The second returns the scores.
void read_vocabulary(const JsonFile& file, Pipeline& pipeline);
std::vector<double> read_scored_vocabulary(const JsonFile& file, Pipeline& pipeline);
/// The merges are valid while the file is.
std::vector<Merge> read_merges(const JsonFile& file);
void read_post_processor(const JsonFile& file, const std::string& key, PostProcessor& processor);

/// `token` is its content alone, or an object with flags. By default a special token is not normalized.
AddedToken added_token_of(const nlohmann::json& token, bool is_special);

/// `[CLS] A [SEP] B [SEP]`
PostProcessor bert_template(std::int32_t first, std::int32_t separator);
/// `<s> A </s> </s> B </s>`
PostProcessor roberta_template(std::int32_t first, std::int32_t separator);

}  // namespace raglan::text
