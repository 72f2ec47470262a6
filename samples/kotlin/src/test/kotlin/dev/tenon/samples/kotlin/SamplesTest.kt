package dev.tenon.samples.kotlin

import dev.tenon.kotlin.loadModel
import dev.tenon.kotlin.tensorOf
import dev.tenon.testing.Corpus
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class SamplesTest {
    private val doubler = Corpus.path("serving/tensorflow/times2")

    @Test
    fun `digits gets as many right as Python`() {
        assertThat(report(Corpus.path(""))).containsExactly(
            "tensorflow/digits_mlp/model: 349 of 360 right",
            "torch/digits_mlp/model.pt: 351 of 360 right",
            "torch/digits_mlp/model.pt2: 351 of 360 right",
        )
    }

    @Test
    fun `the calls give the model's results`() {
        assertThat(loadAndRun(doubler)).containsExactly(2f, 4f, 6f, 8f)
        assertThat(options(doubler, row(1))).isEqualTo(row(2))
        loadModel(doubler).use { model ->
            assertThat(runBlocking { scoreAll(model, listOf(row(1), row(5))) }).containsExactly(row(2), row(10))
            assertThat(call(model, FloatArray(4) { 3f })).containsOnly(6f)
        }
    }

    @Test
    fun `the values are those in the comments`() {
        assertThat(indexing()).containsExactly(tensorOf(5, 6), tensorOf(intArrayOf(1, 2, 3, 4), 2, 2), 3)
        assertThat(unsigned().toInt()).isEqualTo(255)
        assertThat(names()).isEqualTo(false to true)
    }

    private fun row(value: Int) = tensorOf(FloatArray(4) { value.toFloat() }, 1, 4)
}
