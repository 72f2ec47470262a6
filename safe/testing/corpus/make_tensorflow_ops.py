"""python make_tensorflow_ops.py OUTPUT_DIRECTORY: one GraphDef of many ops whose every operand is an input.

ops.pb has the nodes NAME/input_N and NAME/output for each op. ops.npz has valid values under the same names, with
Python's result. The tests replace one input at a time with hostile values.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

raw, random = tf.raw_ops, np.random.default_rng(0)


def floats(*shape: int) -> np.ndarray:
    return random.random(shape, np.float32)


def ints(value: Any) -> np.ndarray:
    return np.array(value, np.int32)


def longs(value: Any) -> np.ndarray:
    return np.array(value, np.int64)


def on_sparse(function: Callable[..., Any], *others: Any, values: Any = None) -> tuple[Any, ...]:
    def call(indices: Any, elements: Any, shape: Any, *rest: Any) -> Any:
        return function(tf.SparseTensor(indices, elements, shape), *rest)

    return call, longs([[0, 0], [0, 2], [2, 1]]), floats(3) if values is None else values, longs([3, 4]), *others


def on_ragged(function: Callable[..., Any], *others: Any) -> tuple[Any, ...]:
    def call(values: Any, splits: Any, *rest: Any) -> Any:
        return function(tf.RaggedTensor.from_row_splits(values, splits, validate=False), *rest)

    return call, longs([1, 2, 0, 3]), longs([0, 1, 1, 4]), *others


def create_list(size: Any, index: Any, item: Any) -> Any:
    return tf.TensorArray(tf.float32, size, element_shape=[2]).write(index, item).stack()


image, matrix, vector = floats(1, 4, 4, 3), floats(3, 4), floats(4)
pixels, boxes = np.uint8(255 * floats(4, 4, 3)), np.float32([[0, 0, 0.5, 0.5], [0.2, 0.2, 1, 1]])
words, square = np.array(["ab c", "d"]), np.eye(3, dtype=np.float32) + 0.01 * floats(3, 3)
low, high, seed = np.float32(0), np.float32(1), ints([1, 2])

OPS: dict[str, tuple[Any, ...]] = {
    "fill": (lambda shape: tf.fill(shape, 1.0), ints([2, 3])),
    "empty": (lambda shape: raw.Empty(shape=shape, dtype=tf.float32, init=True), ints([2, 3])),
    "tile": (tf.tile, matrix, ints([2, 1])),
    "range": (tf.range, ints(0), ints(5), ints(1)),
    "float_range": (tf.range, low, high, np.float32(0.25)),
    "linspace": (lambda a, b, count: raw.LinSpace(start=a, stop=b, num=count), low, high, ints(3)),
    "random": (lambda shape: tf.shape(tf.random.uniform(shape)), ints([2])),
    "stateless_normal": (tf.random.stateless_normal, ints([2, 2]), seed),
    "stateless_poisson": (lambda rate: tf.random.stateless_poisson([4], seed, rate), vector),
    "stateless_gamma": (lambda alpha: tf.random.stateless_gamma([4], seed, alpha), vector),
    "categorical": (tf.random.stateless_categorical, matrix, ints(2), seed),
    "one_hot": (tf.one_hot, ints([0, 2]), ints(3)),
    "broadcast": (tf.broadcast_to, vector, ints([2, 4])),
    "pad": (tf.pad, matrix, ints([[1, 0], [0, 2]])),
    "mirror_pad": (lambda x, pads: tf.pad(x, pads, "REFLECT"), matrix, ints([[1, 0], [0, 2]])),
    "reshape": (tf.reshape, matrix, ints([2, 6])),
    "transpose": (tf.transpose, matrix, ints([1, 0])),
    "slice": (tf.slice, matrix, ints([1, 1]), ints([1, 2])),
    "strided_slice": (tf.strided_slice, matrix, ints([0, 1]), ints([2, 3]), ints([1, 1])),
    "split": (lambda x, sizes, axis: tf.split(x, sizes, axis, 2)[0], matrix, ints([1, 3]), ints(1)),
    "concat": (lambda x, y, axis: tf.concat([x, y], axis), matrix, matrix, ints(0)),
    "expand_dims": (tf.expand_dims, matrix, ints(1)),
    "reverse": (tf.reverse, matrix, ints([1])),
    "reverse_sequence": (lambda x, lengths: tf.reverse_sequence(x, lengths, 1, 0), matrix, ints([1, 4, 2])),
    "roll": (tf.roll, matrix, ints([1]), ints([1])),
    "repeat": (lambda x, counts: tf.repeat(x, counts, 0), vector, ints([1, 0, 2, 1])),
    "gather": (lambda x, ids, axis: raw.GatherV2(params=x, indices=ids, axis=axis), matrix, ints([1, 0]), ints(1)),
    "gather_nd": (tf.gather_nd, matrix, ints([[1, 2]])),
    "scatter_nd": (tf.scatter_nd, ints([[1], [3]]), floats(2), ints([5])),
    "tensor_scatter": (tf.tensor_scatter_nd_add, matrix, ints([[1, 2]]), floats(1)),
    "stitch": (lambda ids, x: tf.dynamic_stitch([ids], [x]), ints([1, 0, 3, 2]), vector),
    "partition": (lambda x, ids: tf.dynamic_partition(x, ids, 2)[0], vector, ints([0, 1, 0, 1])),
    "sum": (tf.reduce_sum, matrix, ints([1])),
    "argmax": (tf.argmax, matrix, ints(1)),
    "cumsum": (tf.cumsum, matrix, ints(1)),
    "top_k": (lambda x, count: tf.math.top_k(x, count).values, matrix, ints(2)),
    "in_top_k": (tf.math.in_top_k, ints([0, 1, 2]), matrix, ints(2)),
    "nth_element": (lambda x, index: raw.NthElement(input=x, n=index), matrix, ints(1)),
    "unique": (lambda x, axis: raw.UniqueV2(x=x, axis=axis).y, ints([[1, 2], [1, 2]]), ints([0])),
    "search_sorted": (tf.searchsorted, np.sort(matrix), floats(3, 2)),
    "unravel": (tf.unravel_index, ints([1, 5]), ints([2, 3])),
    "invert_permutation": (tf.math.invert_permutation, ints([1, 2, 0])),
    "integer_division": (lambda x, y: x // y + x % y + tf.truncatediv(x, y) + tf.truncatemod(x, y), ints([-(2**31), 4]), ints([3, 2])),
    "integer_power": (tf.pow, ints([2, 3]), ints([2, 1])),
    "bincount": (lambda x: tf.math.bincount(x), ints([1, 3, 1])),
    "dense_bincount": (lambda x, size: raw.DenseBincount(input=x, size=size, weights=floats(0)), ints([[1, 3]]), ints(4)),
    "histogram": (tf.histogram_fixed_width, vector, np.float32([0, 1]), ints(3)),
    "segment_sum": (tf.math.segment_sum, matrix, ints([0, 0, 1])),
    "unsorted_segment_max": (tf.math.unsorted_segment_max, matrix, ints([1, 0, 1]), ints(2)),
    "sparse_segment_mean": (tf.sparse.segment_mean, matrix, ints([0, 2]), ints([0, 1])),
    "sparse_segment_sum": (tf.sparse.segment_sum, matrix, ints([0, 2]), ints([0, 1]), ints(3)),
    "sequence_mask": (tf.sequence_mask, ints([1, 3])),
    "diagonal": (lambda x, offset: tf.linalg.diag(x, k=offset), vector, ints(1)),
    "diagonal_part": (lambda x, offset: tf.linalg.diag_part(x, k=offset), matrix, ints(1)),
    "band_part": (tf.linalg.band_part, matrix, ints(1), ints(0)),
    "cross_entropy": (tf.nn.sparse_softmax_cross_entropy_with_logits, ints([0, 3, 1]), matrix),
    "tensor_list": (create_list, ints(2), ints(1), floats(2)),
    "space_to_batch": (tf.space_to_batch, image, ints([2, 2]), ints([[0, 0], [1, 1]])),
    "batch_to_space": (tf.batch_to_space, floats(4, 2, 2, 1), ints([2, 2]), ints([[0, 0], [1, 0]])),
    "logarithm": (lambda x: tf.math.real(tf.linalg.logm(tf.cast(x, tf.complex64))), square),
    "square_root": (tf.linalg.sqrtm, square),
    "inverse": (tf.linalg.inv, square),
    "solve": (tf.linalg.solve, square, matrix),
    "cholesky": (tf.linalg.cholesky, square),
    "determinant": (tf.linalg.det, square),
    "singular_values": (lambda x: tf.linalg.svd(x, compute_uv=False), matrix),
    "eigenvalues": (tf.linalg.eigvalsh, square),
    "qr": (lambda x: tf.abs(tf.linalg.qr(x).r), matrix),
    "rfft": (lambda x, length: tf.abs(raw.RFFT(input=x, fft_length=length)), vector, ints([4])),
    "stft": (lambda x: tf.abs(tf.signal.stft(x, 4, 2)), floats(8)),
    "spectrogram": (lambda x: raw.AudioSpectrogram(input=x, window_size=4, stride=2), floats(8, 1)),
    "mfcc": (lambda x, rate: raw.Mfcc(spectrogram=x, sample_rate=rate), floats(1, 1, 65), ints(16000)),
    "encode_wav": (lambda x, rate: tf.strings.length(tf.audio.encode_wav(x, rate)), floats(4, 1), ints(8000)),
    "ctc_loss": (
        lambda x, where, labels, lengths: raw.CTCLoss(inputs=x, labels_indices=where, labels_values=labels, sequence_length=lengths).loss,
        floats(4, 1, 3), longs([[0, 0], [0, 1]]), ints([0, 1]), ints([4]),
    ),
    "ctc_greedy": (lambda x, lengths: tf.nn.ctc_greedy_decoder(x, lengths)[1], floats(4, 1, 3), ints([4])),
    "ctc_beam": (lambda x, lengths: tf.nn.ctc_beam_search_decoder(x, lengths, 2)[1], floats(4, 1, 3), ints([4])),
    "resize": (tf.image.resize, image, ints([2, 3])),
    "resize_nearest": (lambda x, size: tf.image.resize(x, size, "nearest"), image, ints([2, 3])),
    "resize_bicubic": (lambda x, size: tf.image.resize(x, size, "bicubic"), image, ints([2, 3])),
    "resize_area": (lambda x, size: tf.image.resize(x, size, "area"), image, ints([2, 3])),
    "resize_lanczos": (lambda x, size: tf.image.resize(x, size, "lanczos3", antialias=True), image, ints([2, 3])),
    "crop_and_resize": (tf.image.crop_and_resize, image, boxes, ints([0, 0]), ints([2, 2])),
    "glimpse": (tf.image.extract_glimpse, image, ints([2, 2]), floats(1, 2)),
    "transform": (
        lambda x, how, size: raw.ImageProjectiveTransformV3(images=x, transforms=how, output_shape=size, fill_value=0.0, interpolation="BILINEAR", fill_mode="REFLECT"),
        image, np.float32([[1, 0, 1, 0, 1, 0, 0, 0]]), ints([3, 3]),
    ),
    "patches": (lambda x: tf.image.extract_patches(x, [1, 2, 2, 1], [1] * 4, [1] * 4, "VALID"), image),
    "draw_boxes": (tf.image.draw_bounding_boxes, image, boxes[None], floats(1, 4)),
    "adjust_hue": (lambda x, delta: tf.image.adjust_saturation(tf.image.adjust_hue(x, delta), delta), image, np.float32(0.2)),
    "adjust_contrast": (tf.image.adjust_contrast, image, np.float32(0.5)),
    "suppression": (tf.image.non_max_suppression, boxes, floats(2), ints(2), np.float32(0.5)),
    "padded_suppression": (
        lambda where, scores, count: raw.NonMaxSuppressionV4(boxes=where, scores=scores, max_output_size=count, iou_threshold=0.5, score_threshold=0.0, pad_to_max_output_size=True)[0],
        boxes, floats(2), ints(3),
    ),
    "combined_suppression": (
        lambda *operands: tf.image.combined_non_max_suppression(*operands)[0],
        boxes[None, :, None], floats(1, 2, 2), ints(2), ints(3),
    ),
    "encode_png": (lambda x: tf.io.decode_png(tf.io.encode_png(x)), pixels),
    "encode_computed_png": (lambda x: tf.io.decode_png(tf.io.encode_png(tf.cast(255 * x, tf.uint8))), image[0]),
    "encode_computed_jpeg": (lambda x: tf.shape(tf.io.decode_jpeg(tf.io.encode_jpeg(tf.cast(255 * x, tf.uint8)))), image[0]),
    "encode_jpeg": (lambda x: tf.shape(tf.io.decode_jpeg(tf.io.encode_jpeg(x))), pixels),
    "jpeg_quality": (lambda x, quality: tf.shape(tf.image.adjust_jpeg_quality(x, quality)), pixels, ints(50)),
    "crop_jpeg": (lambda window: tf.shape(tf.io.decode_and_crop_jpeg(tf.io.encode_jpeg(pixels), window)), ints([0, 0, 2, 2])),
    "convolution": (lambda x, kernel: tf.nn.conv2d(x, kernel, 1, "VALID"), image, floats(2, 2, 3, 2)),
    "convolution_3d": (lambda x, kernel: tf.nn.conv3d(x, kernel, [1] * 5, "VALID"), floats(1, 2, 2, 2, 1), floats(2, 2, 2, 1, 2)),
    "transposed_convolution": (lambda x, size: tf.nn.conv2d_transpose(x, np.ones((2, 2, 1, 3), np.float32), size, 2), image, ints([1, 8, 8, 1])),
    "depthwise": (lambda x, kernel: tf.nn.depthwise_conv2d(x, kernel, [1] * 4, "VALID"), image, floats(2, 2, 3, 1)),
    "average_pool": (lambda x: tf.nn.avg_pool2d(x, 3, 1, "VALID"), image),
    "max_pool": (lambda x, size: raw.MaxPoolV2(input=x, ksize=size, strides=size, padding="VALID"), image, ints([1, 2, 2, 1])),
    "argmax_pool": (lambda x: tf.nn.max_pool_with_argmax(x, 3, 1, "VALID")[0], image),
    "dilation": (lambda x, kernel: tf.nn.dilation2d(x, kernel, [1] * 4, "VALID", "NHWC", [1] * 4), image, floats(2, 2, 3)),
    "response_norm": (tf.nn.local_response_normalization, image),
    "batch_norm": (lambda x, scale: tf.compat.v1.nn.fused_batch_norm(x, scale, scale, scale, scale, is_training=False)[0], image, floats(3)),
    "fake_quantize": (tf.quantization.fake_quant_with_min_max_vars, matrix, low, high),
    "quantize": (lambda x, a, b, bits: raw.QuantizeAndDequantizeV3(input=x, input_min=a, input_max=b, num_bits=bits), matrix, low, high, ints(8)),
    "dequantize": (lambda x, a, b: tf.quantization.dequantize(*tf.quantization.quantize(x, a, b, tf.quint8)), matrix, low, high),
    "sparse_to_dense": on_sparse(tf.sparse.to_dense),
    "sparse_unchecked": on_sparse(lambda x: tf.sparse.to_dense(x, validate_indices=False)),
    "sparse_product": on_sparse(tf.sparse.sparse_dense_matmul, floats(4, 2)),
    "sparse_sum": on_sparse(tf.sparse.reduce_sum, ints([1])),
    "sparse_max": on_sparse(lambda x: tf.sparse.reduce_max(x, 0, output_is_sparse=True)),
    "sparse_softmax": on_sparse(tf.sparse.softmax),
    "sparse_reorder": on_sparse(tf.sparse.transpose),
    "sparse_reshape": on_sparse(tf.sparse.reshape, longs([2, 6])),
    "sparse_slice": on_sparse(tf.sparse.slice, longs([0, 1]), longs([3, 2])),
    "sparse_split": on_sparse(lambda x: tf.sparse.split(x, 2, 1)[0]),
    "sparse_concat": on_sparse(lambda x: tf.sparse.concat(1, [x, x])),
    "sparse_add": on_sparse(lambda x: tf.sparse.maximum(tf.sparse.add(x, x), x)),
    "sparse_dense_add": on_sparse(tf.sparse.add, matrix),
    "sparse_scale": on_sparse(lambda x, y: x * y, matrix),
    "sparse_fill": on_sparse(lambda x: tf.sparse.fill_empty_rows(x, 1.0)[0]),
    "sparse_lookup": on_sparse(lambda ids: tf.nn.safe_embedding_lookup_sparse(tf.ones([4, 2]), ids), values=longs([1, 3, 0])),
    "sparse_bincount": on_sparse(lambda x: tf.math.bincount(x, axis=-1), values=ints([1, 3, 0])),
    "sparse_count": on_sparse(lambda x: tf.sparse.bincount(x, axis=-1), values=ints([1, 3, 0])),
    "sparse_cross": on_sparse(lambda x: tf.sparse.cross_hashed([x, x], 5), values=longs([1, 3, 0])),
    "sparse_serialize": on_sparse(lambda x: tf.io.deserialize_many_sparse(tf.io.serialize_many_sparse(x), tf.float32)),
    "sparse_intersection": on_sparse(lambda x: tf.sets.intersection(x, x), values=longs([1, 3, 0])),
    "sparse_set_size": on_sparse(tf.sets.size, values=longs([1, 3, 0])),
    "edit_distance": on_sparse(lambda x: tf.edit_distance(x, x, False), values=longs([1, 3, 0])),
    "ragged_to_tensor": on_ragged(lambda x, shape: x.to_tensor(shape=shape), longs([3, 2])),
    "ragged_to_sparse": on_ragged(lambda x: x.to_sparse()),
    "ragged_gather": on_ragged(lambda x, ids: tf.gather(x, ids).values, ints([2, 0])),
    "ragged_sum": on_ragged(lambda x: tf.reduce_sum(x, 1)),
    "ragged_bincount": on_ragged(lambda x: tf.math.bincount(x, axis=-1)),
    "ragged_cross": on_ragged(lambda x: tf.ragged.cross_hashed([x, x], 5).values),
    "ragged_encode": on_ragged(lambda x: tf.strings.length(tf.strings.unicode_encode(tf.cast(x, tf.int32), "UTF-8"))),
    "ragged_ngrams": on_ragged(lambda x: tf.strings.length(tf.strings.ngrams(tf.strings.as_string(x), 2).values)),
    "ragged_range": (lambda limits: tf.ragged.range(limits).values, ints([2, 3])),
    "ragged_row_ids": (lambda x, ids, count: tf.RaggedTensor.from_value_rowids(x, ids, count, validate=False).to_tensor(), vector, longs([0, 0, 2, 2]), longs(3)),
    "ragged_nested_ids": (
        lambda x, outer, inner: tf.RaggedTensor.from_nested_value_rowids(x, [outer, inner], [2, 5], validate=False).to_tensor(),
        floats(2), longs([0, 0, 0, 1, 1]), longs([1, 4]),
    ),
    "ragged_mixed": (
        lambda x, splits, ids: tf.RaggedTensor.from_row_splits(tf.RaggedTensor.from_value_rowids(x, ids, 5, validate=False), splits, validate=False).to_tensor(),
        floats(2), longs([0, 3, 5]), longs([1, 4]),
    ),
    "substring": (lambda x, start, length: tf.strings.length(tf.strings.substr(x, start, length, "UTF8_CHAR")), words, ints(0), ints(2)),
    "string_split": (lambda x: tf.strings.length(tf.strings.split(x).values), words),
    "string_join": (lambda x, axis: tf.strings.length(tf.strings.reduce_join(x, axis)), words, ints(0)),
    "segment_join": (lambda *operands: tf.strings.length(tf.strings.unsorted_segment_join(*operands)), words, ints([1, 0]), ints(2)),
    "unicode_decode": (lambda x: tf.strings.unicode_decode(x, "UTF-8").values, words),
    "decode_raw": (lambda x, length: tf.io.decode_raw(x, tf.uint8, fixed_length=length), words, ints(4)),
    "parse_example": (
        lambda key: raw.ParseExample(serialized=[b""], names=tf.zeros([0], tf.string), sparse_keys=[], dense_keys=[key], dense_defaults=[[1.0]], sparse_types=[], dense_shapes=[[1]]).dense_values[0],
        np.array("key"),
    ),
}
# The inputs of these have an unknown rank. Most others have a known rank and unknown sizes.
UNKNOWN_RANK = {"quantize", "parse_example", "fake_quantize", "top_k", "suppression", "encode_png"}
# Python can build these only from inputs of known sizes.
KNOWN_SIZES = {"space_to_batch", "batch_to_space"}


def main() -> None:
    arrays = {}
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        for name, (function, *values) in OPS.items():
            with tf.name_scope(name):
                inputs = [
                    tf.compat.v1.placeholder(
                        tf.string if value.dtype.kind == "U" else value.dtype,
                        None if name in UNKNOWN_RANK else value.shape if name in KNOWN_SIZES else [None] * value.ndim,
                        f"input_{index}",
                    )
                    for index, value in enumerate(values)
                ]
                result = function(*inputs)
                output = tf.identity(result.values if isinstance(result, tf.SparseTensor) else result, "output")
            arrays |= {tensor.op.name: value for tensor, value in zip(inputs, values)}
            arrays[output.op.name] = session.run(output, dict(zip(inputs, values)))
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "ops.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))
    np.savez_compressed(directory / "ops.npz", **arrays)


if __name__ == "__main__":
    main()
