"""The raglan program against files that NumPy and safetensors write and read. RAGLAN names the program."""

import io
import json
import os
import pickle
import resource
import struct
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

DTYPES = ["float32", "float64", "float16", "int8", "uint8", "int32", "int64", "bool"]
SHAPES = [(), (0,), (2, 0, 3), (5,), (2, 3, 4)]


def sample(dtype, shape):
    values = np.random.default_rng(1).integers(0, 2 if dtype == "bool" else 100, shape)
    return np.asarray(values / 7 if dtype.startswith("float") else values, dtype)


def as_array(tensor):
    return np.array(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="raglan: é ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def raglan(self, *words, exit_code=0, **options):
        command = [os.environ["RAGLAN"], *map(str, words)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, check=False, **options)
        self.assertEqual(result.returncode, exit_code, result.stderr)
        return (result.stderr if exit_code else result.stdout).decode()

    def shown(self, name):
        return json.loads(self.raglan("show", name, "--json"))

    def outputs(self, *words):
        return json.loads(self.raglan("run", *words, "--json"))["outputs"]

    def assert_same(self, actual, expected):
        np.testing.assert_array_equal(actual, expected, strict=True)


class Files(ProgramTest):
    def test_what_raglan_writes_opens_in_numpy_and_safetensors(self):
        for dtype in DTYPES:
            for shape in SHAPES:
                x = sample(dtype, shape)
                np.save(self.folder / "x.npy", x)
                for out in ["out.npy", "out.safetensors"]:
                    self.raglan(
                        "run", "transpose", "x.npy", "--perm", list(range(x.ndim))[::-1], "--out", out
                    )
                self.assert_same(np.load(self.folder / "out.npy"), x.T)
                self.assert_same(safetensors.numpy.load_file(self.folder / "out.safetensors")["out"], x.T)

    def test_a_lod_is_metadata_that_survives_the_safetensors_package(self):
        np.save(self.folder / "x.npy", sample("float32", (3, 2)))
        self.raglan("run", "abs", "x.npy", "--x-lengths", "2", "--x-lengths", "0,3", "-o", "a.safetensors")
        with safetensors.safe_open(self.folder / "a.safetensors", "np") as file:
            self.assertEqual(file.metadata(), {"raglan.version": "1", "raglan.lod.out": "[[0,2],[0,0,3]]"})
            safetensors.numpy.save_file({"out": file.get_tensor("out")}, self.folder / "b", file.metadata())
        self.assertEqual(self.shown("b")["tensors"]["out"]["lod"], [[0, 2], [0, 0, 3]])

    def test_reads_every_order_byte_order_and_version(self):
        for dtype in DTYPES:
            arrays = {f"é/{shape}": sample(dtype, shape) for shape in SHAPES}
            x = arrays["é/(2, 3, 4)"]
            swapped = np.asfortranarray(x.astype(x.dtype.newbyteorder(">")))
            for version in [(1, 0), (2, 0), (3, 0)]:
                with open(self.folder / "x", "wb") as file:
                    np.lib.format.write_array(file, swapped, version)
                self.assert_same(as_array(self.shown("x")["tensor"]), x)
            np.savez(self.folder / "stored.npz", **arrays)
            np.savez_compressed(self.folder / "deflated.npz", **arrays)
            safetensors.numpy.save_file(arrays, self.folder / "x.safetensors")
            for name in ["stored.npz", "deflated.npz", "x.safetensors"]:
                tensors = self.shown(name)["tensors"]
                self.assertEqual(tensors.keys(), arrays.keys())
                for key, array in arrays.items():
                    self.assert_same(as_array(tensors[key]), array)

    def test_reads_large_and_very_compressible_arrays_and_pipes(self):
        x = np.arange(300_000, dtype="int64") // 100_000
        np.savez_compressed(self.folder / "x.npz", x)
        self.raglan("run", "abs", "/dev/stdin", "-o", "out.npy", input=(self.folder / "x.npz").read_bytes())
        self.assert_same(np.load(self.folder / "out.npy"), x)

    def test_refuses_pickles(self):
        np.savez(self.folder / "objects.npz", ragged=np.array([[1], [2, 3]], dtype=object))
        (self.folder / "model.pdparams").write_bytes(pickle.dumps({}))
        with zipfile.ZipFile(self.folder / "model.pt", "w") as archive:
            archive.writestr("model/data.pkl", pickle.dumps({}))
        for name in ["objects.npz", "model.pdparams", "model.pt"]:
            self.assertRegex(self.raglan("show", name, exit_code=1), f"{name}: .*pickle")

    def test_refuses_a_damaged_archive(self):
        np.savez(self.folder / "x.npz", np.full(9, 0x55, "uint8"))
        whole = (self.folder / "x.npz").read_bytes()
        for damaged, cause in [(whole.replace(b"U" * 9, b"V" * 9), "CRC"), (whole[:-30], "cut short")]:
            (self.folder / "x.npz").write_bytes(damaged)
            self.assertIn(cause, self.raglan("show", "x.npz", exit_code=1))

    def test_refuses_an_archive_that_claims_a_gigabyte_without_allocating_it(self):
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, {"descr": "|u1", "fortran_order": False, "shape": (2**30,)}
        )
        member = header.getvalue() + np.random.default_rng(1).bytes(2**21)
        with zipfile.ZipFile(self.folder / "x.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("x.npy", member)
        true_size, claim = struct.pack("<I", len(member)), struct.pack("<I", header.tell() + 2**30)
        (self.folder / "x.npz").write_bytes((self.folder / "x.npz").read_bytes().replace(true_size, claim))

        def cap_memory():
            if "RAGLAN_SANITIZED" not in os.environ:
                resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))

        self.assertRegex(
            self.raglan("show", "x.npz", exit_code=1, preexec_fn=cap_memory), "cut short|corrupt"
        )

    def test_show_keeps_names_from_the_terminal(self):
        safetensors.numpy.save_file({"\x1b[2Jé": np.arange(9, dtype="int32")}, self.folder / "x")
        expected = "safetensors, 1 tensor\n\\x1b[2Jé  int32 [9]  [0, 1, 2, 3, ...]\n"
        self.assertEqual(self.raglan("show", "x"), expected)


class Run(ProgramTest):
    def setUp(self):
        super().setUp()
        self.x = np.arange(14, dtype="float32")
        np.save(self.folder / "x.npy", self.x)

    def test_lengths_and_offsets_come_inline_or_from_files(self):
        np.save(self.folder / "lengths.npy", np.array([2, 0, 12], "int32"))
        np.savez(self.folder / "all.npz", values=self.x, offsets=[0, 2, 2, 14], labels=["a", "b", "c"])
        np.savetxt(self.folder / "floats.txt", [2, 0, 12], header="lengths")
        (self.folder / "powershell.txt").write_bytes("2\r\n0\r\n12\r\n".encode("utf-16"))
        (self.folder / "noted.txt").write_bytes("# Länge\n2\n0\n12\n".encode("cp1252"))
        (self.folder / "windows.csv").write_bytes(b"\xef\xbb\xbf2\r\n0\r\n12\r\n")
        lengths = ["2,0,12", "[2, 0, 12]", "[[3], [2, 0, 12]]", "lengths.npy", "floats.txt", "windows.csv"]
        lengths += ["powershell.txt", "noted.txt"]
        for flags in [*(["--x-lengths", text] for text in lengths), ["--x-offsets", "all.npz:offsets"]]:
            x = self.folder / "all.npz:values"
            out = self.outputs("sequence_pool", "--x", x, *flags, "--pool-type=sum", "--pad_value", "-inf")[
                "out"
            ]
            self.assertEqual(out["data"], [1, "-inf", 90])

    def test_lengths_come_through_a_pipe(self):
        lengths = io.BytesIO()
        np.save(lengths, np.array([2, 12]))
        flags = ["--x-lengths", "/dev/stdin", "-o", "out.safetensors"]
        self.raglan("run", "relu", "x.npy", *flags, input=lengths.getvalue())
        self.assertIn("lod [[0, 2, 14]]", self.raglan("show", "out.safetensors"))

    def test_a_tensor_list_goes_through_a_file_in_order(self):
        table = ["--rank_table-lengths", "2,12"]
        self.raglan(
            "run", "lod_tensor_to_array", "x.npy", "--x-lengths", "2,12", *table, "-o", "t.safetensors"
        )
        out = self.outputs("array_to_lod_tensor", "t.safetensors", *table)["out"]
        self.assertEqual((out["data"], out["lod"]), (self.x.tolist(), [[0, 2, 14]]))

    def test_outputs_go_to_their_own_files(self):
        pool = ["run", "sequence_pool", "x.npy", "--x-lengths", "2,12", "--pool_type", "max"]
        self.assertEqual(self.raglan(*pool), "out: float32 [2]\n[1, 13]\nmax_index: int32 [2]\n[1, 13]\n")
        self.assertEqual(self.raglan(*pool, "--out", "out.npy", "--max_index", "index.npy"), "")
        self.assert_same(np.load(self.folder / "index.npy"), np.array([1, 13], "int32"))
        self.raglan(*pool, "--out", "both.safetensors", "--max_index", self.folder / "both.safetensors")
        self.assertEqual(self.shown("both.safetensors")["tensors"].keys(), {"out", "max_index"})
        self.raglan(*pool, "--out", "a.npy", "--max_index", "missing/b.npy", exit_code=1)
        self.assertFalse((self.folder / "a.npy").exists())

    def test_a_lod_is_dropped_only_on_request(self):
        relu = ["run", "relu", "x.npy", "--x-lengths", "14", "-o", "x.npy"]
        self.assertIn("--drop-lod", self.raglan(*relu, exit_code=1))
        self.raglan(*relu, "--drop-lod")
        self.assert_same(np.load(self.folder / "x.npy"), self.x)

    def test_initialize_takes_a_spec_and_a_whole_64_bit_seed(self):
        flags = ["--initializer", '["uniform", {"scale": 1}]', "--shape", "4"]
        draws = [
            self.outputs("initialize", *flags, "--seed", seed)["out"] for seed in [-1, 2**64 - 1, 2**64 - 2]
        ]
        self.assertEqual(draws[0], draws[1])
        self.assertNotEqual(draws[1], draws[2])

    def test_mistakes_get_the_nearest_name_or_their_cause(self):
        np.savez(self.folder / "two.npz", weight=self.x, bias=self.x)
        (self.folder / "table.csv").write_text("0,6\n1,7\n")
        for name, text in {"row.csv": "7,,7", "column.csv": '7\n""\n7', "error.csv": "7\n#N/A\n7"}.items():
            (self.folder / name).write_text(text)
        for words, exit_code, advice in [
            ("run sequence_pol", 2, "did you mean sequence_pool?"),
            ("run clip x.npy --mni 0 --max 1", 2, "did you mean --min?"),
            ("run relu x.npy --x-lenghts=14", 2, "did you mean --x-lengths?"),
            ("shwo x.npy", 2, "did you mean show?"),  # codespell:ignore
            ("help xavir", 2, "did you mean xavier?"),
            ("run relu", 2, "--x is required"),
            ("run clip x.npy --min 0", 2, "--max is required"),
            ("run relu x.npy x.npy", 2, "did not expect"),
            ("run clip x.npy --min 0 --max lots", 1, '--max: "lots" is not a number'),
            ("run relu two.npz", 1, "pick one, as in two.npz:weight"),
            ("run relu two.npz:wieght", 1, "did you mean weight?"),  # codespell:ignore
            ("run relu x.npy --x-lengths 3", 1, "its LoD covers 3 rows, but x.npy has shape [14]"),
            ("run relu x.npy --x-lengths [[7],[7]]", 1, "--x-lengths: LoD: level 0"),
            ("run relu x.npy --x-lengths table.csv", 1, "one row or one column"),
            ("run relu x.npy --x-lengths row.csv", 1, "has an empty cell"),
            ("run relu x.npy --x-lengths column.csv", 1, "has an empty cell"),
            ("run relu x.npy --x-lengths error.csv", 1, "is not a number"),
            ("run max_sequence_len two.npz", 1, "--rank_table-lengths"),
            ("run relu x.npy -o out.txt", 1, "ends in .npy or .safetensors"),
        ]:
            self.assertIn(advice, self.raglan(*words.split(), exit_code=exit_code))


if __name__ == "__main__":
    unittest.main()
