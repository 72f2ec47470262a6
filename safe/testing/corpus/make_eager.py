"""Writes what the tests of eager ops and graph inspection expect, from TensorFlow for Python.

    python make_eager.py OUT    # OUT/eager/

`ops.json` lists calls of `tf.raw_ops` with their results. `functions.pb` is a GraphDef with the functions that some of
them name. `bodies.json` has, for each function of two corpus models, every operation with its inputs and output types.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import function_def_to_graph


def encode(value: Any) -> Any:
    if isinstance(value, tf.Tensor):
        values = tf.reshape(value, [-1]).numpy().tolist()
        text = [item.decode() if isinstance(item, bytes) else item for item in values]
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": text}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tf.types.experimental.ConcreteFunction):
        return value.name.decode()
    return value.name if isinstance(value, tf.DType) else value


def call(op: str, inputs: dict[str, Any], **attributes: Any) -> dict[str, Any]:
    outputs = tf.nest.flatten(getattr(tf.raw_ops, op)(**inputs, **attributes))
    encoded = {name: encode(value) for name, value in attributes.items()}
    return {"op": op, "inputs": encode(list(inputs.values())), "attributes": encoded, "outputs": encode(outputs)}


def calls(double: Any, negate: Any) -> list[dict[str, Any]]:
    c = tf.constant
    x = c([[1.0, -2.0, 3.5], [0.25, 5.0, -6.0]])
    image = tf.reshape(tf.range(32.0), [1, 4, 4, 2])
    sizes, weights = tf.shape(image), tf.ones([2, 2, 2, 2])
    same = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    # Values whose bytes are all ASCII, so that the record fits in JSON.
    features = {"price": tf.train.Feature(float_list=tf.train.FloatList(value=[2.0, 0.0]))}
    example = tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString()
    return [
        call("AddV2", {"x": x, "y": c(10.0)}),
        call("MatMul", {"a": x, "b": x}, transpose_b=True),
        call("LeakyRelu", {"features": x}, alpha=0.25),
        call("Cast", {"x": x}, DstT=tf.int16),
        call("Greater", {"x": x, "y": c(0.5)}),
        call("Bucketize", {"input": x}, boundaries=[-1.0, 0.5, 4.0]),
        call("MaxPool", {"input": image}, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID"),
        call("Conv2D", {"input": image, "filter": weights}, **same),
        call("Conv2DBackpropInput", {"input_sizes": sizes, "filter": weights, "out_backprop": image}, **same),
        call("AvgPoolGrad", {"orig_input_shape": sizes, "grad": image}, ksize=[1, 1, 1, 1], **same),
        call("TensorScatterUpdate", {"tensor": x, "indices": c([[1, 2]]), "updates": c([9.0])}),
        call("TensorScatterAdd", {"tensor": x, "indices": c([[1], [0]]), "updates": x}),
        call("EnsureShape", {"input": x}, shape=[2, 3]),
        call("ConcatV2", {"values": [x, x, x], "axis": c(1)}),
        call("Pack", {"values": [c(1, tf.int64)]}),
        call("DynamicStitch", {"indices": [c([0, 2]), c([1])], "data": [c(["a", "c"]), c(["b"])]}),
        call("IdentityN", {"input": [x, c("größer"), c([True, False])]}),
        call("Split", {"axis": c(1), "value": x}, num_split=3),
        call("Unpack", {"value": x}, num=2),
        call("TopKV2", {"input": x, "k": c(2)}),
        call("Unique", {"x": c([3, 1, 3, 2, 1])}, out_idx=tf.int64),
        call("Slice", {"input": tf.reshape(tf.range(48.0), [3, 16]), "begin": c([1, 0]), "size": c([1, 16])}),
        call("Fill", {"dims": c([0, 3]), "value": c("nothing")}),
        call("StringJoin", {"inputs": [c(["東京", ""]), c(["a\0b", "😀"])]}, separator="·"),
        call("StringSplitV2", {"input": c(["a b", "c"]), "sep": c(" ")}),
        call("DecodeCSV", {"records": c(["1,x", ",y"]), "record_defaults": [c([7]), c([""])]}, select_cols=[0, 1]),
        call(
            "ParseSingleExample",
            {"serialized": c(example), "dense_defaults": [c([0.0, 0.0]), c([5], tf.int64)]},
            num_sparse=0,
            sparse_keys=[],
            dense_keys=["price", "count"],
            sparse_types=[],
            dense_shapes=[[2], [1]],
        ),
        call("StatelessRandomUniform", {"shape": c([3]), "seed": c([1, 2])}, dtype=tf.float64),
        call("PartitionedCall", {"args": [x]}, Tout=[tf.float32], f=double),
        call("StatelessIf", {"cond": c(False), "input": [x]}, Tout=[tf.float32], then_branch=double, else_branch=negate),
        call("StatelessCase", {"branch_index": c(1), "input": [x]}, Tout=[tf.float32], branches=[negate, double]),
    ]


def bodies(model: Path) -> dict[str, Any]:
    saved = saved_model_pb2.SavedModel.FromString((model / "saved_model.pb").read_bytes())
    functions = saved.meta_graphs[0].graph_def.library.function
    result = {}
    with tf.Graph().as_default() as outer:
        tf.graph_util.import_graph_def(saved.meta_graphs[0].graph_def)
        for function in functions:
            if "traced_" in function.signature.name:
                continue
            with outer.as_default():
                graph = function_def_to_graph.function_def_to_graph(function)
            operations = {
                op.name: [op.type, [t.name for t in op.inputs], [t.dtype.name for t in op.outputs]]
                for op in graph.get_operations()
                if any(node.name == op.name for node in function.node_def)
            }
            result[function.signature.name] = {"operations": operations, "results": [t.name for t in graph.outputs]}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    directory = out / "eager"
    directory.mkdir(parents=True, exist_ok=True)

    spec = tf.TensorSpec(None, tf.float32)
    double = tf.function(lambda x: 2 * x, autograph=False).get_concrete_function(spec)
    negate = tf.function(lambda x: -x, autograph=False).get_concrete_function(spec)
    count = tf.function(lambda n: tf.while_loop(lambda i: i < n, lambda i: [i + 1], [n * 0])[0], autograph=False)
    count_to = count.get_concrete_function(tf.TensorSpec([], tf.int64))
    library = tf.Graph()
    for function in (double, negate, count_to):
        function.add_to_graph()
        function.add_to_graph(library)
    (directory / "functions.pb").write_bytes(library.as_graph_def().SerializeToString())
    lines = ",\n".join(json.dumps(one, ensure_ascii=False) for one in calls(double, negate))
    (directory / "ops.json").write_text(f'{{"count_to": "{count_to.name.decode()}", "calls": [\n{lines}\n]}}\n', "utf-8")
    models = {name: bodies(out / "tensorflow" / name / "model") for name in ("lstm", "tf_example")}
    (directory / "bodies.json").write_text(json.dumps(models, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
