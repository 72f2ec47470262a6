"""Writes models whose functions end or hang a process on some inputs, for the tests of process isolation.

    python make_isolation.py torch OUT
    python make_isolation.py tensorflow OUT

Each runtime gets a directory with one model and, for each function, NAME.npz. That holds the inputs `valid.*`, Python's
result for them as `expected`, and the inputs `fatal.*`, which this script never runs.
"""

import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

Inputs = dict[str, np.ndarray]


def write_case(directory: Path, name: str, run: Callable[[Inputs], np.ndarray], valid: Inputs, changes: Inputs) -> None:
    arrays = {f"valid.{key}": value for key, value in valid.items()}
    arrays |= {f"fatal.{key}": value for key, value in (valid | changes).items()}
    np.savez_compressed(directory / f"{name}.npz", expected=run(valid), **arrays)


def copy_archive(source: Path, target: Path, pickle_prefix: bytes = b"") -> None:
    """Drops the debug records, which hold local paths, and inserts `pickle_prefix` after data.pkl's header."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith("/data.pkl"):
                content = content[:2] + pickle_prefix + content[2:]
            if not name.endswith(".debug_pkl"):
                new.writestr(name, content)


def write_torch(directory: Path) -> None:
    import torch
    from torch import Tensor

    class Faults(torch.nn.Module):
        def forward(self, x: Tensor, stride: Tensor, step_count: Tensor) -> Tensor:
            """An internal kernel that trusts `stride`, after a delay of `step_count` steps."""
            for _ in range(int(step_count)):
                x = x.flip(0)
            return torch.ops.aten._reshape_alias(x, [2], [int(stride)]) * 2

        @torch.jit.export
        def random_count(self, count: Tensor) -> Tensor:
            return (torch.rand(int(count)) < 2).sum()

        @torch.jit.export
        def attention(self, x: Tensor) -> Tensor:
            return torch.softmax(x @ x.t(), -1) @ x

        @torch.jit.export
        def accumulation(self, count: Tensor) -> Tensor:
            """Many allocations of 4 MB, none of which is oversized."""
            blocks = [torch.full([1 << 20], float(i)) for i in range(int(count))]
            return torch.stack([block[0] for block in blocks]).sum()

        @torch.jit.export
        def ctc_loss(self, x: Tensor, targets: Tensor) -> Tensor:
            return torch.ctc_loss(x.log_softmax(-1), targets, [4], [2])

    @torch.jit.interface
    class Step(torch.nn.Module):
        def forward(self, count: Tensor) -> Tensor:
            pass

    class Loop(torch.nn.Module):
        def forward(self, count: Tensor) -> Tensor:
            total = torch.zeros([1])
            for _ in range(int(count)):
                total = total + 1
            return total

    class Indirect(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.steps = torch.nn.ModuleList([Loop(), Loop()])

        def forward(self, index: Tensor, count: Tensor) -> Tensor:
            step: Step = self.steps[int(index)]
            return step.forward(count)

    faults, indirect = torch.jit.script(Faults()), torch.jit.script(Indirect())
    with tempfile.TemporaryDirectory() as temporary:
        saved = Path(temporary) / "model.pt"
        faults.save(str(saved))
        copy_archive(saved, directory / "model.pt")
        # None, stored under the memo index 2^28: libtorch grows its table to 4 GB.
        copy_archive(saved, directory / "huge_memo.pt", b"Nr" + (1 << 28).to_bytes(4, "little"))
        indirect.save(str(saved))
        copy_archive(saved, directory / "indirect.pt")

    def add_case(name: str, function: Callable[..., Tensor], valid: Inputs, **changes: np.ndarray) -> None:
        def run(inputs: Inputs) -> np.ndarray:
            return function(**{key: torch.tensor(value) for key, value in inputs.items()}).numpy()

        write_case(directory, name, run, valid, changes)

    random = np.random.default_rng(0)
    x = np.arange(4, dtype=np.float32) + 1
    valid = {"x": x, "stride": np.array(2), "step_count": np.array(0)}
    add_case("forward", faults.forward, valid, stride=np.array(1 << 44))
    add_case("random_count", faults.random_count, {"count": np.array(5)}, count=np.array(2**31 - 1))
    valid = {"x": random.standard_normal((3, 8), dtype=np.float32)}
    add_case("attention", faults.attention, valid, x=np.zeros((160_000, 8), np.float32))
    add_case("accumulation", faults.accumulation, {"count": np.array(4)}, count=np.array(450))
    valid = {"x": random.standard_normal((4, 1, 3), dtype=np.float32), "targets": np.array([[1, 2]])}
    add_case("ctc_loss", faults.ctc_loss, valid, targets=np.array([[1, 1 << 44]]))
    add_case("indirect", indirect, {"index": np.array(1), "count": np.array(3)}, count=np.array(1 << 60))


def write_tensorflow(directory: Path) -> None:
    import tensorflow as tf

    ops = tf.raw_ops
    signatures = {}

    def add_case(function: Callable[..., tf.Tensor], valid: Inputs, is_compiled: bool = False, **changes) -> None:
        """The inputs have unknown ranks, unless the function is compiled with XLA."""
        specs = [tf.TensorSpec(value.shape if is_compiled else None, value.dtype, key) for key, value in valid.items()]
        inner = tf.function(function, jit_compile=is_compiled, autograph=False)
        outer = tf.function(lambda *values: {"output": inner(*values)}, autograph=False).get_concrete_function(*specs)
        signatures[function.__name__] = outer

        def run(inputs: Inputs) -> np.ndarray:
            return outer(*map(tf.constant, inputs.values()))["output"].numpy()

        write_case(directory, function.__name__, run, valid, changes)

    def random_count(count: tf.Tensor) -> tf.Tensor:
        values = tf.random.stateless_uniform(tf.reshape(count, [1]), [1, 2])
        return tf.math.count_nonzero(values < 2)

    def quantize(x: tf.Tensor, low: tf.Tensor) -> tf.Tensor:
        return ops.QuantizeAndDequantizeV3(input=x, input_min=low, input_max=8.0, num_bits=8)

    def parse_example(key: tf.Tensor) -> tf.Tensor:
        """The name of the feature is `key` as text, with its shape."""
        parsed = ops.ParseExample(
            serialized=[b""],
            names=tf.constant([], tf.string),
            sparse_keys=[],
            dense_keys=[tf.strings.as_string(key)],
            dense_defaults=[tf.constant([7.0])],
            sparse_types=[],
            dense_shapes=[[1]],
        )
        return parsed.dense_values[0]

    def transpose(x: tf.Tensor, axes: tf.Tensor) -> tf.Tensor:
        return ops.Transpose(x=x, perm=axes)

    def matrix_logarithm(x: tf.Tensor) -> tf.Tensor:
        return tf.math.real(tf.linalg.logm(tf.cast(x, tf.complex64)))

    def xla_loop(x: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
        return tf.while_loop(lambda value: value < 10, lambda value: [value + step], [x])[0]

    matrix = np.array([[2, 1], [0, 3]], np.float32)
    one = np.array(1, np.float32)
    add_case(random_count, {"count": np.array(5, np.int32)}, count=np.array(2**29, np.int32))
    add_case(quantize, {"x": matrix, "low": -8 * one}, low=-matrix)
    add_case(parse_example, {"key": np.array(1, np.int32)}, key=np.array([1, 2], np.int32))
    add_case(transpose, {"x": matrix, "axes": np.array([1, 0], np.int32)}, axes=np.array([-1, 0], np.int32))
    add_case(matrix_logarithm, {"x": matrix}, x=np.zeros((3, 3), np.float32))
    add_case(xla_loop, {"x": one, "step": 2 * one}, is_compiled=True, step=0 * one)
    tf.saved_model.save(tf.Module(), str(directory / "model"), signatures)

    # Constant inputs of the wrong ranks, which TensorFlow's optimizer evaluates while the graph loads.
    graph = tf.compat.v1.GraphDef()
    inputs = {"node_ids": np.int32(5), "gradients": np.float32(1), "hessians": np.float32(1), "feature": np.int32(5)}
    for name, value in inputs.items():
        node = graph.node.add(name=name, op="Const")
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value))
        node.attr["dtype"].type = node.attr["value"].tensor.dtype
    node = graph.node.add(name="stats", op="BoostedTreesAggregateStats", input=list(inputs))
    node.attr["max_splits"].i = node.attr["num_buckets"].i = 1
    (directory / "boosted_trees.pb").write_bytes(graph.SerializeToString())

    graph = tf.compat.v1.GraphDef()
    graph.node.add(name="x", op="Placeholder").attr["dtype"].type = tf.float32.as_datatype_enum
    graph.node.add(name="y", op="IsolationIdentity", input=["x"])
    (directory / "java_kernel.pb").write_bytes(graph.SerializeToString())

    graph = tf.compat.v1.GraphDef()
    graph.node.add(name="abort", op="Abort").attr["error_msg"].s = b"the graph aborts"
    node = graph.node.add(name="y", op="Const", input=["^abort"])
    node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(one))
    node.attr["dtype"].type = node.attr["value"].tensor.dtype
    (directory / "abort.pb").write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    runtime, output = sys.argv[1:]
    output_directory = Path(output) / "isolation" / runtime
    output_directory.mkdir(parents=True, exist_ok=True)
    {"torch": write_torch, "tensorflow": write_tensorflow}[runtime](output_directory)
