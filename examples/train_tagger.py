"""Trains a BiLSTM-CRF to restore capitals and punctuation, on Raglan and in padded PyTorch side by side.

    pip install torch safetensors tqdm
    python train_tagger.py tagger.safetensors
    echo "if the value is none python raises an exception" | tag_text tagger.safetensors

The text is the Python language reference, which comes with Python. It is its own label.
"""

import argparse
import copy
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from pydoc_data.topics import topics
from typing import Any

import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn.utils import rnn
from tqdm import trange

import raglan.torch
from raglan.torch import Ragged

# A tag is twice the number of the mark that follows a word, plus 1 if the word starts with a capital.
MARKS = ["", ",", ".", ":", ";", "?"]
TAGS = 2 * len(MARKS)
Batch = Sequence[torch.Tensor]


def paragraphs() -> list[list[tuple[str, int]]]:
    """Returns the words of each paragraph of prose, in lower case, with their tags."""
    found = {
        " ".join(part.split())
        for text in topics.values()
        for part in text.split("\n\n")
        if part[:1].isupper()
    }
    words = (re.findall(r"([A-Za-z][A-Za-z0-9_]*)[\"')*]*([,.:;?](?!\w))?", text) for text in sorted(found))
    tagged = [
        [(word.lower(), 2 * MARKS.index(mark) + word[0].isupper()) for word, mark in each] for each in words
    ]
    return random.Random(0).sample(tagged, len(tagged))


class Tagger(nn.Module):  # type: ignore[misc]
    def __init__(self, words: int, width: int = 64) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width)
        self.lstm = nn.LSTM(width, width, bidirectional=True, batch_first=True)
        self.head = nn.Linear(2 * width, TAGS)
        self.crf = raglan.torch.CRF(TAGS)

    def scores(self, batch: Batch) -> Ragged:
        """This needs a converted model, whose LSTM takes a ragged batch."""
        ids = Ragged.from_sequences(batch)
        states, _ = self.lstm(ids.with_values(self.words(ids.values)))
        return ids.with_values(self.head(states.values))


def ragged_loss(model: Tagger, ids: Batch, tags: Batch) -> Any:
    return model.crf(model.scores(ids), torch.cat(list(tags)))


def padded_loss(model: Tagger, ids: Batch, tags: Batch) -> Any:
    """The same loss with PyTorch alone."""
    lengths = torch.tensor([len(each) for each in ids])
    padded_ids, labels = (rnn.pad_sequence(list(each), batch_first=True) for each in (ids, tags))
    packed = rnn.pack_padded_sequence(
        model.words(padded_ids), lengths, batch_first=True, enforce_sorted=False
    )
    scores = model.head(rnn.pad_packed_sequence(model.lstm(packed)[0], batch_first=True)[0])
    is_word = torch.arange(scores.shape[1]) < lengths[:, None]
    start, end, steps = model.crf.transition[0], model.crf.transition[1], model.crf.transition[2:]

    labelled = start[labels[:, 0]] + end[labels[torch.arange(len(ids)), lengths - 1]]
    labelled = labelled + (scores.gather(2, labels[..., None])[..., 0] * is_word).sum(1)
    labelled = labelled + (steps[labels[:, :-1], labels[:, 1:]] * is_word[:, 1:]).sum(1)
    first, *rest = scores.unbind(1)
    paths = start + first
    for t, row in enumerate(rest, 1):
        paths = torch.where(is_word[:, t, None], (paths[..., None] + steps).logsumexp(1) + row, paths)
    return ((paths + end).logsumexp(1) - labelled).mean()


def restored(words: Sequence[str], tags: Sequence[int]) -> str:
    return " ".join(
        (word.capitalize() if tag % 2 else word) + MARKS[tag // 2]
        for word, tag in zip(words, tags, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", help="where to save the model")
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()

    texts = [text for text in paragraphs() if text]
    held_out, training = texts[:100], texts[100:]
    counts = Counter(word for text in training for word, _ in text)
    vocabulary = ["<unknown>"] + [word for word, count in counts.most_common() if count > 1]
    id_of = {word: number for number, word in enumerate(vocabulary)}

    def tensors_of(batch: list[list[tuple[str, int]]]) -> tuple[Batch, Batch]:
        ids = [torch.tensor([id_of.get(word, 0) for word, _ in text]) for text in batch]
        return ids, [torch.tensor([tag for _, tag in text]) for text in batch]

    torch.manual_seed(0)
    padded = Tagger(len(vocabulary))
    ragged = raglan.torch.convert(copy.deepcopy(padded))
    sides = {"Raglan": (ragged, ragged_loss), "PyTorch": (padded, padded_loss)}
    optimizers = {name: torch.optim.Adam(model.parameters(), lr=0.005) for name, (model, _) in sides.items()}
    curves: dict[str, list[float]] = {name: [] for name in sides}
    seconds = dict.fromkeys(sides, 0.0)
    draw = random.Random(1)
    for _ in (progress := trange(arguments.steps, desc="Training")):
        batch = tensors_of(draw.sample(training, 32))
        for name, (model, loss_of) in sides.items():
            start = time.perf_counter()
            optimizers[name].zero_grad()
            loss = loss_of(model, *batch)
            loss.backward()
            optimizers[name].step()
            seconds[name] += time.perf_counter() - start
            curves[name].append(loss.item())
        progress.set_postfix({name: f"{curve[-1]:.4f}" for name, curve in curves.items()})

    for name, curve in curves.items():
        step_ms = 1000 * seconds[name] / len(curve)
        print(f"{name}: the loss went from {curve[0]:.4f} to {curve[-1]:.4f}, at {step_ms:.1f} ms a step")
    gap = max(abs(ours / theirs - 1) for ours, theirs in zip(*curves.values(), strict=True))
    print(f"Largest relative difference between the two curves: {gap:.1e}")

    ids, tags = tensors_of(held_out)
    with torch.no_grad():
        found = ragged.crf.decode(ragged.scores(ids))
    right = (found.values == torch.cat(list(tags))).float().mean()
    commonest = torch.cat(list(tags)).bincount().max() / len(found.values)
    print(f"Right tags in held-out text: {right:.1%}, against {commonest:.1%} for always the commonest tag")
    for text, best in list(zip(held_out, found.unbind(), strict=True))[:3]:
        print(">", restored([word for word, _ in text], best.tolist()))
    save_file(ragged.state_dict(), arguments.file, {"vocabulary": " ".join(vocabulary)})


if __name__ == "__main__":
    main()
