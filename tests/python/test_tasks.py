"""Compares `classify`, `find_entities` and `answer` with transformers, on small random models."""

import numpy as np
import pytest

import raglan

transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")

TEXTS = ["The cats sat on the mats", "Café: dogs ran, rains fell on the 東京 cats", "cat"]
LONG = " ".join(np.random.default_rng(0).choice(["the", "cats", "dog", "Café", "rains", "mat"], 200))
BIO = dict(enumerate(["O", "B-PET", "I-PET", "I-PLACE", "WEATHER"]))


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for own, other in zip(ours, theirs, strict=True):
        assert own.pop("score") == pytest.approx(other["score"], abs=1e-5)
        assert own == {key: other[key] for key in own}


@pytest.mark.parametrize(
    "settings",
    [
        {"id2label": {0: "bad", 1: "fair", 2: "good"}},
        {"num_labels": 1},
        {"num_labels": 3, "problem_type": "multi_label_classification"},
        {"num_labels": 2, "problem_type": "regression"},
    ],
    ids=str,
)
def test_classify(save_tiny_model, settings):
    folder = save_tiny_model("Bert", "ForSequenceClassification", **settings)[1]
    ours, theirs = raglan.Encoder.load(folder), transformers.pipeline("text-classification", str(folder))
    assert_same(ours.classify(TEXTS), theirs(TEXTS))
    assert_same(ours.classify(TEXTS[0], top_k=None), theirs(TEXTS[0], top_k=None))
    assert_same([ours.classify(("cat", "rain"))], [theirs({"text": "cat", "text_pair": "rain"})])


@pytest.fixture(scope="module")
def tagger(save_tiny_model):
    return save_tiny_model("Bert", "ForTokenClassification", id2label=BIO)[1]


@pytest.mark.parametrize("strategy", ["simple", "first", "average", "max"])
def test_find_entities(tagger, strategy):
    pipeline = transformers.pipeline("token-classification", str(tagger), aggregation_strategy=strategy)
    found = raglan.Encoder.load(tagger).find_entities([*TEXTS, ""], aggregation_strategy=strategy)
    assert found.pop() == [] and sum(map(len, found)) > 3
    for text, entities in zip(TEXTS, found, strict=True):
        assert_same(entities, [each | {"word": text[each["start"] : each["end"]]} for each in pipeline(text)])


def test_the_windows_of_a_long_text_are_merged_as_in_the_pipeline(tagger):
    pipeline = transformers.pipeline(
        "token-classification", str(tagger), aggregation_strategy="simple", stride=20
    )
    pipeline.tokenizer.model_max_length = 40
    expected = [each | {"word": LONG[each["start"] : each["end"]]} for each in pipeline(LONG)]
    assert_same(raglan.Encoder.load(tagger).find_entities(LONG, overlap=20), expected)


@pytest.fixture
def tagger_of_words(save_tiny_model):
    """Returns a model that gives each of four words its own label, wherever the word is."""

    def load(labels):
        model, folder = save_tiny_model(
            "Bert", "ForTokenClassification", num_hidden_layers=1, id2label=dict(enumerate(labels))
        )
        for name, weight in model.named_parameters():
            weight.fill_(name.endswith("LayerNorm.weight"))
        model.bert.embeddings.word_embeddings.weight[5:9, :4] = torch.eye(4)
        model.classifier.weight[:, :4] = torch.eye(4)
        model.save_pretrained(folder)
        return raglan.Encoder.load(folder, max_length=10)

    return load


@pytest.mark.parametrize("overlap", [None, 0, 3, 7])
def test_no_entity_is_lost_or_split_by_a_window(tagger_of_words, overlap):
    names = ["cat" + " dog" * length for length in range(14)]
    found = tagger_of_words(["O", "B-PET", "I-PET", "I-X"]).find_entities(
        " the ".join(names), overlap=overlap
    )
    assert [each["word"] for each in found] == names


def test_labels_may_mark_the_ends_of_entities(tagger_of_words):
    found = tagger_of_words(["S-A", "B-A", "I-A", "E-A"]).find_entities("the the cat dog sat dog")
    assert [each["word"] for each in found] == ["the", "the", "cat dog sat", "dog"]


def test_a_label_that_only_looks_like_an_end_is_a_name(tagger_of_words):
    found = tagger_of_words(["E-MAIL", "O", "NAME", "PLACE"]).find_entities("the the")
    assert [(each["entity_group"], each["word"]) for each in found] == [("E-MAIL", "the the")]


def best_span(model, tokenizer, question, context, longest):
    """Searches every span of every window, and returns its logits, its offsets, and its probability."""
    windows = tokenizer(
        question,
        context,
        truncation="only_second",
        max_length=40,
        stride=10,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    spans = []
    for window, offsets in enumerate(windows.offset_mapping):
        result = model(
            torch.tensor([windows.input_ids[window]]),
            token_type_ids=torch.tensor([windows.token_type_ids[window]]),
        )
        rows = [row for row, text in enumerate(windows.sequence_ids(window)) if text == 1]
        start, end = result.start_logits[0], result.end_logits[0]
        total = start[[0, *rows]].logsumexp(0) + end[[0, *rows]].logsumexp(0)
        spans += [
            (start[i] + end[j], offsets[i][0], offsets[j][1], (start[i] + end[j] - total).exp().item())
            for i in rows
            for j in rows
            if 0 <= j - i < longest
        ]
    _, start, end, score = max(spans)
    return {"answer": context[start:end], "start": start, "end": end, "score": score}


@pytest.mark.parametrize("longest", [1, 30])
def test_answer(save_tiny_model, longest):
    model, folder = save_tiny_model("Bert", "ForQuestionAnswering")
    tokenizer, encoder = transformers.AutoTokenizer.from_pretrained(folder), raglan.Encoder.load(folder)
    expected = [best_span(model, tokenizer, "the cat?", text, longest) for text in [*TEXTS, LONG]]
    assert_same(encoder.answer("the cat?", [*TEXTS, LONG], max_answer_len=longest), expected)
    assert encoder.answer("cat", "") == {"answer": "", "score": 0, "start": 0, "end": 0}


def test_an_answer_may_be_empty_on_request(save_tiny_model):
    model, folder = save_tiny_model("Bert", "ForQuestionAnswering")
    model.qa_outputs.weight[:] = model.bert(
        torch.tensor([[2, 6, 3, 7, 3]]), token_type_ids=torch.tensor([[0, 0, 0, 1, 1]])
    ).last_hidden_state[0, 0]
    model.save_pretrained(folder)
    encoder = raglan.Encoder.load(folder)
    assert encoder.answer("cat", "dog")["answer"] == "dog"
    assert encoder.answer("cat", "dog", handle_impossible_answer=True)["answer"] == ""


def test_a_method_for_another_head_is_refused(tagger):
    encoder = raglan.Encoder.load(tagger)
    assert (encoder.task, encoder.labels) == ("token_classification", list(BIO.values()))
    for call, message in [
        (lambda: encoder.classify("cat"), "this one is for token_classification"),
        (lambda: encoder.answer("cat", "dog"), "needs a model for question_answering"),
        (lambda: encoder.score(["cat"]), "call find_entities"),
        (lambda: encoder.find_entities("cat", aggregation_strategy="none"), "expected one of simple"),
        (lambda: encoder.find_entities("cat", overlap=38), "overlap is 38"),
    ]:
        with pytest.raises(raglan.Error, match=message):
            call()


@pytest.mark.parametrize("before", range(12))
def test_a_word_is_labelled_in_a_window_that_has_all_of_it(tagger_of_words, before):
    # The suffix alone would get the first label.
    found = tagger_of_words(["X", "O", "O", "O"]).find_entities(
        "dog " * before + "cats " * 6, aggregation_strategy="first"
    )
    assert found == []


def test_words_are_found_where_the_tokenizer_does_not_split_them(save_tiny_model):
    _, folder = save_tiny_model("Llama", "ForTokenClassification", id2label=dict(enumerate(["B-A", "B-B"])))
    vocabulary = {token: i for i, token in enumerate(["<unk>", "<s>", "</s>", "▁", "a", "b"])}
    transformers.LlamaTokenizer(vocabulary).save_pretrained(folder)
    found = raglan.Encoder.load(folder).find_entities("ab ba aab", aggregation_strategy="first")
    assert [each["word"].strip() for each in found] == ["ab", "ba", "aab"]
