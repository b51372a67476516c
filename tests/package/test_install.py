"""Installs the build that RAGLAN_BUILD names, moves the result, and uses it from outside the checkout."""

import json
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def prefix(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", os.environ["RAGLAN_BUILD"], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def shared_library(prefix):
    return next(prefix.rglob("libraglan.so"))


def test_no_file_names_the_checkout_or_the_first_place(prefix):
    for path in prefix.rglob("*"):
        if path.is_file():
            contents = path.read_bytes()
            assert bytes(ROOT) + b"/" not in contents and bytes(prefix.parent) not in contents, path


def test_an_operator_that_has_gone_leaves_no_header_to_install(run, tmp_path):
    run(os.environ["RAGLAN_EMITTER"], tmp_path)
    current = set(tmp_path.rglob("*.h"))
    for folder in ["ops", "c"]:
        assert tmp_path / "include/raglan" / folder / "clip.h" in current
        (tmp_path / "include/raglan" / folder / "gone.h").touch()
    run(os.environ["RAGLAN_EMITTER"], tmp_path)
    assert set(tmp_path.rglob("*.h")) == current


def test_a_cmake_project_links_only_what_it_calls(run, prefix, build_consumer, tiny_model):
    build = build_consumer(f"-DCMAKE_PREFIX_PATH={prefix}")
    run(build / "with_io")
    for library in ["text", "text_shared"]:
        assert_embeds_text(run, build / f"c_{library}", tiny_model)
    assert b".entry" not in (build / "cpp_raglan").read_bytes()
    assert b".entry" in (build / "on_gpu").read_bytes()
    for program in ["c_raglan", "cpp_raglan", "on_gpu"]:
        symbols = run("nm", build / program)
        assert "sequence_pool" in symbols
        assert not re.search("raglan(kernel)?_(clip|elementwise|initialize_into|softmax)", symbols)


@pytest.mark.parametrize("static", [False, True])
def test_a_c_program_builds_with_pkg_config(run, shared_library, tmp_path, static):
    folder = shared_library.parent
    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        *["--static"] * static,
        "raglan",
        PKG_CONFIG_PATH=str(folder / "pkgconfig"),
    )
    strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, *["-static"] * static, ROOT / "examples/first.c", *shlex.split(flags), cwd=tmp_path)
    assert run(tmp_path / "a.out", LD_LIBRARY_PATH="" if static else str(folder)) == "3 -1 5\n"


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    """The linear maps are all zero, so a token's state is its normalized embedding."""
    folder = tmp_path_factory.mktemp("model")
    sizes = {
        "vocab_size": 4,
        "hidden_size": 2,
        "intermediate_size": 2,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **sizes}))
    (folder / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nnaive\n")
    weights = {"embeddings.word_embeddings.weight": [[1, -1], [1, -1], [1, -1], [-1, 1]]}
    weights["embeddings.position_embeddings.weight"] = np.zeros((512, 2))
    weights["embeddings.token_type_embeddings.weight"] = np.zeros((2, 2))
    layers = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    layers += ["intermediate.dense", "output.dense", "attention.output.LayerNorm", "output.LayerNorm"]
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.0.{layer}" for layer in layers)]:
        weights[f"{name}.weight"] = np.ones(2) if name.endswith("Norm") else np.zeros((2, 2))
        weights[f"{name}.bias"] = np.zeros(2)
    save_file(
        {name: np.array(each, np.float32) for name, each in weights.items()}, folder / "model.safetensors"
    )
    return folder


def assert_embeds_text(run, program, model, **variables):
    # Three of the five tokens point one way and two the other, but only if the accents and the case are
    # handled.
    printed = run(program, model, "Naïve naïve NAIVE", **variables)
    assert [float(each) for each in printed.split()] == pytest.approx([-0.2, 0.2])


@pytest.mark.parametrize("static", [False, True])
def test_a_c_program_embeds_text_with_pkg_config(run, shared_library, tiny_model, tmp_path, static):
    folder = shared_library.parent
    query = ["--cflags", "--libs", *["--static"] * static, "raglan-text"]
    flags = shlex.split(run("pkg-config", *query, PKG_CONFIG_PATH=str(folder / "pkgconfig")))
    strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, *["-static"] * static, ROOT / "examples/embed_text.c", *flags, cwd=tmp_path)
    assert_embeds_text(run, tmp_path / "a.out", tiny_model, LD_LIBRARY_PATH="" if static else str(folder))


def test_the_shared_library_needs_only_the_systems(run, shared_library):
    needed = re.findall(r"NEEDED +(\S+?)\.so", run("objdump", "-p", shared_library))
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libdl",
        "libm",
        "libstdc++",
        "libgcc_s",
        "libpthread",
    }


def test_it_exports_the_public_interface_and_nothing_else(run, prefix, shared_library):
    def symbols(library, which):
        return [line[19:] for line in run("nm", "-DC", which, library).splitlines()]

    headers = "".join(path.read_text() for path in prefix.rglob("*.h"))
    text_library = shared_library.with_name("libraglan_text.so")
    exported = symbols(shared_library, "--defined-only") + symbols(text_library, "--defined-only")
    in_c = {name for name in exported if "::" not in name}
    assert in_c == set(re.findall(r"RAGLAN_API [^(;{]*\b(raglan_\w+)\(", headers))
    listed = re.findall(r"^([a-z_]+)  ", run(prefix / "bin/raglan", "ops"), re.MULTILINE)
    assert "sequence_pool" in listed
    for name in listed:
        assert {f"raglan_{name}", f"raglan_init_{name}"} & in_c, name

    words = set(re.findall(r"\w+", headers))
    # libraglan.so also exports the internal functions and the one class that libraglan_text.so needs.
    for symbol in set(exported) - in_c - set(symbols(text_library, "--undefined-only")):
        if "raglan::BlockCache" in symbol:
            continue
        name = re.match(r"(?:[a-z ]+ for )?(raglan::[\w:]+)", symbol)
        assert name and set(name[1].strip(":").split("::")) <= words, symbol
        assert not re.search("Internals|LodLevel|Ranking|Kind::", name[1]), symbol
