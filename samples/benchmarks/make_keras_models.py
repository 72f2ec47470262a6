"""Writes the architectures of make_real_models.py in Keras, as SavedModels with seeded random weights.

    python make_keras_models.py OUTPUT_DIRECTORY [NAME...]

Run make_real_models.py on the same directory first, because these models take its inputs. Each is keras/NAME/, with
keras/NAME.inputs/INPUT.npy. Needs TensorFlow 2.18.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor, layers, ops

IMAGE_SHAPE = (224, 224, 3)
CLASS_COUNT = 1000


class PositionEmbedding(layers.Layer):
    def __init__(self, max_length: int) -> None:
        super().__init__()
        self.max_length = max_length

    def build(self, shape: tuple[int | None, ...]) -> None:
        self.table = self.add_weight(shape=(self.max_length, shape[-1]), initializer="random_normal")

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        return tokens + self.table[: ops.shape(tokens)[1]]


class ClassToken(layers.Layer):
    def build(self, shape: tuple[int | None, ...]) -> None:
        self.token = self.add_weight(shape=(1, 1, shape[-1]), initializer="random_normal")

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        return ops.concatenate([ops.tile(self.token, [ops.shape(tokens)[0], 1, 1]), tokens], axis=1)


def apply_feed_forward(tokens: KerasTensor) -> KerasTensor:
    width = tokens.shape[-1]
    return layers.Dense(width)(layers.Dense(4 * width, activation="gelu")(tokens))


def create_encoder(width: int, layer_count: int) -> keras.Model:
    ids = keras.Input((None,), dtype="int64", name="ids")
    mask = keras.Input((None,), dtype="int64", name="mask")
    visible = ops.expand_dims(ops.not_equal(mask, 0), 1)
    tokens = layers.LayerNormalization(epsilon=1e-12)(PositionEmbedding(512)(layers.Embedding(30_522, width)(ids)))
    for _ in range(layer_count):
        attended = layers.MultiHeadAttention(12, width // 12)(tokens, tokens, attention_mask=visible)
        tokens = layers.LayerNormalization(epsilon=1e-12)(tokens + attended)
        tokens = layers.LayerNormalization(epsilon=1e-12)(tokens + apply_feed_forward(tokens))
    weights = ops.cast(ops.expand_dims(mask, -1), "float32")
    return keras.Model({"ids": ids, "mask": mask}, ops.sum(tokens * weights, 1) / ops.sum(weights, 1))


def create_vision_transformer() -> keras.Model:
    image = keras.Input(IMAGE_SHAPE, name="image")
    patches = layers.Reshape((196, 768))(layers.Conv2D(768, 16, 16)(image))
    tokens = PositionEmbedding(197)(ClassToken()(patches))
    for _ in range(12):
        normalized = layers.LayerNormalization(epsilon=1e-6)(tokens)
        tokens = tokens + layers.MultiHeadAttention(12, 64)(normalized, normalized)
        tokens = tokens + apply_feed_forward(layers.LayerNormalization(epsilon=1e-6)(tokens))
    return keras.Model({"image": image}, layers.Dense(CLASS_COUNT)(layers.LayerNormalization(epsilon=1e-6)(tokens)[:, 0]))


def convolve(features: KerasTensor, filter_count: int, size: int, stride: int = 1) -> KerasTensor:
    return layers.BatchNormalization()(layers.Conv2D(filter_count, size, stride, "same", use_bias=False)(features))


def create_resnet() -> keras.Model:
    """Strides in the 3 x 3 convolutions, as torchvision does; keras.applications.ResNet50 does less arithmetic."""
    image = keras.Input(IMAGE_SHAPE, name="image")
    features = layers.MaxPooling2D(3, 2, "same")(ops.relu(convolve(image, 64, 7, 2)))
    for width, block_count in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        for block in range(block_count):
            stride = 2 if block == 0 and width > 64 else 1
            shortcut = convolve(features, 4 * width, 1, stride) if block == 0 else features
            features = ops.relu(convolve(ops.relu(convolve(features, width, 1)), width, 3, stride))
            features = ops.relu(shortcut + convolve(features, 4 * width, 1))
    return keras.Model({"image": image}, layers.Dense(CLASS_COUNT)(layers.GlobalAveragePooling2D()(features)))


def create_mobilenet() -> keras.Model:
    image = keras.Input(IMAGE_SHAPE, name="image")
    network = keras.applications.MobileNetV3Large(
        IMAGE_SHAPE, weights=None, classifier_activation=None, include_preprocessing=False
    )
    return keras.Model({"image": image}, network(image))


def calibrate_batch_norm(model: keras.Model) -> None:
    """Sets the statistics from one batch, so that activations neither vanish nor overflow."""
    pending = list(model.layers)
    found = False
    for layer in pending:
        pending.extend(getattr(layer, "layers", []))
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
            found = True
    if found:
        model({"image": keras.random.normal((4, *IMAGE_SHAPE))}, training=True)


MODELS: dict[str, Callable[[], keras.Model]] = {
    "minilm_query": lambda: create_encoder(384, 6),
    "minilm_batch": lambda: create_encoder(384, 6),
    "bert_base": lambda: create_encoder(768, 12),
    "mobilenet_v3": create_mobilenet,
    "resnet50": create_resnet,
    "vit_b_16": create_vision_transformer,
}


def write_model(output_directory: Path, name: str) -> None:
    keras.utils.set_random_seed(0)
    model = MODELS[name]()
    calibrate_batch_norm(model)
    input_directory = output_directory / "keras" / f"{name}.inputs"
    input_directory.mkdir(parents=True, exist_ok=True)
    for key in model.input:
        value = np.load(output_directory / f"{name}.inputs" / f"{key}.npy")
        np.save(input_directory / f"{key}.npy", value.transpose(0, 2, 3, 1).copy() if key == "image" else value)
    specs = {key: tf.TensorSpec(value.shape, value.dtype, key) for key, value in model.input.items()}
    model.export(str(output_directory / "keras" / name), input_signature=[specs], verbose=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes real-size Keras models for the benchmark.")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    for model_name in arguments.names or MODELS:
        write_model(arguments.output_directory, model_name)
        print(model_name, flush=True)
