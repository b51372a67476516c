// The C++ side of `raglan.Tokenizer`, and of the prompts of `raglan.Encoder`.
#include <raglan/tokenizer.h>

#include "bindings/python/module.h"
#include "bindings/python/texts.h"
#include "models/text/prompts.h"

namespace raglan::python {
namespace {

nb::object text_or_none(std::optional<std::string_view> text) {
  return text ? nb::object(nb::str(text->data(), text->size())) : nb::none();
}

nb::object integer_or_none(std::optional<std::int64_t> id) {
  return id ? nb::object(nb::int_(*id)) : nb::none();
}

Tokenizer load(const nb::bytes& path) {
  const std::string name = path_of(path);
  const WithoutGil released;
  return *Tokenizer::load(name);
}

nb::tuple tokenize(const Tokenizer& tokenizer, const nb::tuple& texts, nb::handle second_texts,
                   const nb::bytes& prefix, nb::handle max_tokens, nb::handle overlap,
                   nb::handle add_special_tokens, nb::handle offsets) {
  const Utf8Views first(texts);
  const Utf8Views second(second_texts.is_none() ? nb::tuple() : nb::cast<nb::tuple>(second_texts));
  const TokenizeOptions options{
      .second_texts = second_texts.is_none() ? std::nullopt : std::optional<Texts>(second.views),
      .prefix = {prefix.c_str(), prefix.size()},
      .max_tokens = optional_integer({"max_tokens", max_tokens}),
      .overlap = optional_integer({"overlap", overlap}),
      .add_special_tokens = from_python<bool>({"add_special_tokens", add_special_tokens}),
      .offsets = from_python<bool>({"offsets", offsets}) ? OffsetUnit::characters : OffsetUnit::none};
  const Context context = context_on(Device());
  const Tokens tokens = [&] {
    const WithoutGil released;
    return *tokenizer.tokenize(first.views, options, context);
  }();
  const auto column = [](const std::optional<Tensor>& tensor) {
    return tensor ? to_python(Tensor(*tensor)) : nb::none();
  };
  return nb::make_tuple(column(tokens.ids), column(tokens.token_types), column(tokens.offsets),
                        column(tokens.word_ids), column(tokens.sequence_ids), tokens.num_truncated);
}

nb::tuple read_prompts(const nb::bytes& folder) {
  const std::string name = path_of(folder);
  const models::Prompts prompts = *guarded(name, [&] { return models::Prompts::read(name); });
  const nb::dict by_name;
  for (const auto& [key, text] : prompts.by_name) by_name[text_or_none(key)] = text_or_none(text);
  return nb::make_tuple(by_name, text_or_none(prompts.default_name), prompts.has_chat_template);
}

}  // namespace

void add_tokenizer(nb::module_& module) {
  nb::class_<Tokenizer>(module, "LoadedTokenizer")
      .def_static("load", load)
      .def("tokenize", tokenize, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none(), nb::arg().none())
      .def_prop_ro("vocab_size", [](const Tokenizer& tokenizer) { return tokenizer.vocab_size(); })
      .def("count_prompt_tokens",
           [](const Tokenizer& tokenizer, const nb::bytes& prompt) {
             return models::count_prompt_tokens(tokenizer, {prompt.c_str(), prompt.size()},
                                                context_on(Device()));
           })
      .def("id_of_role",
           [](const Tokenizer& tokenizer, const nb::str& role) {
             return integer_or_none(tokenizer.id_of_role(role.c_str()));
           })
      .def("token_of",
           [](const Tokenizer& tokenizer, nb::handle id) {
             return text_or_none(tokenizer.token_of(from_python<std::int64_t>({"id", id})));
           })
      .def("id_of", [](const Tokenizer& tokenizer, const nb::bytes& token) {
        return integer_or_none(tokenizer.id_of({token.c_str(), token.size()}));
      });
  module.def("read_prompts", read_prompts);
}

}  // namespace raglan::python
