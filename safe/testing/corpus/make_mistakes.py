"""Writes the same models in a runtime's two formats to OUT/mistakes, for tests that treat all formats alike."""

import argparse
from pathlib import Path

import numpy as np

import cases
from cases import Call, Case, Maker, floats

ROWS = 16
IDS = 10
MAX_BATCH = 512
WIDTH = 8192
# The number of rows in one float32 matrix of WIDTH columns. A GraphDef can't pass 2 GB.
HUGE = {"256mb": 8192, "2gb": 68000}


def probe_inputs(with_text: bool = True) -> dict:
    inputs = {"x": floats(ROWS, 4), "bias": floats(4), "ids": np.arange(ROWS) % IDS}
    return inputs | ({"text": "Grüße 東京"} if with_text else {})


def loop_calls(function: str | None) -> list[Call]:
    return [Call(function, {"count": np.int64(3)}), Call(function, {"count": np.int64(2**62)}, endless=True)]


def matrix(rows: int) -> np.ndarray:
    return np.random.default_rng(cases.SEED).random((rows, WIDTH), np.float32) / WIDTH


def described(about: str, make: Maker) -> Maker:
    make.__doc__ = about
    return make


PROBE = "Independent rows, a lookup that can fail, results that are views, and text that is passed through."
ENDLESS = "A short call, then one that runs far past any time-out."
LARGE = "One product with a very large matrix."


def write_tensorflow(root: Path, huge: bool) -> None:
    import tensorflow as tf
    from make_tensorflow import SERVE, flatten, load, save, signature, v1

    def probe(x, bias, ids, text, weights, table):
        y = tf.matmul(x, weights) + bias + tf.gather(table, ids)
        return [y, tf.transpose(y), tf.tile(y[:, :1], [1, 3]), y[:, 1:], text]

    def loop(count):
        return [tf.while_loop(lambda i: i < count, lambda i: [i + 1], [tf.constant(0, tf.int64)])[0]]

    def write(name, about, body, specs, weights, calls, formats=("saved_model", "graph_def")):
        def saved_model(directory: Path) -> Case:
            variables = {key: tf.Variable(value) for key, value in weights.items()}

            def named(*arguments):
                return {f"output.{i}": value for i, value in enumerate(body(*arguments, **variables))}

            save(directory, {SERVE: signature(**specs)(named)}, **variables)
            return Case("saved_model", calls(SERVE))

        def graph_def(directory: Path) -> Case:
            with tf.Graph().as_default() as graph:
                feeds = [v1.placeholder(dtype, shape, key) for key, (shape, dtype) in specs.items()]
                results = body(*feeds, **{key: tf.constant(value) for key, value in weights.items()})
                names = [tf.identity(value, f"output.{i}").op.name for i, value in enumerate(results)]
            (directory / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
            tensors = {"inputs": {key: f"{key}:0" for key in specs}, "outputs": {key: f"{key}:0" for key in names}}
            return Case("graph_def", calls(None), extra=tensors)

        for make in (saved_model, graph_def):
            if make.__name__ in formats:
                cases.write_case(root / f"{name}_{make.__name__}", described(about, make), load, flatten)

    if huge:
        for size, rows in HUGE.items():
            write(
                size,
                LARGE,
                lambda x, weights: [tf.matmul(x, weights, transpose_b=True)],
                {"x": ([1, WIDTH], tf.float32)},
                {"weights": matrix(rows)},
                lambda function: [Call(function, {"x": floats(1, WIDTH)})],
                ("saved_model",) if size == "2gb" else ("saved_model", "graph_def"),
            )
        return
    np.random.seed(cases.SEED + 1)
    specs = {"x": ([None, 4], tf.float32), "bias": ([4], tf.float32), "ids": ([None], tf.int64), "text": ([], tf.string)}
    weights = {"weights": floats(4, 4), "table": floats(IDS, 4)}
    write("probe", PROBE, probe, specs, weights, lambda function: [Call(function, probe_inputs())])
    write("endless", ENDLESS, loop, {"count": ([], tf.int64)}, {}, loop_calls)


def write_torch(root: Path, huge: bool) -> None:
    import torch
    from make_torch import export, flatten, forward, load, script, warm_up
    from torch import Tensor, nn
    from torch.export import Dim

    class Numbers(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.net = warm_up(nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(0.5), nn.Linear(4, 4)), 8, 4)
            self.table = nn.Embedding(IDS, 4)

        def forward(self, x: Tensor, bias: Tensor, ids: Tensor):
            y = self.net(x) + bias + self.table(ids)
            return y, y.t(), y[:, :1].expand(-1, 3), y[:, 1:]

    class WithText(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.numbers = Numbers()

        def forward(self, x: Tensor, bias: Tensor, ids: Tensor, text: str):
            y, transposed, expanded, offset = self.numbers(x, bias, ids)
            return y, transposed, expanded, offset, text

    class Loop(nn.Module):
        def forward(self, count: int) -> int:
            done = 0
            while done < count:
                done += 1
            return done

    class Products(nn.Module):
        """An exported program has no loop, so its work grows with its input."""

        def forward(self, x: Tensor) -> Tensor:
            square = torch.outer(x, x)
            for _ in range(100):
                square = square @ square
            return square.sum()

    class EmptyWeights(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.before = nn.Parameter(torch.zeros(0))
            self.full = nn.Parameter(torch.randn(2))
            self.register_buffer("after", torch.zeros(0, 3))

        def forward(self, x: Tensor) -> Tensor:
            return torch.cat([self.before, x, self.full, self.after.flatten()])

    def write(name, about, format, module, calls, dynamic=None):
        def make(directory: Path) -> Case:
            if format == "torchscript":
                script(directory, module)
            else:
                export(directory, module, *calls[0].inputs.values(), dynamic=dynamic)
            return Case(format, calls)

        cases.write_case(root / f"{name}_{format}", described(about, make), load, flatten)

    def one_call(inputs: dict) -> list[Call]:
        return forward({k: torch.from_numpy(v) if isinstance(v, np.ndarray) else v for k, v in inputs.items()}).calls

    torch.manual_seed(cases.SEED)
    np.random.seed(cases.SEED)
    if huge:
        for size, rows in HUGE.items():
            linear = nn.Linear(WIDTH, rows, bias=False, device="meta")
            linear.weight = nn.Parameter(torch.from_numpy(matrix(rows)))
            for format in ("torchscript", "pt2"):
                write(size, LARGE, format, nn.Sequential(linear), one_call({"input": floats(1, WIDTH)}))
        return
    batch = Dim("batch", max=MAX_BATCH)
    write("probe", PROBE, "torchscript", WithText(), one_call(probe_inputs()))
    write("probe", PROBE, "pt2", Numbers(), one_call(probe_inputs(False)), ({0: batch}, None, {0: batch}))
    loops = [Call("forward", {"count": 3}), Call("forward", {"count": 2**62}, endless=True)]
    write("endless", ENDLESS, "torchscript", Loop(), loops)
    products = [Call("forward", {"x": torch.eye(2)[0]}), Call("forward", {"x": torch.zeros(2000)}, endless=True)]
    write("endless", ENDLESS, "pt2", Products(), products, ({0: Dim("size")},))
    write("empty_weight", "Weights of no elements.", "torchscript", EmptyWeights(), one_call({"x": floats(3)}))


def main() -> None:
    writers = {"tensorflow": write_tensorflow, "torch": write_torch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=writers)
    parser.add_argument("out", type=Path)
    parser.add_argument("--huge", action="store_true", help="write models of 256 MB and 2.2 GB instead")
    arguments = parser.parse_args()
    writers[arguments.runtime](arguments.out / "mistakes", arguments.huge)


if __name__ == "__main__":
    main()
