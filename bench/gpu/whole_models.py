"""Times whole encoders on a GPU, from ids to vectors, against transformers.

Usage: whole_models.py DEVICE. The weights are random, so nothing is downloaded. transformers is given its
batch sorted by length, cut into groups, padded and already on the device. Its best number of groups counts.
"""

import copy
import sys
import tempfile
from typing import Any

import torch
import transformers
from method import LONG_CALLS, Array, Runner, best_seconds, lengths_in, until_done

import raglan

SHAPES = {
    "MiniLM": {"hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536},
    "BERT base": {},
}


def padded_runner(model: Any, sequences: list[Any], groups: int) -> Runner:
    order = torch.tensor([len(ids) for ids in sequences]).argsort(descending=True)
    batches = []
    for members in order.chunk(groups):
        ids = torch.nn.utils.rnn.pad_sequence([sequences[i] for i in members], batch_first=True)
        batches.append((ids.to(model.device), (ids > 0).to(model.device)))
    places = order.argsort().to(model.device)

    def run() -> Any:
        means = [
            (model(ids, mask).last_hidden_state * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
            for ids, mask in batches
        ]
        return torch.cat(means)[places].cpu()

    return run


def compare(name: str, encoder: raglan.Encoder, model: Any, lengths: Array) -> None:
    ids = torch.randint(1, model.config.vocab_size, (int(lengths.sum()),))
    batch, sequences = raglan.Tensor(ids, lengths=lengths), list(ids.split(lengths.tolist()))

    def own() -> Any:
        return raglan.Tensor(encoder.encode_ids(batch)).to("cpu").to_torch()

    counts = [count for count in (1, 2, 4, 8) if count <= len(lengths)]
    in_float32 = [padded_runner(model, sequences, count) for count in counts]
    half = copy.deepcopy(model).half()
    in_float16 = [padded_runner(half, sequences, count) for count in counts]
    torch.testing.assert_close(in_float32[-1](), own(), rtol=0, atol=1e-4)
    print(f"| {name} ", end="")
    for peers in (in_float32, in_float16):
        runners = [until_done(runner, model.device) for runner in (own, *peers)]
        ours, *theirs = best_seconds(runners, range(1, len(runners)), LONG_CALLS)
        print(f"| {1000 * ours:.2f} | {1000 * min(theirs):.2f} | {min(theirs) / ours:.2f}x ", end="")
    print("|", flush=True)


def main() -> None:
    device = sys.argv[1]
    sentences, paragraphs = lengths_in("sentences"), lengths_in("paragraphs")
    batches = {
        "1 sentence": sentences[:1],
        "256 sentences": sentences[:256],
        "32 paragraphs": paragraphs[:32],
    }
    transformers.logging.disable_progress_bar()
    print(f"Against transformers {transformers.__version__}. Raglan computes in float32 both times.")
    print("| Workload | Raglan, ms | float32, ms | Speed | Raglan, ms | float16, ms | Speed |")
    for name, shape in SHAPES.items():
        torch.manual_seed(0)
        model = transformers.BertModel(transformers.BertConfig(**shape), add_pooling_layer=False).eval()
        with tempfile.TemporaryDirectory() as folder:
            model.save_pretrained(folder)
            encoder = raglan.Encoder.load(folder, device=device)
        for label, lengths in batches.items():
            compare(f"{name}, {label}", encoder, model.to(device), lengths)


if __name__ == "__main__":
    with torch.inference_mode():
        main()
