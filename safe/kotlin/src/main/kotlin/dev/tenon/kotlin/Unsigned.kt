package dev.tenon.kotlin

import dev.tenon.DType
import dev.tenon.Tensor

/** Copies [data] into a one-dimensional `uint8` tensor. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UByteArray): Tensor = Tensor.of(data.asByteArray()).reinterpret(DType.UINT8)

/** Copies [data] into a `uint8` tensor of the given shape. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UByteArray, vararg shape: Long): Tensor = tensorOf(data).reshape(*shape)

/** Copies out unsigned integers of up to 8 bits. */
@ExperimentalUnsignedTypes
public fun Tensor.toUByteArray(): UByteArray = unsigned().toByteArray().asUByteArray()

/** Copies [data] into a one-dimensional `uint16` tensor. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UShortArray): Tensor = Tensor.of(data.asShortArray()).reinterpret(DType.UINT16)

/** Copies [data] into a `uint16` tensor of the given shape. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UShortArray, vararg shape: Long): Tensor = tensorOf(data).reshape(*shape)

/** Copies out unsigned integers of up to 16 bits. */
@ExperimentalUnsignedTypes
public fun Tensor.toUShortArray(): UShortArray = unsigned().toShortArray().asUShortArray()

/** Copies [data] into a one-dimensional `uint32` tensor. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UIntArray): Tensor = Tensor.of(data.asIntArray()).reinterpret(DType.UINT32)

/** Copies [data] into a `uint32` tensor of the given shape. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: UIntArray, vararg shape: Long): Tensor = tensorOf(data).reshape(*shape)

/** Copies out unsigned integers of up to 32 bits. */
@ExperimentalUnsignedTypes
public fun Tensor.toUIntArray(): UIntArray = unsigned().toIntArray().asUIntArray()

/** Copies [data] into a one-dimensional `uint64` tensor. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: ULongArray): Tensor = Tensor.of(data.asLongArray()).reinterpret(DType.UINT64)

/** Copies [data] into a `uint64` tensor of the given shape. */
@ExperimentalUnsignedTypes
public fun tensorOf(data: ULongArray, vararg shape: Long): Tensor = tensorOf(data).reshape(*shape)

/** Copies out unsigned integers of up to 64 bits. */
@ExperimentalUnsignedTypes
public fun Tensor.toULongArray(): ULongArray = unsigned().toLongArray().asULongArray()

/** Signed values would come out as their bits, so that -1 became a large number. */
private fun Tensor.unsigned(): Tensor {
    check(dtype().isUnsigned) { "Cannot read ${dtype()} as unsigned integers; use cast or reinterpret" }
    return this
}
