import pytest

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat dog sat ran on mat rain fell cafe query : ##s"


@pytest.fixture(scope="session")
def save_tiny_model(tmp_path_factory):
    """Returns a function that saves a small seeded transformers model, and returns it with its folder."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")

    def save(family, head="Model", **settings):
        sizes = {
            "hidden_size": 32,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "max_position_embeddings": 40,
        }
        sizes["hidden_dim" if family == "DistilBert" else "intermediate_size"] = 48
        config = getattr(transformers, f"{family}Config")(vocab_size=len(WORDS.split()), **sizes, **settings)
        torch.manual_seed(0)
        model = getattr(transformers, family + head)(config).eval().requires_grad_(False)
        for weight in model.parameters():
            weight += torch.randn_like(weight) / 5
        folder = tmp_path_factory.mktemp("model")
        model.save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(WORDS.split()))
        return model, folder

    return save
