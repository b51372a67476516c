import pytest

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat dog sat ran on mat rain fell cafe query : ##s"
# These would not read vocab.txt by themselves.
OWN_TOKENIZERS = ["Camembert", "Llama", "Mistral", "ModernBert", "Qwen2", "Qwen3"]


@pytest.fixture(scope="session")
def save_tiny_model(tmp_path_factory):
    """Returns a function that saves a small seeded transformers model, and returns it with its folder."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")

    def save(family, head="Model", *, dtype=None, shard_size="1GB", **settings):
        sizes = {
            "hidden_size": 32,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "max_position_embeddings": 40,
        }
        sizes["hidden_dim" if family == "DistilBert" else "intermediate_size"] = 48
        config = getattr(transformers, f"{family}Config")(vocab_size=len(WORDS.split()), **sizes | settings)
        torch.manual_seed(0)
        model = getattr(transformers, family + head)(config).eval().requires_grad_(False)
        for weight in model.parameters():
            weight += torch.randn_like(weight) / 5
        folder = tmp_path_factory.mktemp("model")
        model.to(dtype).save_pretrained(folder, max_shard_size=shard_size)
        (folder / "vocab.txt").write_text("\n".join(WORDS.split()))
        if family in OWN_TOKENIZERS:
            transformers.BertTokenizer(
                vocab={word: i for i, word in enumerate(WORDS.split())}
            ).save_pretrained(folder)
        return model.float(), folder

    return save
