"""Arguments, errors, threads, initializers and types."""

import inspect
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import raglan
from raglan import Tensor, init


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
def test_a_wrong_call_is_a_type_error(call, cause):
    with pytest.raises(TypeError, match=cause):
        call()


def test_signatures_have_the_declared_defaults():
    assert str(inspect.signature(raglan.elementwise_add)) == "(x, y, *, axis=-1, out=None)"


def test_an_output_on_request_is_returned_or_written():
    x = Tensor([1.0, 3.0, 2.0], lengths=[2, 1])
    out, max_index = (
        np.empty(2, np.float32),
        np.empty(2, raglan.sequence_pool(x, "max", max_index=True).max_index.dtype),
    )
    raglan.sequence_pool(x, "max", out=out, max_index=max_index)
    assert (out.tolist(), max_index.tolist()) == ([3, 2], [1, 2])


def test_a_long_call_lets_other_threads_run():
    """With no switching on a timer, the other thread runs only if a call gives up the GIL."""
    x, go, ran = np.zeros(1 << 20, np.float32), threading.Lock(), []
    go.acquire()
    other = threading.Thread(target=lambda: ran.append(go.acquire()))
    interval = sys.getswitchinterval()
    other.start()
    sys.setswitchinterval(1000)
    try:
        go.release()
        assert any(raglan.tanh(x, out=x) is not None and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def bits_on(threads):
    raglan.set_num_threads(threads)
    x = Tensor(raglan.initialize("normal", [100_000, 4], seed=1), lengths=[1000] * 100)
    return raglan.sequence_softmax(x).numpy().tobytes()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks_give_the_same_bits():
    before = raglan.get_num_threads()
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(bits_on, [1, 2, 3, 2] * 4))
    raglan.set_num_threads(before)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert answers == {pool.apply_async(bits_on, [2]).get(timeout=60)}


def test_importing_brings_no_optional_package():
    code = "import sys, raglan; print(*{'torch', 'pyarrow', 'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_registering_callbacks_without_one_of_them_fails_and_changes_nothing():
    with pytest.raises(TypeError, match="needs the argument dtype_type"):
        raglan._core.register_callbacks(error_type=RuntimeError)
    with pytest.raises(raglan.Error):
        raglan.relu("text")


def test_an_initializer_equals_its_spec():
    xavier = init.Xavier(magnitude=2)
    filled = np.empty((5, 4), np.float32).T
    init.fill(filled, xavier, seed=3)
    np.testing.assert_array_equal(filled, raglan.initialize(xavier.to_spec(), [4, 5], seed=3))


def test_a_custom_initializer_fills_or_raises():
    x = np.zeros(2, np.float32)
    init.fill(
        x,
        init.Custom(lambda tensor, options: tensor.numpy().fill(options.seed + len(options.name))),
        seed=4,
        name="weight",
    )
    assert x.tolist() == [10, 10]
    with pytest.raises(ZeroDivisionError):
        init.fill(x, init.Custom(lambda tensor, options: tensor.numpy().fill(1) or 1 / 0))
    assert x.tolist() == [10, 10]


def test_a_custom_initializer_may_return_its_values():
    for function in [lambda tensor, *_: np.ones(2), lambda tensor, *_: raglan.fill(tensor, 1, out=tensor)]:
        assert raglan.initialize(init.Custom(function), [2]).tolist() == [1, 1]
    with pytest.raises(raglan.Error, match=r"shape \[3\], expected \[2\]"):
        raglan.initialize(init.Custom(lambda *_: np.ones(3)), [2])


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


def test_optional_inputs_may_go_by_position():
    assert raglan.fc([[1.0, 2.0]], [[1.0], [1.0]], [10.0]).tolist() == [[13]]
    with pytest.raises(TypeError, match="takes 3 positional"):
        raglan.fc([[1.0]], [[1.0]], [1.0], 1)


def test_outputs_that_are_not_given_are_made():
    x, padded, length = Tensor([1.0, 2.0, 3.0], lengths=[2, 1]), np.empty((2, 2), "f4"), np.empty(2, np.int64)
    assert raglan.sequence_pad(x, out=padded).length.tolist() == [2, 1]
    assert raglan.sequence_pad(x, length=length).out.tolist() == padded.tolist() == [[1, 2], [3, 0]]
    assert length.tolist() == [2, 1]
    assert raglan.sequence_pool(x, "max", out=padded[0], max_index=True).max_index.tolist() == [1, 2]


def test_none_is_no_axis_and_no_flag():
    with pytest.raises(raglan.Error, match="axis is of type NoneType"):
        raglan.softmax([[1.0]], axis=None)
    with pytest.raises(raglan.Error, match="transpose_x is of type NoneType"):
        raglan.matmul([[1.0]], [[1.0]], transpose_x=None)


def test_a_truncated_normal_takes_its_options_by_name():
    with pytest.raises(TypeError):
        init.TruncatedNormal(0.02)


def test_a_lod_counts_as_in_cpp():
    lod = raglan.Lod.from_offsets([[0, 2], [0, 1, 5]])
    assert (lod.depth, lod.sequences, lod.rows) == (2, 2, 5)
    assert lod == raglan.Lod.from_lengths([[2], [1, 4]]) != raglan.Lod([0, 1, 5])
