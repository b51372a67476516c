"""Reading and writing files of tensors with `raglan.io`."""

import shutil
import zipfile

import numpy as np
import pytest

import raglan


def test_safetensors_keep_lods_and_metadata(tmp_path):
    tensors = {"x": raglan.Tensor([1, 2, 3], lengths=[2, 0, 1]), 'a "b"': np.eye(2, 3, dtype="f4").T}
    raglan.io.write_safetensors(tmp_path / "a", tensors, metadata={"by": "m\n"})
    read = raglan.io.read(tmp_path / "a")
    assert {name: x.tolist() for name, x in read.items()} == {name: x.tolist() for name, x in tensors.items()}
    safetensors = pytest.importorskip("safetensors")
    assert safetensors.safe_open(tmp_path / "a", "numpy").metadata()["by"] == "m\n"


def test_numpys_files_are_read(tmp_path):
    np.save(tmp_path / "one.npy", np.int32([4]))
    np.savez_compressed(tmp_path / "two.npz", a=np.int32([5]))
    assert raglan.io.read(tmp_path / "one.npy")["0"].tolist() == [4]
    assert raglan.io.read(tmp_path / "two.npz")["a"].tolist() == [5]


@pytest.mark.parametrize("read", [raglan.io.read, raglan.LSTM])
def test_the_error_for_a_bad_file_names_it(read, tmp_path):
    np.savez(tmp_path / "objects.npz", weight_ih=np.array([{}]), weight_hh=np.array([{}]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "objects.npz").read_bytes()[:60])
    for name, code in {"objects.npz": "unsupported", "cut.npz": "invalid_file", "none": "io_error"}.items():
        with pytest.raises(raglan.Error, match=name) as caught:
            read(tmp_path / name)
        assert caught.value.code == code


def test_rewriting_a_file_changes_only_tensors_that_were_read_with_mmap(tmp_path):
    for name, value in {"ones": 1, "twos": 2}.items():
        raglan.io.write_safetensors(tmp_path / name, {"x": np.full(1 << 19, value, np.float32)})
    owned, mapped = (raglan.io.read(tmp_path / "ones", mmap=mmap)["x"] for mmap in [False, True])
    shutil.copyfile(tmp_path / "twos", tmp_path / "ones")
    assert (owned.numpy() == 1).all() and (mapped.numpy() == 2).all()


def test_tensors_without_names_come_in_order(tmp_path):
    with (tmp_path / "many.npy").open("wb") as file:
        for index in range(11):
            np.save(file, np.int32(index))
    read = raglan.io.read(tmp_path / "many.npy")
    assert [(name, x.item()) for name, x in read.items()] == [(str(index), index) for index in range(11)]
    raglan.io.write_safetensors(tmp_path / "many.safetensors", read)
    assert list(raglan.io.read(tmp_path / "many.safetensors")) == list(read)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_the_members_of_an_npz_file_are_checked_as_in_cpp(tmp_path, save):
    large = np.asfortranarray(np.random.default_rng(0).random((600, 500)).astype(">f8"))
    save(tmp_path / "a.npz", large=large)
    with zipfile.ZipFile(tmp_path / "a.npz", "a") as archive:
        for name in [".DS_Store", "__MACOSX/._large.npy", "folder/"]:
            archive.writestr(name, "")
    read = raglan.io.read(tmp_path / "a.npz")
    assert list(read) == ["large"] and (read["large"].numpy() == large).all()

    damaged = bytearray((tmp_path / "a.npz").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged.npz").write_bytes(damaged)
    with pytest.raises(raglan.Error, match='"large": it is corrupt'):
        raglan.io.read(tmp_path / "damaged.npz")
    with zipfile.ZipFile(tmp_path / "a.npz", "a") as archive:
        archive.writestr("notes.txt", "some notes")
    with pytest.raises(raglan.Error, match=r'"notes\.txt": it is not a NumPy array'):
        raglan.io.read(tmp_path / "a.npz")


def test_a_layer_needs_only_its_own_tensors_to_be_readable(tmp_path):
    weights = {name: np.ones((2, 2), np.float32) for name in ["weight_ih", "weight_hh"]}
    np.savez(tmp_path / "labelled.npz", labels=["a", "b"], **weights)
    assert raglan.RNN(tmp_path / "labelled.npz").hidden_size == 2
    np.savez(tmp_path / "odd.npz", bias_ih=np.ones(2, "c8"), bias_hh=np.ones(2, "c8"), **weights)
    with pytest.raises(raglan.Error, match=r'"bias_ih": the dtype "<c8" is not supported'):
        raglan.RNN(tmp_path / "odd.npz")
