package dev.tenon.kotlin

import dev.tenon.Tensor

/** A one-dimensional `float32` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: Float): Tensor = Tensor.of(values)

/** A one-dimensional `float64` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: Double): Tensor = Tensor.of(values)

/** A one-dimensional `int64` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: Long): Tensor = Tensor.of(values)

/** A one-dimensional `int32` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: Int): Tensor = Tensor.of(values)

/** A one-dimensional `bool` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: Boolean): Tensor = Tensor.of(values)

/** A one-dimensional `string` tensor of these values. */
@JvmName("tensorOfValues")
public fun tensorOf(vararg values: String): Tensor = Tensor.of(values)

/** Copies [data] into a one-dimensional `float32` tensor. */
public fun tensorOf(data: FloatArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: FloatArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `float64` tensor. */
public fun tensorOf(data: DoubleArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: DoubleArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `int64` tensor. */
public fun tensorOf(data: LongArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: LongArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `int32` tensor. */
public fun tensorOf(data: IntArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: IntArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `int16` tensor. */
public fun tensorOf(data: ShortArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: ShortArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `int8` tensor. */
public fun tensorOf(data: ByteArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: ByteArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `bool` tensor. */
public fun tensorOf(data: BooleanArray): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: BooleanArray, vararg shape: Long): Tensor = Tensor.of(data, *shape)

/** Copies [data] into a one-dimensional `string` tensor. */
public fun tensorOf(data: Array<String>): Tensor = Tensor.of(data)

/** Copies [data] into a tensor of the given shape. */
public fun tensorOf(data: Array<String>, vararg shape: Long): Tensor = Tensor.of(data, *shape)
