"""Runs the manual's Keras 3 export recipes, and writes what they save to OUT/recipes as cases."""

import os

import keras
import numpy as np
import tensorflow as tf

import cases
from cases import Call, Case, floats
from make_tensorflow import flatten, load
from recipe_cases import in_directory


def keras_export() -> Case:
    """The recipe for model.export, with named inputs and outputs."""
    inputs = {"item": keras.Input((), dtype="int64", name="item"), "features": keras.Input((4,), name="features")}
    joined = keras.layers.Concatenate()([keras.layers.Embedding(100, 8)(inputs["item"]), inputs["features"]])
    model = keras.Model(inputs, {"scores": keras.layers.Dense(3, activation="softmax")(joined)})
    model.export("model")

    return Case("saved_model", [Call("serving_default", {"item": np.array([3, 99, 0]), "features": floats(3, 4)})])


def keras_file() -> Case:
    """The recipe that converts a .keras file, and names its input."""
    keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)]).save("model.keras")

    model = keras.saving.load_model("model.keras", compile=False)
    model.export("model", input_signature=[tf.TensorSpec((None, 4), tf.float32, name="features")])

    os.remove("model.keras")
    return Case("saved_model", [Call("serving_default", {"features": floats(5, 4)})])


def keras_endpoints() -> Case:
    """The recipe for several functions, one of which takes text."""
    cities = keras.layers.StringLookup(vocabulary=["Oslo", "東京"])
    cities.build((None,))
    model = keras.Sequential([keras.Input((), dtype="int64"), keras.layers.Embedding(3, 2)])

    archive = keras.export.ExportArchive()
    archive.track(cities)
    archive.track(model)
    by_name, by_id = tf.TensorSpec((None,), tf.string, "city"), tf.TensorSpec((None,), tf.int64, "id")
    archive.add_endpoint("by_name", lambda city: {"vector": model(cities(city))}, [by_name])
    archive.add_endpoint("by_id", lambda id: {"vector": model(id)}, [by_id])
    archive.write_out("model")

    names = {"city": np.array(["東京", "Lima", "Oslo"])}
    return Case("saved_model", [Call("serving_default", names), Call("by_id", {"id": np.array([2, 1])})])


def main() -> None:
    root = cases.parse_output_directory(__doc__).resolve() / "recipes"
    for recipe in (keras_export, keras_file, keras_endpoints):
        keras.backend.clear_session()
        keras.utils.set_random_seed(cases.SEED)
        cases.write_case(root / recipe.__name__, in_directory(recipe), load, flatten)


if __name__ == "__main__":
    main()
