"""The peers' forms of a model, which take minutes to make, and so are kept in the build folder."""

import logging
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
import openvino
from method import Array

CONVERTED = Path(__file__).resolve().parents[2] / "build/peers/models"


def converted(model: str, name: str, write: Callable[[str], object]) -> str:
    """Returns the path of a peer's form of the model, which is written on first use."""
    folder = CONVERTED / f"{model}-{Path(name).stem}"
    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}-unfinished")
        unfinished.mkdir(parents=True, exist_ok=True)
        write(str(unfinished / name))
        unfinished.rename(folder)
    return str(folder / name)


def calibrated_by_nncf(model: str, exported: Callable[[], str], samples: Callable[[], list[Array]]) -> str:
    """`samples` gives sentences from the same source as the timed ones, which is NNCF's best case."""

    def write(path: str) -> None:
        import nncf

        nncf.set_log_level(logging.ERROR)
        network = openvino.Core().read_model(exported())
        names = [each.any_name for each in network.inputs]

        def inputs_for(ids: Array) -> dict[str, Array]:
            given = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            return {name: given[name][None] for name in names}

        dataset = nncf.Dataset(samples(), inputs_for)
        network = nncf.quantize(network, dataset, model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(network, path, compress_to_fp16=False)

    return converted(model, f"calibrated-{version('nncf')}.xml", write)
