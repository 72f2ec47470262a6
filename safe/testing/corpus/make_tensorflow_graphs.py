"""Writes OUT/tensorflow_graphs: a case for each graph rewrite, and for the graphs that must not be rewritten.

In case.json, `rewrites` lists those that must apply, `absent` those that must not, and `plan` is the plan's name.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

import cases
from cases import Call, Case, Maker, floats
from make_tensorflow import SERVE, Tensors, export, flatten, load, save, serve, signature, v1

CASES: list[Maker] = []
FOLDED = "scales and shifts folded into layers"
RESIDUALS = "residuals fused into convolutions"
ACTIVATIONS = "activations fused into convolutions"
DENSE = "dense layers as matrix products"
LOOKUPS = "merged embedding look-ups"
SKIPPED = "unused positions skipped"


def case(make: Maker) -> Maker:
    CASES.append(make)
    return make


def frozen(*rewrites: str, absent: tuple[str, ...] = ()) -> dict[str, Any]:
    return {"plan": "frozen", "rewrites": list(rewrites), "absent": list(absent)}


AS_SAVED = {"plan": "as saved", "rewrites": [], "absent": []}


def randomise(model: keras.Model) -> None:
    """Fresh biases are zero and fresh scales one, which would hide a mistake in folding them."""
    for weight in model.weights:
        if len(weight.shape) == 1 or "bias" in weight.name:
            weight.assign(np.random.uniform(0.5, 1.5, weight.shape))


def graph_case(directory: Path, build: Callable[[], Any], inputs: list[str], calls: list[Call], extra: Any) -> Case:
    with tf.Graph().as_default() as graph:
        tf.identity(build(), name="y")
    (directory / "model.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))
    names = {"inputs": {name: f"{name}:0" for name in inputs}, "outputs": {"y": "y:0"}}
    return Case("graph_def", calls, extra=names | extra)


@case
def convolutions(directory: Path) -> Case:
    """Padding, batch norms, a depthwise layer, three activations and two skip connections; NaN stays NaN."""
    image = keras.Input((9, 10, 3), name="image")
    x = layers.Conv2D(8, 3, 2, use_bias=False)(layers.ZeroPadding2D(((0, 1), (2, 1)))(image))
    x = ops.relu(layers.BatchNormalization()(x))
    y = ops.relu6(layers.BatchNormalization()(layers.DepthwiseConv2D(3, padding="same", depth_multiplier=2)(x)))
    x = ops.relu(x + layers.BatchNormalization()(layers.Conv2D(8, 1)(y)))
    x = layers.Conv2D(8, 3, padding="same", dilation_rate=2, activation="elu")(x) + layers.Conv2D(8, 1)(x)
    model = keras.Model(image, layers.Conv2D(4, 3, groups=2)(x))
    randomise(model)
    export(directory, model)
    expected = frozen(FOLDED, RESIDUALS, "padding fused into convolutions") | {"onednn": [ACTIVATIONS]}
    images = [floats(2, 9, 10, 3), floats(1, 9, 10, 3), floats(1, 9, 10, 3) * np.nan]
    return serve(*({"image": one} for one in images), atol=1e-4, extra=expected)


@case
def fused_batch_norm(directory: Path) -> Case:
    """A frozen graph without recorded shapes, with FusedBatchNormV3 and a weight too large to stay in the graph."""

    def build() -> Any:
        x = tf.nn.conv2d(v1.placeholder(tf.float32, [None, None, None, 16], "x"), 0.1 * floats(3, 3, 16, 32), 1, "SAME")
        normal, _, _ = v1.nn.fused_batch_norm(x, floats(32), floats(32), floats(32), 1 + floats(32) ** 2, is_training=False)
        return tf.nn.relu(normal - floats(1, 1, 32))

    calls = [Call(None, {"x": floats(*shape, 16)}) for shape in [(2, 4, 5), (1, 7, 3)]]
    return graph_case(directory, build, ["x"], calls, frozen(FOLDED))


@case
def hidden_nan(directory: Path) -> Case:
    """A NaN that arises in the graph, and one in a batch norm's statistics, which a fused ReLU would hide."""
    kernel, variance = tf.Variable(floats(1, 1, 2, 2)), tf.Variable([1.0, np.nan])

    @signature(x=([None, 2, 2, 2], tf.float32))
    def convolve(x: tf.Tensor) -> Tensors:
        root, plain = (tf.nn.conv2d(image, kernel, 1, "SAME") for image in (tf.sqrt(x), x))
        return {"root": tf.nn.relu6(root * [2.0, 3.0]), "normal": tf.nn.relu6(plain * tf.math.rsqrt(variance))}

    save(directory, {SERVE: convolve}, kernel=kernel, variance=variance)
    return serve({"x": floats(3, 2, 2, 2)}, extra=frozen(FOLDED))


@case
def broadcast_residual(directory: Path) -> Case:
    """A sum that looks like a skip connection but broadcasts, and a scale that varies with the position."""
    kernel, scale = tf.Variable(floats(1, 1, 3, 3)), tf.Variable(floats(4, 1, 1))

    @signature(a=([None, 4, 4, 3], tf.float32), b=([None, 4, 4, 3], tf.float32))
    def add(a: tf.Tensor, b: tf.Tensor) -> Tensors:
        return {"sum": tf.nn.conv2d(a, kernel, 1, "SAME") + b, "scaled": tf.nn.conv2d(b, kernel, 1, "SAME") * scale}

    save(directory, {SERVE: add}, kernel=kernel, scale=scale)
    calls = [{"a": floats(m, 4, 4, 3), "b": floats(n, 4, 4, 3)} for m, n in [(1, 3), (3, 1), (2, 2)]]
    return serve(*calls, extra=frozen(absent=(RESIDUALS, FOLDED)))


@case
def dense_spellings(directory: Path) -> Case:
    """Products with constant weights as einsum, tensordot, batched and transposed matmul, with two varying axes."""
    heads, merge, plain = tf.Variable(floats(6, 2, 4)), tf.Variable(floats(2, 4, 5)), tf.Variable(floats(6, 6))
    bias, wide = tf.Variable(floats(2, 4)), tf.Variable(floats(6, 600))

    @signature(x=([None, None, 6], tf.float32))
    def multiply(x: tf.Tensor) -> Tensors:
        split = tf.einsum("abc,cde->abde", x, heads) + bias
        return {
            "einsum": tf.einsum("abde,def->abf", tf.nn.relu(split), merge),
            "ellipsis": tf.einsum("...c,cd->...d", x, plain) * 0.5,
            "tensordot": tf.tensordot(x, plain, 1) + plain[0],
            "transposed": tf.matmul(x, plain, transpose_b=True),
            "wide": tf.nn.relu6(tf.reduce_sum(x, 1) @ wide + 1),
            "not_dense": tf.einsum("abc,cd->adb", x, plain),
        }

    save(directory, {SERVE: multiply}, heads=heads, merge=merge, plain=plain, bias=bias, wide=wide)
    calls = ({"x": floats(*shape, 6)} for shape in [(2, 3), (1, 5), (0, 4), (2, 0)])
    return serve(*calls, atol=1e-4, extra=frozen(DENSE, FOLDED))


@case
def gelu(directory: Path) -> Case:
    """Exact and approximate GELU as TensorFlow and as BERT's code write them, and a near miss."""
    weights = [tf.Variable(floats(5, 7)) for _ in range(4)]

    @signature(x=([None, 5], tf.float32))
    def activate(x: tf.Tensor) -> Tensors:
        a, b, c, d = (x @ w + 0.25 for w in weights)
        return {
            "exact": tf.nn.gelu(a),
            "approximate": tf.nn.gelu(b, approximate=True),
            "bert": c * (0.5 * (1.0 + tf.math.erf(c / tf.sqrt(2.0)))),
            "near_miss": d * (0.5 * (1.0 + tf.math.erf(d / 1.5))),
        }

    save(directory, {SERVE: activate}, weights=weights)
    return serve({"x": floats(9, 5)}, extra=frozen() | {"onednn": ["GELU fused into layers"]})


@case
def last_token(directory: Path) -> Case:
    """Residual blocks with layer norms, of which only the last position is kept."""
    tokens = keras.Input((5, 8), name="tokens")
    x = layers.LayerNormalization()(tokens + layers.MultiHeadAttention(2, 4)(tokens, tokens))
    x = layers.LayerNormalization()(x + layers.Dense(8)(layers.Dense(16, activation="relu")(x)))
    model = keras.Model(tokens, layers.Dense(3)(layers.Dense(8, activation="tanh")(x)[:, -1, :]))
    randomise(model)
    export(directory, model)
    expected = frozen(DENSE, SKIPPED, "static shapes") | {"onednn": ["fused layer norms"]}
    return serve(*({"tokens": floats(n, 5, 8)} for n in (3, 1, 0)), atol=1e-4, extra=expected)


@case
def embeddings(directory: Path) -> Case:
    """Tables of different sizes, Keras's negative ids, and ids just outside their own table."""
    sizes = {"a": 7, "b": 3, "c": 11, "d": 5}
    ids = {name: keras.Input((), dtype="int64", name=name) for name in sizes}
    parts = [layers.Embedding(size, 4, "he_normal")(ids[name]) for name, size in sizes.items()]
    export(directory, keras.Model(ids, layers.Dense(2)(layers.Concatenate()(parts))))
    good = {name: np.array([0, size - 1, -1, -size]) for name, size in sizes.items()}
    outside = [good | {"b": np.array([0, 1, 2, bad])} for bad in (3, -4, 2**62)]
    calls = [Call(SERVE, good), *(Call(SERVE, bad, error="is not in [0, ") for bad in outside)]
    empty = Call(SERVE, {name: np.zeros(0, np.int64) for name in sizes})
    return Case("saved_model", [*calls, empty], extra=frozen(LOOKUPS, "inputs joined before the call"))


@case
def features(directory: Path) -> Case:
    """Columns that are normalised one by one, int32 ids read with ResourceGather, and inputs of several widths."""
    tables = [tf.Variable(floats(4 + i, 3)) for i in range(3)]
    specs = {f"n{i}": ([None, 1], tf.float32) for i in range(3)} | {f"i{i}": ([None], tf.int32) for i in range(3)}

    def rank(inputs: Tensors) -> Tensors:
        numbers = [tf.math.log1p(tf.abs(inputs[f"n{i}"] - i)) / (i + 2.0) for i in range(3)]
        rows = [tf.gather(table, inputs[f"i{i}"]) for i, table in enumerate(tables)]
        return {"y": tf.concat([*numbers, *rows, inputs["v2"], inputs["v3"]], 1)}

    specs |= {f"v{n}": ([None, n], tf.float32) for n in (2, 3)}
    traced = tf.function(rank, input_signature=[{name: tf.TensorSpec(*spec, name) for name, spec in specs.items()}])
    save(directory, {SERVE: traced}, tables=tables)
    values = {f"n{i}": floats(4, 1) for i in range(3)} | {f"i{i}": np.int32([0, 3 + i, 1, 2]) for i in range(3)}
    values |= {f"v{n}": floats(4, n) for n in (2, 3)}
    calls = [Call(SERVE, values), Call(SERVE, values | {"i1": np.int32([0, -1, 1, 2])}, error="is not in [0, ")]
    return Case("saved_model", calls, extra=frozen(LOOKUPS, "arithmetic on features stacked"))


@case
def checked_reshape(directory: Path) -> Case:
    """A reshape that is the only thing to refuse some inputs."""

    @signature(x=([None], tf.float32), like=([None, 2], tf.float32))
    def reshape(x: tf.Tensor, like: tf.Tensor) -> Tensors:
        return {"like": tf.reshape(x, tf.shape(like))}

    save(directory, {SERVE: reshape})
    calls = [Call(SERVE, {"x": floats(4), "like": floats(2, 2)})]
    calls.append(Call(SERVE, {"x": floats(4), "like": floats(3, 2)}, error="Input to reshape"))
    return Case("saved_model", calls, extra=frozen())


@case
def shared_state(directory: Path) -> Case:
    """One signature fills a table that a second reads; a third touches neither and loops over a large variable."""
    table, matrix = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1), tf.Variable(0.1 * floats(80, 80))

    @signature(x=([None, 80], tf.float32), steps=([], tf.int32))
    def power(x: tf.Tensor, steps: tf.Tensor) -> Tensors:
        return {"y": tf.while_loop(lambda i, _: i < steps, lambda i, y: (i + 1, y @ matrix), (0, x))[1]}

    @signature(key=([], tf.string), value=([], tf.int64))
    def put(key: tf.Tensor, value: tf.Tensor) -> Tensors:
        table.insert(key, value)
        return {"size": table.size()}

    @signature(key=([], tf.string))
    def get(key: tf.Tensor) -> Tensors:
        return {"value": table.lookup(key)}

    save(directory, {SERVE: power, "put": put, "get": get}, table=table, matrix=matrix)
    calls = [Call(SERVE, {"x": floats(2, 80), "steps": np.int32(3)}), Call("get", {"key": "k"})]
    calls += [Call("put", {"key": "k", "value": np.int64(5)}), Call("get", {"key": "k"})]
    return Case("saved_model", calls, extra=frozen())


@case
def seeded_random(directory: Path) -> Case:
    """A seeded generator, whose sequence goes on from call to call."""

    @signature(count=([], tf.int32))
    def draw(count: tf.Tensor) -> Tensors:
        return {"sample": tf.raw_ops.RandomUniform(shape=[count], dtype=tf.float32, seed=3, seed2=4)}

    save(directory, {SERVE: draw})
    return serve({"count": np.int32(4)}, {"count": np.int32(4)}, extra=AS_SAVED)


@case
def v1_loop(directory: Path) -> Case:
    """A TF1 loop, once endless, and a placeholder with a default."""

    def build() -> Any:
        count, step = v1.placeholder(tf.int64, [], "count"), v1.placeholder_with_default(0.5, [], "step")
        return tf.while_loop(lambda i, _: i < count, lambda i, x: (i + 1, x + step), (np.int64(0), 0.0))[1]

    calls = [Call(None, {"count": np.int64(4)}), Call(None, {"count": np.int64(10**15)}, endless=True)]
    calls.append(Call(None, {"count": np.int64(3), "step": np.float32(2)}))
    v1.disable_control_flow_v2()
    try:
        return graph_case(directory, build, ["count", "step"], calls, AS_SAVED)
    finally:
        v1.enable_control_flow_v2()


@case
def open_sizes(directory: Path) -> Case:
    """Images of any size through a pool, a depthwise layer and a transposed convolution."""
    image = keras.Input((None, None, 3), name="image")
    x = layers.MaxPooling2D(3, 2)(layers.Conv2D(4, 3, padding="same", activation="relu")(image))
    x = layers.BatchNormalization()(layers.DepthwiseConv2D(3, padding="same")(x))
    model = keras.Model(image, layers.Conv2DTranspose(2, 3, 2)(x))
    randomise(model)
    export(directory, model)
    return serve({"image": floats(2, 8, 9, 3)}, {"image": floats(1, 3, 3, 3)}, atol=1e-4, extra=frozen(FOLDED))


@case
def open_rank(directory: Path) -> Case:
    """A tensor of any rank, convolved in one branch only, and so in a function."""
    kernel = tf.Variable(floats(2, 2, 3, 3))

    @signature(image=(None, tf.float32), convolve=([], tf.bool))
    def choose(image: tf.Tensor, convolve: tf.Tensor) -> Tensors:
        return {"y": tf.cond(convolve, lambda: tf.nn.conv2d(image, kernel, 1, "SAME"), lambda: -image)}

    save(directory, {SERVE: choose}, kernel=kernel)
    calls = [{"image": floats(1, 4, 4, 3), "convolve": np.True_}, {"image": floats(4, 3), "convolve": np.False_}]
    return serve(*calls, extra=frozen())


@case
def open_placeholder(directory: Path) -> Case:
    """A frozen graph whose placeholder has no shape, and which records none."""

    def build() -> Any:
        x = tf.nn.conv2d(v1.placeholder(tf.float32, None, "image") * 0.5, floats(2, 2, 3, 4), 1, "SAME")
        return tf.nn.max_pool2d(tf.nn.bias_add(x, floats(4)), 2, 1, "VALID")

    return graph_case(directory, build, ["image"], [Call(None, {"image": floats(2, 4, 5, 3)})], frozen())


@case
def open_signal(directory: Path) -> Case:
    """The spectrum of a signal of any length."""

    @signature(signal=([None], tf.float32))
    def spectrum(signal: tf.Tensor) -> Tensors:
        return {"y": tf.abs(tf.signal.rfft(signal, [tf.size(signal) // 2]))}

    save(directory, {SERVE: spectrum})
    return serve({"signal": floats(16)}, {"signal": floats(6)}, extra=frozen())


@case
def instance_norm(directory: Path) -> Case:
    """An instance norm, in the form that TensorFlow fuses into one kernel."""
    gamma, beta = floats(3), floats(3)

    @signature(image=([None, 4, 4, 3], tf.float32))
    def normalise(image: tf.Tensor) -> Tensors:
        mean, variance = tf.nn.moments(image, [1, 2], keepdims=True)
        return {"y": tf.nn.batch_normalization(image, mean, variance, beta, gamma, 1e-3)}

    save(directory, {SERVE: normalise})
    return serve({"image": floats(2, 4, 4, 3)}, atol=1e-4, extra=frozen())


@case
def given_splits(directory: Path) -> Case:
    """A ragged tensor from a caller's values and splits, padded."""

    @signature(values=([None], tf.float32), splits=([None], tf.int64))
    def pad(values: tf.Tensor, splits: tf.Tensor) -> Tensors:
        return {"y": tf.RaggedTensor.from_row_splits(values, splits, validate=False).to_tensor()}

    save(directory, {SERVE: pad})
    return serve({"values": floats(4), "splits": np.int64([0, 1, 1, 4])}, extra=frozen())


def main() -> None:
    root = cases.parse_output_directory(__doc__) / "tensorflow_graphs"
    for make in CASES:
        keras.backend.clear_session()
        keras.utils.set_random_seed(cases.SEED)
        cases.write_case(root / make.__name__, make, load, flatten)


if __name__ == "__main__":
    main()
