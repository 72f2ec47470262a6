"""python make_tensorflow_models.py OUTPUT_DIRECTORY: SavedModels with state, and some that can't run as they are."""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

v1 = tf.compat.v1
Tensors = dict[str, tf.Tensor]
SCALAR, VECTOR = tf.TensorSpec([], name="x"), tf.TensorSpec([None], name="x")


def save_signatures(directory: Path, signatures: dict[str, tuple[Any, list[Any]]], *members: Any) -> None:
    root = tf.Module()
    root.members = list(members)
    functions = {name: tf.function(body, autograph=False).get_concrete_function(*specs) for name, (body, specs) in signatures.items()}
    tf.saved_model.save(root, str(directory), functions)
    (directory / "fingerprint.pb").unlink()


def save_v1(directory: Path, session: Any, signatures: dict[str, tuple[Tensors, Tensors]], **options: Any) -> None:
    builder = v1.saved_model.Builder(str(directory))
    definitions = {name: v1.saved_model.predict_signature_def(*ports) for name, ports in signatures.items()}
    builder.add_meta_graph_and_variables(session, ["serve"], definitions, **options)
    builder.save()


def write_accumulator(directory: Path) -> None:
    """add changes two variables, always to opposite values, and a table. Its 128 KB of weights are only read."""
    total, negated = tf.Variable(1.0), tf.Variable(-1.0)
    weights = tf.Variable(tf.fill([2**15], 2.0))
    counts = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    counts.insert("calls", tf.constant(10, tf.int64))

    def add(x: tf.Tensor) -> Tensors:
        scale = tf.while_loop(lambda i, _: i < 2, lambda i, _: (i + 1, tf.gather(weights, i)), (0, 0.0))[1]
        total.assign_add(scale * x)
        counts.insert("calls", counts.lookup(tf.constant("calls")) + 1)
        negated.assign(-total)
        return {"total": total.read_value(), "calls": counts.lookup(tf.constant("calls"))}

    signatures = {
        "serving_default": (add, [SCALAR]),
        "balance": (lambda: {"sum": total + negated}, []),
        "scale": (lambda x: {"y": x * weights[0]}, [SCALAR]),
    }
    save_signatures(directory, signatures, total, negated, weights, counts)


def write_v1_accumulator(directory: Path) -> None:
    """The same total in a reference variable, beside a table that the main op fills."""
    with tf.Graph().as_default(), v1.Session() as session:
        total, weight = (v1.Variable(value, use_resource=False) for value in (1.0, 2.0))
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["calls"], np.int64([10])), 0)
        x = v1.placeholder(tf.float32, [], "x")
        outputs = {"total": tf.identity(v1.assign_add(total, weight * x)), "calls": table.lookup(tf.constant("calls"))}
        session.run(v1.global_variables_initializer())
        save_v1(directory, session, {"serving_default": ({"x": x}, outputs)}, main_op=v1.tables_initializer())


def write_explicit_cache(directory: Path) -> None:
    """Appends x to a cache that it takes and returns."""

    def append(x: tf.Tensor, cache: tf.Tensor) -> Tensors:
        longer = tf.concat([cache, [x]], 0)
        return {"new_cache": longer, "sum": tf.reduce_sum(longer)}

    save_signatures(directory, {"serving_default": (append, [SCALAR, tf.TensorSpec([None], name="cache")])})


def write_python_calls(directory: Path, others: dict[str, Any]) -> None:
    save_signatures(directory, {"python": (lambda x: {"y": tf.py_function(tf.abs, [x], tf.float32)}, [VECTOR])} | others)


def write_cudnn(directory: Path) -> None:
    def recur(x: tf.Tensor) -> Tensors:
        state = tf.zeros([1, 1, 1])
        return {"y": tf.raw_ops.CudnnRNN(input=x[:, None, None], input_h=state, input_c=state, params=tf.zeros(16)).output}

    save_signatures(directory, {"serving_default": (recur, [VECTOR])})


def write_aliased_inputs(directory: Path) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [], "x")
        save_v1(directory, session, {"serving_default": ({"a": x, "b": x}, {"y": 2 * x})})


def write_partitioned_module(directory: Path) -> None:
    """Like a TF1 Hub module: no saver, an untagged graph beside one for training, and a variable in two parts."""
    with tf.Graph().as_default(), v1.Session() as session:
        rows = v1.get_variable("rows", [3, 2], initializer=tf.zeros_initializer(), partitioner=v1.fixed_size_partitioner(2))
        x = v1.placeholder(tf.float32, [], "x")
        session.run([part.assign(value) for part, value in zip(rows, ([[1.0, 2], [3, 4]], [[5.0, 6]]))])
        save_v1(directory, session, {"default": ({"x": x}, {"y": x * tf.convert_to_tensor(rows)})})
    model = saved_model_pb2.SavedModel.FromString((directory / "saved_model.pb").read_bytes())
    model.meta_graphs[0].ClearField("saver_def")
    model.meta_graphs.add().CopyFrom(model.meta_graphs[0])
    model.meta_graphs[0].meta_info_def.tags[:] = ["train"]
    model.meta_graphs[0].ClearField("signature_def")
    model.meta_graphs[1].meta_info_def.ClearField("tags")
    (directory / "saved_model.pb").write_bytes(model.SerializeToString(deterministic=True))


def main() -> None:
    root = Path(sys.argv[1])
    shutil.rmtree(root, ignore_errors=True)
    write_accumulator(root / "accumulator")
    write_v1_accumulator(root / "v1_accumulator")
    write_explicit_cache(root / "explicit_cache")
    write_python_calls(root / "python_only", {})
    write_python_calls(root / "python_in_one_function", {"serving_default": (lambda x: {"y": -x}, [VECTOR])})
    write_cudnn(root / "cudnn")
    write_aliased_inputs(root / "aliased_inputs")
    write_partitioned_module(root / "partitioned_module")


if __name__ == "__main__":
    main()
