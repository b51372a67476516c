"""Compares each model in examples/models/ with the same model in PyTorch, on seeded weights."""

import runpy
from pathlib import Path

import pytest

import raglan

torch = pytest.importorskip("torch")
nn = torch.nn

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.fixture
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def example(file, name, model, weights=None):
    path = Path(__file__).parents[2] / f"examples/models/{file}.py"
    return runpy.run_path(path)[name](weights or model.state_dict())


def module(**parts):
    parent = nn.Module()
    for name, part in parts.items():
        setattr(parent, name, nn.Parameter(part) if torch.is_tensor(part) else part)
    return parent


def best_tags(model, words):
    emissions = model.scores(model.gru(model.words(words))[0])
    scores, sources = model.start + emissions[0], []
    for emission in emissions[1:]:
        scores, source = (scores[:, None] + model.steps + emission).max(0)
        sources.append(source)
    tags = [(scores + model.end).argmax().item()]
    for source in reversed(sources):
        tags.insert(0, source[tags[0]].item())
    return [[tag] for tag in tags]


def test_the_tagger(tmp_path):
    model = module(
        words=nn.Embedding(50, 12),
        gru=nn.GRU(12, 20, bidirectional=True),
        scores=nn.Linear(40, 7),
        start=torch.randn(7) / 5,
        end=torch.randn(7) / 5,
        steps=torch.randn(7, 7) / 5,
    )
    sentences = [torch.randint(50, [length]) for length in [9, 1, 0, 40, 17]]
    tags = example("tagger", "Tagger", model)(raglan.Tensor.from_sequences(sentences))
    assert tags.tolist() == [best_tags(model, words) if len(words) else [] for words in sentences]
    assert len(set(tags.numpy().ravel())) > 2

    raglan.io.write_safetensors(tmp_path / "tagger.safetensors", model.state_dict())
    tagger = example("tagger", "Tagger", model, raglan.io.read(tmp_path / "tagger.safetensors"))
    assert tagger(raglan.Tensor.from_sequences(sentences)).tolist() == tags.tolist()


def test_graph_attention():
    model = module(project=nn.Linear(10, 24, bias=False), source=torch.randn(4, 6), target=torch.randn(4, 6))
    nodes, adjacency = torch.randn(30, 10), torch.rand(30, 30) < 0.2
    adjacency[3] = False
    neighbours = raglan.Tensor(adjacency.nonzero()[:, 1], lengths=adjacency.sum(1))
    out = example("graph_attention", "GraphAttention", model)(nodes, neighbours)

    features = model.project(nodes).view(30, 4, 6)
    scores = (features * model.target).sum(-1)[:, None] + (features * model.source).sum(-1)
    attention = (
        nn.functional.leaky_relu(scores, 0.2).masked_fill(~adjacency[..., None], -torch.inf).softmax(1)
    )
    torch.testing.assert_close(out.to_torch(), torch.einsum("ijh,jhu->ihu", attention.nan_to_num(), features))


def test_hierarchical_attention():
    def level(width):
        return module(
            gru=nn.GRU(width, 8, bidirectional=True),
            keys=nn.Linear(16, 16),
            query=nn.Linear(16, 1, bias=False),
        )

    def attend(level, x):
        states = level.gru(x)[0]
        return (states * level.query(level.keys(states).tanh()).softmax(0)).sum(0)

    model = module(
        words=nn.Embedding(50, 12), sentence=level(12), document=level(16), classes=nn.Linear(16, 5)
    )
    documents = [[torch.randint(50, [length]) for length in lengths] for lengths in [[3, 9, 1], [20], [4, 4]]]
    out = example("hierarchical_attention", "HierarchicalAttention", model)(
        raglan.Tensor.from_sequences(documents)
    )

    vectors = [
        attend(
            model.document, torch.stack([attend(model.sentence, model.words(words)) for words in document])
        )
        for document in documents
    ]
    torch.testing.assert_close(out.to_torch(), model.classes(torch.stack(vectors)))
