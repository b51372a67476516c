"""`embed` and `search` on tables, as people save them."""

import csv
import io
import json
import sys

import numpy as np
import pytest

import raglan
from raglan._text.cli import main

ROWS = [["007", 'the cat, "sat"\non; mat'], ["b", ""], ["c", "Café rain"], ["d", "dogs ran"]]
RECORDS = [{"id": name, "text": text} for name, text in ROWS]


def delimited(rows=(["id", "text"], *ROWS), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.fixture(scope="module")
def model(save_tiny_model):
    return save_tiny_model("Bert")[1]


@pytest.fixture
def run(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(name, content, command, *arguments):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setattr(
            sys, "argv", ["raglan", command, name, "--model", str(model), *map(str, arguments)]
        )
        return main(), *capsys.readouterr()

    return run


def parquet():
    arrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    file = io.BytesIO()
    writer.write_table(
        arrow.Table.from_pylist([each | {"text": each["text"] or None} for each in RECORDS]), file
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.csv", delimited(), []),
        ("a.CSV", delimited(delimiter=";", quoting=csv.QUOTE_ALL).encode("utf-8-sig"), []),
        ("a.csv", "sep=|\r\n" + delimited(delimiter="|"), []),
        ("a.csv", "Report,\n\n" + delimited([["id ", " text", ""], *ROWS, [], ["", ""], ["", ""]]), []),
        ("a.csv", delimited().encode("cp1252"), ["--encoding", "windows-1252"]),
        ("a.txt", delimited(delimiter="\t").encode("utf-16"), ["--format", "tsv"]),
        ("a.tsv", "id\ttext\n" + "".join(f"{name}\t{' '.join(text.split())}\n" for name, text in ROWS), []),
        ("a.jsonl", "\r\n\n".join(map(json.dumps, RECORDS)), []),
        ("a.json", json.dumps(RECORDS, indent=2), []),
        ("a.parquet", parquet, []),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_each_record_is_a_row(run, model, tmp_path, name, content, flags):
    content = content() if callable(content) else content
    assert run(name, content, "embed", "--column", "text", "--id", "id", "-o", "v.npy", *flags)[0] == 0
    assert (
        np.load(tmp_path / "v.npy") == raglan.Encoder.load(model).encode([text for _, text in ROWS])
    ).all()
    assert (tmp_path / "v.npy.ids.jsonl").read_text().split() == [json.dumps(name) for name, _ in ROWS]


@pytest.mark.parametrize(
    ("name", "content", "flags", "texts"),
    [
        ("a.csv", "Name,Type\ncat,x\ndog,name\n", "--column name", ["cat", "dog"]),
        ("a.csv", "Text,,\nid,stars,Text\n1,5,cat\n", "--column Text", ["cat"]),
        ("a.csv", ",text\n0,cat\n1,text\n", "--column text", ["cat", "text"]),
        ("a.csv", 'id,"Price\n(USD, net)",text,notes\n1,10,cat,\n', "--column text", ["cat"]),
        ("a.csv", ",,\nid,text,x\n1,cat,2\n", "--column Text", ["cat"]),
        ("a.csv", "1;cat, dog\n2;mat\n", "--no-header --column 2", ["cat, dog", "mat"]),
        ("a.csv", "1;cat, dog\n", "--no-header --column 2 --delimiter ;", ["cat, dog"]),
        ("a.csv", 'text\ncat\n\n"\n"\ndog\n\n', "", ["cat", "", "", "dog"]),
        ("a.tsv", 'id\ttext\n1\t"cat\n2\tdog\n3\tmat"\n', "--column text", ['"cat', "dog", 'mat"']),
        (
            "a.tsv",
            'Title\nid\ttext\n1\t"cat\n \n2\tdog\n3\tmat"\n4\n',
            "--column text",
            ['"cat', "dog", 'mat"', ""],
        ),
        ("a.tsv", 'id\ttext\tx\n1\t"cat\ndog"\t2\n', "--column text", ["cat\ndog"]),
        ("a.tsv", 'id\ttext\n1\t"a\nb"\n2\t"cat\n1.\tdog"\n', "--column text", ["a\nb", "cat\n1.\tdog"]),
        ("a.tsv", 'id\ttext\n\t"cat\n\tdog\n\tmat"\n', "--column text", ['"cat', "dog", 'mat"']),
        ("a.tsv", 'id\tq\ta\n1\tcat\t"sat\n2\tdog"\t\n3\tmat\ton\n', "--column q", ["cat", 'dog"', "mat"]),
        ("a.csv", "Text\nid;text\n1;cat\n2;dog\nThe end\n", "--column text", ["cat", "dog", ""]),
        ("a.csv", "Sorted by,text,\nid,sku,text\n1,A,cat\n2,B,dog\n", "--column text", ["cat", "dog"]),
        (
            "a.csv",
            "Has: id, text, x\nid;text;x;y\n1;cat, dog;9,5;3\n2;mat;4,0;1\n",
            "--column text",
            ["cat, dog", "mat"],
        ),
        ("a.csv", "text\ncat\nid | Text | x\ndog\n", "--column text", ["cat", "id | Text | x", "dog"]),
        ("a.csv", "id,text\n1,a|text|b\n2,c|d\n", "--column text", ["a|text|b", "c|d"]),
        ("a.csv", "id,text,,\n1,cat,,\n2,text,note,\n3,dog,,\n", "--column text", ["cat", "text", "dog"]),
    ],
)
def test_the_header_and_the_delimiter_are_found(run, model, tmp_path, name, content, flags, texts):
    (tmp_path / "v.npy.ids.jsonl").write_text("1")
    assert run(name, content, "embed", "-o", "v.npy", *flags.split())[0] == 0
    np.testing.assert_array_equal(np.load(tmp_path / "v.npy"), raglan.Encoder.load(model).encode(texts))
    assert not (tmp_path / "v.npy.ids.jsonl").exists()


def test_a_tsv_whose_text_starts_with_a_quote_is_read_without_quoting(run):
    printed = run(
        "a.tsv", '1\t"the cat" sat\n2\t"rain\n', "search", "cat", "--no-header", "--column", "2", "--json"
    )[1]
    assert sorted(json.loads(line)["text"] for line in printed.splitlines()) == ['"rain', '"the cat" sat']


@pytest.mark.parametrize(
    ("name", "content", "flags", "cause"),
    [
        ("a.csv", delimited(), [], "has the columns 'id', 'text'; choose the text with --column"),
        ("a.csv", delimited(), ["--column", "body"], "no columns named 'body'; it has 'id', 'text'"),
        ("a.csv", "id,kind\n1,text\n", ["--column", "text"], "no columns named 'text'"),
        ("a.csv", "1;cat, dog\n", ["--no-header", "--column", "2"], "could be ',' or ';'"),
        ("a.csv", "cat, dog\nmat\n", ["--no-header", "--column", "1"], "line 2 cannot be read"),
        ("a.csv", "text,\ncat, dog\n", [], "line 2 cannot be read"),
        ("a.csv", "id,text,\n1,cat, dog,\n", ["--column", "text"], "line 2 cannot be read: it has 4 cells"),
        ("a.csv", "text\ncat, text, dog\nmat, rain\n", ["--column", "text"], "line 2 cannot be read"),
        ("a.csv", '"text\n', [], "line 1 cannot be read"),
        ("a.csv.gz", "", [], "is compressed"),
        ("a.json", '{\n"data": []}', [], "is one JSON object"),
        ("a.csv", "a,a\n1,2\n", ["--column", "a"], "2 columns named 'a'"),
        ("a.csv", "text\nfine\nthe cat, the dog\n", [], "line 3 cannot be read: it has 2 cells"),
        ("a.csv", 'text\n"never closed\nmore\n', [], "line 2 cannot be read"),
        ("a.csv", delimited().encode("cp1252"), ["--column", "text"], "--encoding windows-1252"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', [], "line 2 is not JSON"),
        ("a.jsonl", '{"text": ["a"]}\n', [], "the 'text' of record 1 is of type list"),
        ("a.txt", "id,text\n", ["--column", "text"], "give --format"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(run, tmp_path, name, content, flags, cause):
    status, _, message = run(name, content, "embed", "-o", "v.npy", *flags)
    assert (status, cause in message, (tmp_path / "v.npy").exists()) == (1, True, False), message


def test_search_prints_ids_and_reranks(run, save_tiny_model):
    reranker = save_tiny_model("Bert", "ForSequenceClassification", num_labels=1)[1]
    table = ["a.csv", delimited(), "search", "dogs ran", "--id", "id"]
    assert run(*table, "--top", 1)[1] == "1.0000\td\tdogs ran\n"

    printed = run(*table, "--rerank", reranker, "--json", "--top", 2)[1]
    records = [each for each in RECORDS if each["text"]]
    ranks = raglan.Encoder.load(reranker).rank("dogs ran", [each["text"] for each in records], 2)
    expected = [records[rank["corpus_id"]] | {"score": round(rank["score"], 6)} for rank in ranks]
    assert list(map(json.loads, printed.splitlines())) == expected

    assert "is a reranker" in run(*table, "--model", reranker)[2]
    assert "is not a reranker" in run(*table, "--rerank", save_tiny_model("Bert")[1])[2]
