"""Writes the models that test batching and swapping, the same for both runtimes.

    python make_serving.py tensorflow OUT    # OUT/serving/tensorflow/NAME/
    python make_serving.py torch OUT         # OUT/serving/torch/NAME

`rows` has one function for each way of treating the first axis. The other models are versions of one function from
`x` float32[B, 4] to `output`. All are plain arithmetic, so the tests work out the results themselves.
"""

import argparse
from pathlib import Path
from typing import Any

import cases


def write_tensorflow(directory: Path) -> None:
    import tensorflow as tf

    matrix = tf.TensorSpec([None, None], tf.float32)

    def signature(body: Any, **specs: tf.TensorSpec) -> Any:
        named = {name: tf.TensorSpec(spec.shape, spec.dtype, name) for name, spec in specs.items()}
        return tf.function(lambda **inputs: {"output": body(**inputs)}, autograph=False).get_concrete_function(**named)

    def not_negative(x: tf.Tensor) -> tf.Tensor:
        with tf.control_dependencies([tf.Assert(tf.reduce_all(x >= 0), ["x must not be negative"])]):
            return tf.identity(x)

    def slow(x: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        return tf.while_loop(lambda i, _: i < count, lambda i, y: (i + 1, -y), (tf.constant(0, tf.int64), x))[1]

    of_x = {
        "serving_default": lambda x: 2 * x + 1,
        "not_negative": not_negative,
        "batch_size": lambda x: tf.zeros_like(x) + tf.cast(tf.shape(x)[0], tf.float32),
        "noisy": lambda x: x + tf.random.uniform(tf.shape(x)),
        "softmax": lambda x: tf.nn.softmax(x, 0),
        "centered": lambda x: x - tf.reduce_mean(x, 0),
        "flipped": lambda x: tf.reverse(x, [0]),
        "running_sum": lambda x: tf.cumsum(x, 0),
        "ranks": lambda x: tf.argsort(x, 0),
        "first_row": lambda x: x[:1],
        "gram": lambda x: tf.matmul(x, x, transpose_b=True),
        "transposed": lambda x: tf.transpose(x),
        "total": lambda x: tf.reduce_sum(x),
        "slightly_mixed": lambda x: x + tf.reduce_mean(x, 0) / 1000,
        "flipped_if_large": lambda x: tf.where(tf.reduce_max(x) > 1e6, tf.reverse(x, [0]), x),
    }
    signatures = {name: signature(body, x=matrix) for name, body in of_x.items()}
    signatures["scaled"] = signature(lambda x, factor: x * factor, x=matrix, factor=tf.TensorSpec([], tf.float32))
    signatures["added"] = signature(lambda x, y: x + y, x=matrix, y=matrix)
    signatures["slow"] = signature(slow, x=matrix, count=tf.TensorSpec([], tf.int64))
    tf.saved_model.save(tf.Module(), str(directory / "rows"), signatures)

    def version(name: str, body: Any, argument: str = "x", weight: float = 1.0, rows: int | None = None) -> None:
        root = tf.Module()
        root.weight = tf.Variable(weight)
        spec = {argument: tf.TensorSpec([rows, 4], tf.float32)}
        tf.saved_model.save(root, str(directory / name), signature(lambda **x: body(x[argument] * root.weight), **spec))

    version("times1", tf.identity)
    version("times2", tf.identity, weight=2.0)
    version("one_row", tf.identity, rows=1)
    version("diverged", tf.identity, weight=float("nan"))
    version("renamed", tf.identity, argument="y")
    version("wider", lambda x: tf.concat([x, x], 1))
    version("failing", lambda x: not_negative(-1 - x * x))
    version("mixing", lambda x: tf.reverse(x, [0]))


def write_torch(directory: Path) -> None:
    import torch
    from torch import Tensor, nn
    from torch.jit import export

    class Rows(nn.Module):
        def forward(self, x: Tensor) -> Tensor:
            return 2 * x + 1

        @export
        def not_negative(self, x: Tensor) -> Tensor:
            assert bool((x >= 0).all()), "x must not be negative"
            return x

        @export
        def batch_size(self, x: Tensor) -> Tensor:
            return torch.zeros_like(x) + x.size(0)

        @export
        def noisy(self, x: Tensor) -> Tensor:
            return x + torch.rand_like(x)

        @export
        def softmax(self, x: Tensor) -> Tensor:
            return x.softmax(0)

        @export
        def centered(self, x: Tensor) -> Tensor:
            return x - x.mean(0)

        @export
        def flipped(self, x: Tensor) -> Tensor:
            return x.flip(0)

        @export
        def running_sum(self, x: Tensor) -> Tensor:
            return x.cumsum(0)

        @export
        def ranks(self, x: Tensor) -> Tensor:
            return x.argsort(0).int()

        @export
        def first_row(self, x: Tensor) -> Tensor:
            return x[:1]

        @export
        def gram(self, x: Tensor) -> Tensor:
            return x @ x.t()

        @export
        def transposed(self, x: Tensor) -> Tensor:
            return x.t()

        @export
        def total(self, x: Tensor) -> Tensor:
            return x.sum()

        @export
        def slightly_mixed(self, x: Tensor) -> Tensor:
            return x + x.mean(0) / 1000

        @export
        def flipped_if_large(self, x: Tensor) -> Tensor:
            return torch.where(x.max() > 1e6, x.flip(0), x)

        @export
        def scaled(self, x: Tensor, factor: Tensor) -> Tensor:
            return x * factor

        @export
        def added(self, x: Tensor, y: Tensor) -> Tensor:
            return x + y

        @export
        def slow(self, x: Tensor, count: int) -> Tensor:
            for _ in range(count):
                x = -x
            return x

    class Version(nn.Module):
        def __init__(self, flaw: str = "", weight: float = 1.0) -> None:
            super().__init__()
            self.flaw = flaw
            self.weight = nn.Parameter(torch.tensor(weight))

        def forward(self, x: Tensor) -> Tensor:
            x = x * self.weight
            if self.flaw == "failing":
                assert bool((-1 - x * x >= 0).all()), "x must not be negative"
            if self.flaw == "wider":
                return torch.cat([x, x], 1)
            return x.flip(0) if self.flaw == "mixing" else x

    class Renamed(nn.Module):
        def forward(self, y: Tensor) -> Tensor:
            return y

    models = {"rows": Rows(), "times1": Version(), "times2": Version(weight=2.0), "renamed": Renamed()}
    models["diverged"] = Version(weight=float("nan"))
    models |= {flaw: Version(flaw) for flaw in ("wider", "failing", "mixing")}
    for name, model in models.items():
        torch.jit.script(model).save(str(directory / name))


def main() -> None:
    writers = {"tensorflow": write_tensorflow, "torch": write_torch}
    parser = argparse.ArgumentParser(description="Writes the models that test batching and swapping.")
    parser.add_argument("runtime", choices=writers)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    directory = cases.fresh(arguments.out / "serving" / arguments.runtime)
    writers[arguments.runtime](directory)
    cases.drop_empty_directories(directory)


if __name__ == "__main__":
    main()
