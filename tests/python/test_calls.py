"""How operators take arguments and report errors, and what their signatures and type stubs say."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import raglan
from raglan import Tensor


def test_a_refusal_has_the_librarys_message_and_code():
    with pytest.raises(ValueError, match=r"^elementwise_add: .*\[3\]") as refusal:
        raglan.elementwise_add(np.zeros(2), np.zeros(3))
    assert refusal.value.code == "invalid_shape"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: raglan.clip([1.0], 0), "needs the argument max"),
        (lambda: raglan.relu([1.0], x=[1.0]), "x twice"),
        (lambda: raglan.elementwise_add([1.0], [1.0], 0), "by keyword: axis"),
        (lambda: raglan.elementwise_add([1.0], [1.0], axs=0), "did you mean .?axis"),
    ],
)
def test_a_missing_or_unknown_argument_is_a_type_error(call, cause):
    with pytest.raises(TypeError, match=cause):
        call()


def test_signatures_have_the_declared_defaults():
    assert str(inspect.signature(raglan.elementwise_add)) == "(x, y, *, axis=-1, out=None)"


def test_an_optional_output_is_returned_or_written():
    x = Tensor([1.0, 3.0, 2.0], lengths=[2, 1])
    out, max_index = (
        np.empty(2, np.float32),
        np.empty(2, raglan.sequence_pool(x, "max", max_index=True).max_index.dtype),
    )
    raglan.sequence_pool(x, "max", out=out, max_index=max_index)
    assert (out.tolist(), max_index.tolist()) == ([3, 2], [1, 2])


def test_importing_raglan_imports_no_optional_package():
    code = "import sys, raglan; print(*{'torch', 'pyarrow', 'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_registering_callbacks_without_one_of_them_fails_and_changes_nothing():
    with pytest.raises(TypeError, match="needs the argument dtype_type"):
        raglan._core.register_callbacks(error_type=RuntimeError)
    with pytest.raises(raglan.Error):
        raglan.relu("text")


def test_the_stubs_accept_good_calls_and_reject_bad_ones(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text("""import numpy as np
import raglan

x = raglan.Tensor(np.zeros(3), lengths=[1, 2])
rows: int = len(raglan.sequence_pool(x, "max", max_index=True).max_index)
steps: list[raglan.Tensor] = raglan.lod_tensor_to_array(x, raglan.lod_rank_table(x))
raglan.initialize(raglan.init.Normal(sigma=0.1), (2, 3), dtype=np.float32, out=np.zeros((2, 3)))
raglan.sequence_pool(x, "median")  # type: ignore[call-overload]
raglan.clip(x, 0)  # type: ignore[call-arg]
raglan.init.Normal(sigma="wide")  # type: ignore[arg-type]
""")
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "user.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout


def test_optional_inputs_may_be_passed_by_position():
    assert raglan.fc([[1.0, 2.0]], [[1.0], [1.0]], [10.0]).tolist() == [[13]]
    with pytest.raises(TypeError, match="takes 3 positional"):
        raglan.fc([[1.0]], [[1.0]], [1.0], 1)


def test_outputs_without_a_destination_are_allocated():
    x, padded, length = Tensor([1.0, 2.0, 3.0], lengths=[2, 1]), np.empty((2, 2), "f4"), np.empty(2, np.int64)
    assert raglan.sequence_pad(x, out=padded).length.tolist() == [2, 1]
    assert raglan.sequence_pad(x, length=length).out.tolist() == padded.tolist() == [[1, 2], [3, 0]]
    assert length.tolist() == [2, 1]
    assert raglan.sequence_pool(x, "max", out=padded[0], max_index=True).max_index.tolist() == [1, 2]


def test_none_is_refused_as_an_axis_or_a_flag():
    with pytest.raises(raglan.Error, match="axis is of type NoneType"):
        raglan.softmax([[1.0]], axis=None)
    with pytest.raises(raglan.Error, match="transpose_x is of type NoneType"):
        raglan.matmul([[1.0]], [[1.0]], transpose_x=None)


@pytest.mark.parametrize("flag", [True, False])
def test_a_flag_is_no_destination_for_the_only_output(flag):
    with pytest.raises(raglan.Error):
        raglan.sequence_pool(raglan.Tensor([1.0, 2.0], lod=[[0, 2]]), "max", out=flag)
