"""Runs a published model of each architecture and each head. Only `make test-models` downloads them."""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pytest

import raglan

pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")
MODERN_BERT = "answerdotai/ModernBERT-base"
# The lowest cosine of a vector to float32, in bfloat16 and in int8.
COSINES = {
    "sentence-transformers/all-mpnet-base-v2": (0.9999, 0.99),
    "sentence-transformers/distiluse-base-multilingual-cased-v2": (0.9999, 0.995),
    MODERN_BERT: (0.9995, 0.99),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (0.9995, 0.98),
}
# The most that a probability may differ from that of transformers.
SCORE_ERRORS = {"float32": 1e-4, "bfloat16": 0.02, "int8": 0.1}

PARAGRAPHS = [" ".join(part.split()) for name in sorted(topics) for part in topics[name].split("\n\n")]
TEXTS = ["", "Ça déçoit, naïve 東京 🙂", topics["for"], *PARAGRAPHS[:: len(PARAGRAPHS) // 12]]
NEWS = [
    "Angela Merkel met Emmanuel Macron in Strasbourg, where the European Parliament sits.",
    "Wolfgang Amadeus Mozart was born in Salzburg in 1756, and loved Italian opera.",
    "The film was slow, and I would not watch it again.",
]

if "RAGLAN_ALL_MODELS" in os.environ:
    import sentence_transformers
    import torch
    import transformers

    @pytest.mark.parametrize("name", COSINES)
    def test_vectors(name):
        def reference(dtype):
            model = sentence_transformers.SentenceTransformer(
                name, device="cpu", model_kwargs={"dtype": dtype}
            ).to(dtype)
            return model.encode(TEXTS, batch_size=1, convert_to_tensor=True).double().numpy()

        exact, theirs = raglan.Encoder.load(name).encode(TEXTS), reference(torch.float32)
        error = np.abs(exact - theirs).max()
        print(f"largest difference {error:.1e}")
        assert error <= 1e-4 or error <= 2 * np.abs(theirs - reference(torch.float64)).max()
        for precision, bound in zip(["bfloat16", "int8"], COSINES[name], strict=True):
            cosines = torch.cosine_similarity(
                raglan.Encoder.load(name, precision=precision).encode(TEXTS, convert_to_tensor=True),
                torch.tensor(exact),
            )
            print(f"{precision}: mean cosine {cosines.mean():.6f}, worst {cosines.min():.6f}")
            assert cosines.min() >= bound

    def assert_close_in_each_precision(name, run, expected):
        for precision, bound in SCORE_ERRORS.items():
            found = run(raglan.Encoder.load(name, precision=precision))
            error = max(
                abs(own.pop("score") - other["score"]) for own, other in zip(found, expected, strict=True)
            )
            print(f"{precision}: largest difference {error:.1e}")
            assert error <= bound
            assert found == [{key: other[key] for key in found[0]} for other in expected]

    def test_classify():
        name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        expected = transformers.pipeline("text-classification", name)(NEWS)
        assert_close_in_each_precision(name, lambda encoder: encoder.classify(NEWS), expected)

    def test_find_entities():
        name, text = "dslim/bert-base-NER", " ".join(NEWS)
        found = transformers.pipeline("token-classification", name, aggregation_strategy="simple")(text)
        expected = [each | {"word": text[each["start"] : each["end"]]} for each in found]
        assert_close_in_each_precision(name, lambda encoder: encoder.find_entities(text), expected)
        long_text = "".join(f"{paragraph} {NEWS[0]} " for paragraph in PARAGRAPHS[:40])
        words = [
            each["word"]
            for each in raglan.Encoder.load(name).find_entities(long_text, aggregation_strategy="first")
        ]
        assert words.count("Angela Merkel") == words.count("Emmanuel Macron") == 40

    def test_answer():
        name, question, text = (
            "distilbert/distilbert-base-cased-distilled-squad",
            "Where was Mozart born?",
            " ".join(NEWS),
        )
        inputs = transformers.AutoTokenizer.from_pretrained(name)(question, text, return_tensors="pt")
        result = transformers.AutoModelForQuestionAnswering.from_pretrained(name).requires_grad_(False)(
            inputs.input_ids
        )
        rows = [0] + [row for row, source in enumerate(inputs.sequence_ids()) if source == 1]
        score = (
            result.start_logits[0, rows].softmax(0).max() * result.end_logits[0, rows].softmax(0).max()
        ).item()
        expected = {
            "answer": "Salzburg",
            "score": score,
            "start": text.index("Salz"),
            "end": text.index(" in 1756"),
        }
        assert_close_in_each_precision(name, lambda encoder: [encoder.answer(question, text)], [expected])
        assert (
            raglan.Encoder.load(name).answer(question, topics["for"] * 2 + text + topics["if"])["answer"]
            == "Salzburg"
        )

    def test_the_example(capsys):
        runpy.run_path(Path(__file__).parents[2] / "examples/tasks.py", run_name="__main__")
        assert capsys.readouterr().out == "POSITIVE\n['Ada Lovelace', 'London']\n1843\n"

    def test_a_text_of_8192_tokens_needs_under_1500_megabytes():
        program = (
            f"import raglan; encoder = raglan.Encoder.load({MODERN_BERT!r}); encoder.encode('word ' * 9000);"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        peak = int(subprocess.check_output([sys.executable, "-Wignore", "-c", program])) * 1024
        print(f"it peaks at {peak / 1e6:.0f} MB")
        assert peak < 1.5e9
