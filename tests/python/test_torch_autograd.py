"""The functions of `raglan.torch`, under autograd and under `torch.compile`."""

import inspect
import pickle
import threading

import numpy as np
import pytest
from recorded_cases import CASES, argument_of, attributes_of, values_of

import raglan

torch = pytest.importorskip("torch")
rt = pytest.importorskip("raglan.torch")
Ragged = rt.Ragged

WITH_GRADIENTS = [case for case in CASES if "input_grads" in case]
FIRST_OF_EACH = list({case["op"]: case for case in reversed(WITH_GRADIENTS)}.values())
FLOAT32_ONLY = {"lstm", "gru", "rnn", "sequence_attention"}


def by_id(case):
    return case["id"]


def in_torch(recorded):
    if isinstance(recorded, list):
        return [in_torch(item) for item in recorded]
    if "rank_table_of" in recorded:
        return argument_of(recorded)
    tensor = torch.from_numpy(values_of(recorded)).to(getattr(torch, recorded["dtype"]))
    tensor.requires_grad_(tensor.is_floating_point())
    return Ragged(tensor, recorded["lod"]) if "lod" in recorded else tensor


def inputs_of(case):
    return {name: in_torch(value) for name, value in case["inputs"].items()}


def rows_in(value):
    if isinstance(value, list | tuple):
        return [rows for item in value for rows in rows_in(item)]
    return [value.values] if isinstance(value, Ragged) else [value] if isinstance(value, torch.Tensor) else []


def by_name(result):
    return result._asdict() if isinstance(result, tuple) else {"out": result}


def assert_recorded(actual, recorded, case):
    expected = in_torch(recorded)
    tolerance = {"rtol": case.get("rtol", 0), "atol": case.get("atol", 0), "equal_nan": True}
    torch.testing.assert_close(rows_in(actual), rows_in(expected), **tolerance)
    if isinstance(expected, Ragged):
        assert [level.tolist() for level in actual.levels] == recorded["lod"]
    else:
        assert not isinstance(actual, Ragged)


def check_case(case, function):
    inputs = inputs_of(case)
    outputs = by_name(function(**inputs, **attributes_of(case)))
    for name in case.get("outputs", {}).keys() & outputs.keys():
        assert_recorded(outputs[name], case["outputs"][name], case)
    given = case.get("output_grads", {})
    pairs = [
        pair
        for name in given
        for pair in zip(rows_in(outputs[name]), rows_in(in_torch(given[name])), strict=True)
    ]
    if pairs := [pair for pair in pairs if pair[0].requires_grad]:
        torch.autograd.backward(*zip(*pairs, strict=True))
    for name, recorded in case.get("input_grads", {}).items():
        found = [torch.zeros_like(rows) if rows.grad is None else rows.grad for rows in rows_in(inputs[name])]
        assert_recorded(found, recorded, case)


@pytest.mark.parametrize(
    "case", [case for case in CASES if "error" not in case and case["op"] != "lod_rank_table"], ids=by_id
)
def test_a_function_gives_the_recorded_outputs_and_gradients(case):
    check_case(case, getattr(rt, case["op"]))


def test_every_operator_has_a_function_with_its_arguments():
    for name in (name for name in raglan._ops.__all__ if name.islower()):
        ours, theirs = (set(inspect.signature(getattr(package, name)).parameters) for package in (rt, raglan))
        assert ours - theirs <= {"sparse"}
        assert theirs - ours <= {output.name for output in rt._declarations.OPERATORS[name].outputs}


@pytest.mark.parametrize(
    "case", [case for case in FIRST_OF_EACH if case["op"] not in FLOAT32_ONLY], ids=by_id
)
def test_gradcheck_passes(case):
    inputs, attributes = inputs_of(case), attributes_of(case)
    if case["op"] == "cast":
        attributes["dtype"] = torch.float64
    torch.manual_seed(0)
    floats = [rows for rows in rows_in(list(inputs.values())) if rows.is_floating_point()]
    leaves = [(torch.rand(rows.shape, dtype=torch.float64) + 0.1).requires_grad_() for rows in floats]

    def function(*tensors):
        rest = iter(tensors)

        def replaced(value):
            if isinstance(value, list):
                return [replaced(item) for item in value]
            if isinstance(value, Ragged):
                return value.with_values(replaced(value.values))
            return next(rest) if isinstance(value, torch.Tensor) and value.is_floating_point() else value

        result = getattr(rt, case["op"])(
            **{name: replaced(value) for name, value in inputs.items()}, **attributes
        )
        return tuple(rows for rows in rows_in(result) if rows.is_floating_point())

    assert torch.autograd.gradcheck(function, leaves, fast_mode=True)


@pytest.mark.parametrize("case", [case for case in CASES if "outputs" in case], ids=by_id)
def test_a_plan_for_compiling_has_the_recorded_shapes_and_offsets(case, monkeypatch):
    plans = []

    def plan_only(op, inputs, options):
        operands, constants, _ = rt._calls._taken_apart(op, inputs, options)
        plans.extend(zip(op.outputs, rt._shapes.planned(op, operands, constants) or [], strict=False))

    monkeypatch.setattr(rt._functions, "call", plan_only)
    getattr(rt, case["op"])(**inputs_of(case), **attributes_of(case))
    for output, plan in plans:
        if recorded := case["outputs"].get(output.name):
            levels = [level.tolist() for level in plan.levels.tensors] if plan.levels else []
            assert (plan.shape, str(plan.dtype), levels) == (
                recorded["shape"],
                f"torch.{recorded['dtype']}",
                recorded.get("lod", []),
            )


@pytest.mark.parametrize(
    ("op", "fullgraph"),
    [
        *[
            (op, True)
            for op in [
                "sequence_pool",
                "sequence_softmax",
                "lstm",
                "sequence_attention",
                "elementwise_mul",
                "ctc_loss",
                "clip",
            ]
        ],
        *[(op, False) for op in ["sequence_pad", "lod_tensor_to_array", "transpose"]],
    ],
)
def test_a_compiled_function_gives_the_recorded_outputs_and_gradients(op, fullgraph):
    torch.compiler.reset()
    function = getattr(rt, op)
    compiled = torch.compile(lambda **given: function(**given), backend="aot_eager", fullgraph=fullgraph)
    check_case(next(case for case in FIRST_OF_EACH if case["op"] == op), compiled)


def test_one_compiled_graph_serves_batches_of_any_size():
    torch.compiler.reset()
    weight = torch.randn(4, 4, requires_grad=True)

    def model(values, offsets):
        x = Ragged(values @ weight, offsets)
        return rt.sequence_pool(x.with_values(rt.sequence_softmax(x).values * values), "max").sin().sum()

    compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
    for turn, offsets in enumerate([[0, 3, 3, 5, 6, 9], [0, 1, 7], [0, 2, 4, 5, 6, 6, 8, 11]]):
        arguments = torch.randn(offsets[-1], 4), torch.tensor(offsets)
        with torch.compiler.set_stance("fail_on_recompile" if turn > 0 else "default"):
            loss = compiled(*arguments)
        torch.testing.assert_close(
            torch.autograd.grad(loss, weight), torch.autograd.grad(model(*arguments), weight)
        )
    with pytest.raises(raglan.Error, match="offset"):
        compiled(torch.randn(9, 4), torch.tensor([0, 5, 3, 9, 9, 9]))


def batch(**options):
    return Ragged(torch.randn(5, 2, requires_grad=True, **options), [0, 2, 2, 5])


def test_a_jagged_input_gives_a_jagged_result_with_the_same_offsets():
    x = batch()
    jagged = torch.nested.nested_tensor_from_jagged(x.values, x.offsets)
    out = rt.sequence_softmax(jagged) * jagged
    expected = rt.sequence_softmax(x).values * x.values
    torch.testing.assert_close(
        *(torch.autograd.grad(rows.sum(), x.values) for rows in (out.values(), expected))
    )
    assert rt.sequence_truncate(jagged, 1).offsets().tolist() == [0, 1, 1, 2]
    assert not rt.sequence_pool(jagged, "sum").is_nested

    padded = torch.arange(6.0).view(2, 3).requires_grad_()
    with_gaps = torch.nested.narrow(
        padded, 1, torch.tensor([1, 0]), torch.tensor([2, 1]), layout=torch.jagged
    )
    sums = rt.sequence_pool(with_gaps, "sum")
    assert sums.tolist() == [3, 3]
    assert torch.autograd.grad(sums.sum(), padded)[0].tolist() == [[0, 1, 1], [1, 0, 0]]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_positive_axis_is_refused_for_a_jagged_input(compiled):
    x = batch()
    jagged = torch.nested.nested_tensor_from_jagged(x.values.detach(), x.offsets)

    def weights(scores, axis):
        return rt.softmax(scores, axis=axis)

    call = torch.compile(weights, backend="aot_eager") if compiled else weights
    torch.testing.assert_close(call(jagged, -1).values(), rt.softmax(x, axis=1).values)
    with pytest.raises(raglan.Error, match=r"softmax: x is a nested PyTorch tensor.* axis 1 is ambiguous"):
        call(jagged, 1)


def test_a_compiled_function_refuses_a_tangent():
    torch.compiler.reset()

    def slope(x):
        return torch.func.jvp(lambda v: rt.tanh(v) + v, (x,), (torch.ones(2),))[1]

    with pytest.raises(raglan.Error, match="tangent"):
        torch.compile(slope, backend="aot_eager")(torch.zeros(2))


def test_a_compiled_function_copies_the_offsets():
    torch.compiler.reset()
    offsets = torch.tensor([0, 1, 4])
    x = torch.compile(lambda *parts: rt.relu(Ragged(*parts)), backend="aot_eager")(torch.ones(4), offsets)
    offsets[1] = 3
    assert rt.sequence_pool(x, "sum").tolist() == [1, 3]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("relu", [rt.relu, lambda x: raglan.relu(x).to_torch()])
def test_a_tracer_is_refused(relu):
    from torch.fx.experimental.proxy_tensor import make_fx

    with pytest.raises(raglan.Error, match="is being traced"):
        make_fx(lambda x: relu(x) + x)(torch.ones(2))
    with pytest.raises(raglan.Error, match="is being traced"):
        make_fx(lambda lengths: raglan.Tensor([1.0], lengths=lengths).to_torch())(torch.tensor([1]))
    if hasattr(torch.jit, "trace"):
        with pytest.raises(raglan.Error, match="is being traced"):
            torch.jit.trace(lambda x: relu(x) + x, torch.ones(2))


def test_a_ragged_batch_is_made_from_lists_and_converts_to_a_tensor():
    x = Ragged.from_sequences([[1, 2], [], [3]])
    assert (raglan.Tensor(x).dtype, raglan.Tensor(x).tolist()) == ("int64", [[1, 2], [], [3]])
    assert (raglan.Tensor(x) == x).tolist() == [[True, True], [], [True]]
    with pytest.raises(raglan.Error, match="requires a gradient"):
        raglan.relu(x.with_values(torch.ones(3, requires_grad=True)))
    with pytest.raises(raglan.Error, match="sequences is empty"):
        Ragged.from_sequences([])


def test_a_refusal_in_training_names_the_operator_and_weights_may_be_an_iterator():
    module, x = torch.nn.GRU(3, 2), Ragged(torch.ones(2, 3), [0, 2])
    torch.testing.assert_close(rt.gru(x, module.parameters()).out.values, module(x.values)[0])
    with pytest.raises(raglan.Error, match=r"^gru: "):
        rt.gru(x.with_values(torch.ones(2, 4)), module.parameters())


def test_a_ragged_batch_checks_and_keeps_its_offsets():
    offsets = torch.tensor([0, 2, 3])
    x = Ragged(torch.ones(3), offsets)
    offsets[1] = x.offsets[1] = x.levels[0][1] = 1
    assert rt.sequence_pool(pickle.loads(pickle.dumps(x)), "sum").tolist() == [2, 1]
    for bad in [[0, 2], [1, 3], [0, 4, 3], [0.0, 1.5, 3.0]]:
        with pytest.raises(raglan.Error):
            Ragged(torch.ones(3), bad)


def test_changing_a_saved_tensor_is_an_error_and_changing_another_is_not():
    x = batch()
    for pool_type, fails in [("max", True), ("sum", False)]:
        rows = x.values * 2
        out = rt.sequence_pool(x.with_values(rows), pool_type)
        rows.zero_()
        if fails:
            with pytest.raises(RuntimeError, match="modified by an inplace operation"):
                out.sum().backward()
        else:
            assert torch.autograd.grad(out.sum(), x.values)[0].eq(2).all()
    weights = rt.sequence_softmax(x).values
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        weights.mul_(2).sum().backward()


def test_changing_a_tensor_through_a_view_is_noticed():
    rows = torch.randn(4, requires_grad=True) * 2
    squares = rows * rows
    with torch.no_grad():
        view = rt.reshape(rows, [2, 2])
        view.zero_()
    assert view.data_ptr() == rows.data_ptr()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        squares.sum().backward()


def test_an_array_that_changes_before_the_backward_pass_is_read_as_it_was():
    table, ids = torch.zeros(3, 1, requires_grad=True), np.array([0, 0])
    out = rt.lookup_table(ids, table)
    ids[:] = 2
    assert torch.autograd.grad(out.sum(), table)[0].tolist() == [[2], [0], [0]]


def test_the_gradients_of_two_operands_share_no_memory():
    x, y = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
    for _ in range(2):
        rt.elementwise_add(x, y).sum().backward()
    assert (x.grad.tolist(), y.grad.tolist()) == ([2, 2], [2, 2])


@pytest.mark.parametrize("function", [rt.tanh, rt.log, rt.softmax])
def test_a_second_derivative_is_an_error(function):
    x = torch.rand(3, requires_grad=True)
    (first,) = torch.autograd.grad(function(x).sum() + x.pow(3).sum(), x, create_graph=True)
    with pytest.raises(raglan.Error, match="a second derivative"):
        torch.autograd.grad(first.sum(), x)


def test_a_tangent_and_a_learned_attribute_are_errors():
    x = torch.rand(3)
    with pytest.raises((raglan.Error, RuntimeError, NotImplementedError), match=r"tangent|jvp|setup_context"):
        torch.func.jvp(rt.tanh, (x,), (x,))
    with pytest.raises(raglan.Error, match="scale requires a gradient"):
        rt.scale(x, scale=torch.tensor(2.0, requires_grad=True))
    with pytest.raises(raglan.Error, match="y is a list of tensors that require gradients"):
        rt.elementwise_mul(x, [torch.tensor(2.0, requires_grad=True)])


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_no_graph_is_kept_without_gradients(mode):
    x = batch()
    with mode():
        out = rt.sequence_pool(rt.sequence_softmax(x), "sum")
    assert out.grad_fn is None
    torch.testing.assert_close(out, torch.tensor([[1.0, 1], [0, 0], [1, 1]]))


def test_under_autocast_the_operators_compute_in_float32():
    x, linear, gru = batch(), torch.nn.Linear(2, 3), rt.convert(torch.nn.GRU(3, 4))
    with torch.autocast("cpu"):
        rows = x.with_values(linear(x.values))
        out = rt.sequence_pool(gru(rows)[0], "average")
    assert (rows.values.dtype, out.dtype) == (torch.bfloat16, torch.float32)
    assert torch.autograd.grad(out.sum(), linear.weight)[0].ne(0).all()


def test_a_sparse_gradient_steps_a_sparse_optimizer():
    table = torch.nn.Parameter(torch.zeros(1000, 2))
    rt.embedding_bag(Ragged(torch.tensor([7, 900, 7]), [0, 2, 3]), table, sparse=True).sum().backward()
    assert table.grad.coalesce().values().tolist() == [[2, 2], [1, 1]]
    torch.optim.SparseAdam([table]).step()
    assert table.abs().sum(1).nonzero().flatten().tolist() == [7, 900]


def test_threads_can_train_at_once_and_get_the_same_bits():
    x, lstm = Ragged(torch.randn(600, 64), range(0, 601, 20)), rt.convert(torch.nn.LSTM(64, 64))
    found = []

    def step():
        found.append(torch.autograd.grad(lstm(x)[0].values.sum(), lstm.weight_hh_l0)[0])

    threads = [threading.Thread(target=step) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(found) == 3
    assert all(torch.equal(each, found[0]) for each in found)
