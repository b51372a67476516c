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
def test_a_bad_file_is_named(read, tmp_path):
    np.savez(tmp_path / "objects.npz", a=np.array([{}]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "objects.npz").read_bytes()[:60])
    for name, code in {"objects.npz": "invalid_file", "cut.npz": "invalid_file", "none": "io_error"}.items():
        with pytest.raises(raglan.Error, match=name) as caught:
            read(tmp_path / name)
        assert caught.value.code == code
