@file:OptIn(ExperimentalUnsignedTypes::class)

package dev.tenon.kotlin

import dev.tenon.DType
import dev.tenon.Outputs
import dev.tenon.Tensor
import dev.tenon.testing.Corpus
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatIllegalArgumentException
import org.assertj.core.api.Assertions.assertThatIllegalStateException
import org.junit.jupiter.api.Test

class TensorsTest {
    private val cube = tensorOf(IntArray(24) { it }, 2, 3, 4)

    @Test
    fun `the Kotlin type gives the dtype`() {
        val listed = listOf(tensorOf(1f), tensorOf(1.0), tensorOf(1L), tensorOf(1), tensorOf(true), tensorOf("a"))
        val copied = listOf(tensorOf(shortArrayOf(1)), tensorOf(byteArrayOf(1)), tensorOf(arrayOf("a")))

        assertThat((listed + copied).joinToString(" ") { "${it.dtype()}${it.shape().asList()}" })
            .isEqualTo("float32[1] float64[1] int64[1] int32[1] bool[1] string[1] int16[1] int8[1] string[1]")
    }

    @Test
    fun `an empty shape is a scalar, and data is copied`() {
        val data = floatArrayOf(1f)
        val scalar = tensorOf(data, *longArrayOf())
        val named = tensorOf(values = data)
        data[0] = 2f

        assertThat(scalar).isEqualTo(Tensor.scalar(1f))
        assertThat(named).isEqualTo(tensorOf(1f))
    }

    @Test
    fun `indexing drops axes and a range keeps them`() {
        assertThat(cube[1]).isEqualTo(tensorOf(IntArray(12) { 12 + it }, 3, 4))
        assertThat(cube[1, -1]).isEqualTo(tensorOf(20, 21, 22, 23))
        assertThat(cube[1, 0, 2]).isEqualTo(Tensor.scalar(14))
        assertThat(cube[0][1..2]).isEqualTo(tensorOf(IntArray(8) { 4 + it }, 2, 4))
        assertThat(cube[1..<1].shape()).containsExactly(0, 3, 4)
        assertThat(Tensor.zeros(DType.STRING, 2, 0)[1].shape()).containsExactly(0)
        assertThat(tensorOf("a", "東京")[1].item<String>()).isEqualTo("東京")
    }

    @Test
    fun `an index outside the shape is refused`() {
        for (index in listOf(intArrayOf(2), intArrayOf(0, -4), intArrayOf(0, 0, 0, 0))) {
            assertThatIllegalArgumentException().isThrownBy { cube.get(*index) }.withMessageContaining("[2, 3, 4]")
        }
    }

    @Test
    fun `item reads the only element without loss`() {
        assertThat(tensorOf(1.5f).item<Double>()).isEqualTo(1.5)
        assertThat(cube[0, 1, 1].item<Long>()).isEqualTo(5L)
        assertThat(tensorOf(true).item<Boolean>()).isTrue()
        assertThatIllegalStateException().isThrownBy { tensorOf(0.1).item<Float>() }
        assertThatIllegalStateException().isThrownBy { cube.item<Int>() }.withMessageContaining("has 24")
        assertThatIllegalArgumentException().isThrownBy { tensorOf(1).item<Char>() }
    }

    @Test
    fun `unsigned arrays hold what NumPy wrote`() {
        val written = Corpus.tensorflow("dtypes").firstCall().inputs().values.associateBy { it.dtype() }
        val bytes = ubyteArrayOf(0u, 255u, 0u, 1u, 128u, 2u)
        val shorts = ushortArrayOf(0u, 65535u, 0u, 1u, 32768u, 2u)
        val ints = uintArrayOf(0u, UInt.MAX_VALUE, 0u, 1u, 1u shl 31, 2u)
        val longs = ulongArrayOf(0u, ULong.MAX_VALUE, 0u, 1u, 1uL shl 63, 2u)

        for (tensor in listOf(tensorOf(bytes), tensorOf(shorts), tensorOf(ints), tensorOf(longs))) {
            assertThat(tensor).isEqualTo(written.getValue(tensor.dtype()).reshape(6))
        }
        assertThat(tensorOf(bytes, 2, 3).toUByteArray().asList()).isEqualTo(bytes.asList())
        assertThat(tensorOf(shorts, 2, 3).toUShortArray().asList()).isEqualTo(shorts.asList())
        assertThat(tensorOf(ints, 2, 3).toUIntArray().asList()).isEqualTo(ints.asList())
        assertThat(tensorOf(longs, 2, 3).toULongArray().asList()).isEqualTo(longs.asList())
        assertThat(tensorOf(bytes).toUIntArray().asList()).isEqualTo(bytes.map { it.toUInt() })
        assertThatIllegalStateException().isThrownBy { tensorOf(-1).toUIntArray() }.withMessageContaining("int32")
    }

    @Test
    fun `outputs destructure by position and delegate by name`() {
        val outputs = Outputs.of("edcba".withIndex().associate { "${it.value}" to tensorOf(it.index) })
        val (first, second, third, fourth, fifth) = outputs
        val b by outputs

        assertThat(listOf(first, second, third, fourth, fifth).map { it.item<Int>() }).containsExactly(0, 1, 2, 3, 4)
        assertThat(b).isEqualTo(tensorOf(3)).isEqualTo(outputs["b"])
        assertThat("b" in outputs && "z" !in outputs).isTrue()
        assertThatIllegalStateException().isThrownBy { Outputs.of(mapOf("only" to b)).component2() }
            .withMessageContaining("[only]")
    }
}
