// Divides a batch of texts among the threads, and joins their sequences into tensors.
#include <raglan/tokenizer.h>

#include "io/support/json_document.h"
#include "runtime/core/context_internals.h"
#include "runtime/dispatch/parallel.h"
#include "text/sequences.h"

namespace raglan {

struct Tokenizer::Parts : text::Pipeline {};

namespace {

using text::SequenceBuilder;
using text::TokenColumns;

/// Consecutive texts, which one thread tokenizes.
struct Task {
  std::size_t begin, end;
  TokenColumns sequences{};
  std::exception_ptr failure{};
};

std::vector<Task> run_tasks(const text::Pipeline& pipeline, Texts texts, const TokenizeOptions& options,
                            Threads threads) {
  constexpr std::size_t task_bytes = 4096;
  std::vector<Task> tasks;
  std::size_t bytes = 0;
  for (std::size_t index = 0, task_start = 0; index < texts.size(); ++index) {
    if (tasks.empty() || bytes - task_start >= task_bytes) {
      tasks.push_back({index, index});
      task_start = bytes;
    }
    bytes += 1 + texts[index].size() + (options.second_texts ? (*options.second_texts)[index].size() : 0);
    ++tasks.back().end;
  }

  const int workers = threads.workers(std::ssize(tasks), 1);
  std::vector<std::optional<SequenceBuilder>> builders(workers);
  threads.split(std::ssize(tasks), 1, [&](std::int64_t first, std::int64_t last, int worker) {
    for (Task& task : std::span(tasks).subspan(first, last - first)) {
      try {
        std::optional<SequenceBuilder>& builder = builders[worker];
        if (!builder) builder.emplace(pipeline, options, bytes / workers);
        for (std::size_t index = task.begin; index < task.end; ++index) {
          builder->add(texts[index], index, task.sequences);
        }
      } catch (...) {
        task.failure = std::current_exception();
      }
    }
  });
  for (const Task& task : tasks) {
    if (task.failure) std::rethrow_exception(task.failure);
  }
  return tasks;
}

Tokens joined(const std::vector<Task>& tasks, const TokenizeOptions& options, bool has_types,
              const Context& host) {
  std::vector<std::vector<std::int64_t>> levels(options.overlap ? 2 : 1);
  Tokens tokens{};
  for (const Task& task : tasks) {
    if (options.overlap) std::ranges::copy(task.sequences.windows, std::back_inserter(levels[0]));
    std::ranges::copy(task.sequences.lengths, std::back_inserter(levels.back()));
    tokens.num_truncated += task.sequences.num_truncated;
  }
  const Lod lod = without_subject(Lod::from_lengths(levels));
  const auto column = [&](std::vector<std::int32_t> TokenColumns::* values, const Shape& shape) {
    Tensor tensor = without_subject(Tensor::empty({DType::int32, shape, lod}, host));
    auto* next = static_cast<std::int32_t*>(tensor.mutable_data());
    for (const Task& task : tasks) next = std::ranges::copy(task.sequences.*values, next).out;
    return tensor;
  };
  const Shape rows({lod.rows()});
  tokens.ids = column(&TokenColumns::ids, rows);
  if (has_types) tokens.token_types = column(&TokenColumns::types, rows);
  if (options.offsets == OffsetUnit::none) return tokens;
  tokens.offsets = column(&TokenColumns::offsets, Shape({lod.rows(), 2}));
  tokens.word_ids = column(&TokenColumns::word_ids, rows);
  tokens.sequence_ids = column(&TokenColumns::sequence_ids, rows);
  return tokens;
}

}  // namespace

Result<Tokenizer> Tokenizer::load(const std::filesystem::path& path) noexcept {
  return guarded(path.native(), [&] {
    try {
      std::error_code ignored;
      const auto read = is_directory(path, ignored) ? text::read_folder : text::read_tokenizer_json;
      return Tokenizer(std::make_shared<const Parts>(Parts{read(path)}));
    } catch (const nlohmann::json::exception& error) {
      refuse(StatusCode::invalid_file, "its tokenizer cannot be read: {}", io::json_error_message(error));
    }
  });
}

Result<Tokens> Tokenizer::tokenize(Texts texts, const TokenizeOptions& options,
                                   const Context& context) const noexcept {
  return guarded("Tokenizer", [&] {
    if (options.second_texts && options.second_texts->size() != texts.size()) {
      refuse(StatusCode::invalid_argument, "second_texts has {} text{s}, expected {}",
             options.second_texts->size(), texts.size());
    }
    SequenceBuilder::check(*parts_, options);
    return joined(run_tasks(*parts_, texts, options, context), options, parts_->has_token_types,
                  ContextInternals::host_of(context));
  });
}

std::int64_t Tokenizer::vocab_size() const noexcept {
  return std::max(parts_->vocabulary->end_of_ids(), parts_->added_vocabulary.end_of_ids());
}

std::optional<std::string_view> Tokenizer::token_of(std::int64_t id) const noexcept {
  const std::optional<std::string_view> added = parts_->added_vocabulary.token_of(id);
  return added ? added : parts_->vocabulary->token_of(id);
}

std::optional<std::int64_t> Tokenizer::id_of(std::string_view token) const noexcept {
  const std::int32_t id = parts_->id_of(token);
  return id != text::no_id ? std::optional(id) : std::nullopt;
}

std::optional<std::int64_t> Tokenizer::id_of_role(std::string_view role) const noexcept {
  const auto found = parts_->ids_by_role.find(role);
  if (found == parts_->ids_by_role.end() || found->second == text::no_id) return std::nullopt;
  return found->second;
}

bool Tokenizer::is_special(std::int64_t id) const noexcept {
  return std::ranges::count(parts_->special_ids, id) > 0;
}

}  // namespace raglan
