"""`Encoder` refuses the ids that transformers has padded, and takes those that it has not."""

import json

import numpy as np
import pytest

import raglan

TEXTS = ["the cat", "the dog ran on the mat", "the dog ran on the", ""]


def saved(save_tiny_model, ending="[SEP]", pad_token="[PAD]"):
    """Returns a folder and its tokenizer. The pad id in config.json is 0, whatever the tokenizer's is."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    folder = save_tiny_model("Bert")[1]
    steps = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
    steps.post_processor = tokenizers.processors.TemplateProcessing(
        single=f"[CLS] $A {ending}" if ending else "$A", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=steps, pad_token=pad_token, eos_token="[SEP]"
    )
    tokenizer.save_pretrained(folder)
    assert json.loads((folder / "config.json").read_bytes())["pad_token_id"] == 0
    return folder, tokenizer


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("pad_token", ["[PAD]", "[MASK]", "[SEP]"])
@pytest.mark.parametrize("ending", ["[SEP]", None])
def test_padding_is_refused_for_each_kind_of_tokenizer(save_tiny_model, ending, pad_token, side):
    folder, tokenizer = saved(save_tiny_model, ending, pad_token)
    encoder = raglan.Encoder.load(folder)
    for texts, length in [(TEXTS, None), (TEXTS[1:3], None), (TEXTS[:1], 8)]:
        padding = "max_length" if length else True
        ids = tokenizer(texts, padding=padding, max_length=length, padding_side=side)["input_ids"]
        for method in [encoder.encode_ids, encoder.token_states]:
            with pytest.raises(raglan.Error, match=f"ids is padded with the id {tokenizer.pad_token_id},"):
                method(ids)
    for texts in [TEXTS[:3], TEXTS[:1], ["the cat", "the dog"]]:
        vectors = encoder.encode_ids(tokenizer(texts)["input_ids"])
        np.testing.assert_array_equal(vectors.numpy(), encoder.encode(texts))


def test_padding_is_refused_in_each_container_but_a_tensor(save_tiny_model):
    torch, arrow = pytest.importorskip("torch"), pytest.importorskip("pyarrow")
    encoder = raglan.Encoder.load(save_tiny_model("Bert")[1])
    ids = [[2, 5, 3], [2, 3, 0]]
    rows = list(torch.tensor(ids))
    jagged = torch.nested.nested_tensor(rows, layout=torch.jagged)
    for padded in [ids, list(map(tuple, ids)), list(np.array(ids)), rows, jagged, arrow.array(ids)]:
        with pytest.raises(raglan.Error, match="ids is padded"):
            encoder.encode_ids(padded)
    for dense in [np.array(ids), torch.tensor(ids)]:
        with pytest.raises(raglan.Error, match="LoD"):
            encoder.encode_ids(dense)
    assert encoder.encode_ids(raglan.Tensor.from_sequences(ids)).shape == (2, 32)


@pytest.mark.parametrize("has_tokenizer", [True, False])
def test_a_pad_id_that_no_tokenizer_put_there_is_taken(save_tiny_model, has_tokenizer):
    folder = save_tiny_model("Bert")[1]
    if not has_tokenizer:
        (folder / "vocab.txt").unlink()
    encoder = raglan.Encoder.load(folder)
    for ids in [[[0, 1, 2, 3]], [[0, 0, 0]], [[5, 6, 0], [0, 7, 8]], [[2, 0, 3], [2, 5, 3]]]:
        expected = encoder.encode_ids(raglan.Tensor.from_sequences(ids))
        assert encoder.encode_ids(ids).tolist() == expected.tolist()
    for ids in [[[2, 5, 3, 0]], [[0, 2, 3], [2, 5, 3]]]:
        with pytest.raises(raglan.Error, match="ids is padded"):
            encoder.encode_ids(ids)
