package dev.tenon.kotlin

import dev.tenon.ErrorCode
import dev.tenon.Tenon
import dev.tenon.TenonException
import dev.tenon.Tensor
import dev.tenon.serving.Batcher
import dev.tenon.serving.ModelSlot
import dev.tenon.testing.ChildJvm
import dev.tenon.testing.Corpus
import dev.tenon.testing.TensorAssertions.assertClose
import dev.tenon.torch.NamesMode
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatIllegalArgumentException
import org.assertj.core.api.Assertions.assertThatIllegalStateException
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import org.junit.jupiter.api.assertThrows
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import java.io.File
import kotlin.time.Duration.Companion.milliseconds

@Timeout(300)
class CallsTest {
    private val x = tensorOf(floatArrayOf(1f, 2f, 3f, 4f), 1, 4)
    private val doubled = tensorOf(floatArrayOf(2f, 4f, 6f, 8f), 1, 4)
    private val endless = arrayOf("x" to x, "count" to Tensor.scalar(Long.MAX_VALUE))

    @ParameterizedTest
    @ValueSource(strings = ["tensorflow", "torch"])
    fun `functions, slots and batchers are called with pairs`(runtime: String): Unit = runBlocking {
        loadModel(Corpus.path("serving/$runtime/rows")).use { model ->
            val added = model.function("added")
            assertThat(added("x" to x, "y" to x).single()).isEqualTo(doubled)
            assertThat(added.await("x" to x, "y" to x).single()).isEqualTo(doubled)
            assertThatIllegalArgumentException().isThrownBy { added("x" to x, "x" to x) }
                .withMessage("Input 'x' is given twice")
        }
        ModelSlot.open(Corpus.path("serving/$runtime/times2")).use { slot ->
            assertThat(slot("x" to x).single()).isEqualTo(doubled)
            assertThat(slot.await("x" to x).single()).isEqualTo(doubled)
            Batcher.open(slot).use { assertThat(it.await("x" to x).single()).isEqualTo(doubled) }
        }
    }

    @Test
    fun `a session is called with pairs, on its own state`(): Unit = runBlocking {
        val python = Corpus.cases("torch").single { it.directory().endsWith("counter") }.firstCall()
        val input = python.inputs().toList().single()
        loadModel(Corpus.path("torch/counter/model.pt")).use { model ->
            model(input)
            model.openSession().use { assertThat(it(input).asMap()).isEqualTo(python.expected()) }
            model.openSession().use { assertThat(it.await(input).asMap()).isEqualTo(python.expected()) }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = ["tensorflow", "torch"])
    fun `a thousand coroutines on one model each get their own result`(runtime: String): Unit = runBlocking {
        val python = Corpus.cases(runtime).single { it.directory().endsWith("digits_mlp") }.firstCall()
        val images = python.inputs().getValue("pixels")
        val expected = python.expected().values.single()

        val results = python.owner().load().use { model ->
            List(1000) { async(Dispatchers.Default) { model.await("pixels" to images[rowOf(it)]) } }.awaitAll()
        }

        results.forEachIndexed { i, (scores) -> assertClose(scores, expected[rowOf(i)], 1e-4, 1e-4) }
    }

    @ParameterizedTest
    @ValueSource(strings = ["tensorflow", "torch"])
    fun `a suspended call leaves the dispatcher free and stops when cancelled`(runtime: String): Unit = runBlocking {
        loadModel(Corpus.path("serving/$runtime/rows")).use { model ->
            // runBlocking has one thread, so the test only gets past the launch if the call gives that thread back.
            val call = launch { model.function("slow").await(*endless) }
            until { Tenon.usage().callsInFlight() == 1 }

            call.cancelAndJoin()

            until { Tenon.usage().callsInFlight() == 0 }
            assertThat(model("x" to x).single()[0]).isEqualTo(tensorOf(3f, 5f, 7f, 9f))
        }
    }

    @ParameterizedTest
    @ValueSource(strings = ["tensorflow", "torch"])
    fun `errors arrive as themselves`(runtime: String): Unit = runBlocking {
        loadModel(Corpus.path("serving/$runtime/rows")).use { model ->
            val options = runOptions { timeout = 50.milliseconds }
            assertThat(assertThrows<IllegalArgumentException> { model.await("z" to x) }).hasMessageContaining("'z'")
            assertThat(
                assertThrows<TenonException> {
                    model.function("slow").await(*endless, options = options)
                }.code(),
            )
                .isEqualTo(ErrorCode.DEADLINE_EXCEEDED)
            until { Tenon.usage().callsInFlight() == 0 }
        }
    }

    @Test
    fun `names blocks nest and restore, also after an exception`() {
        withoutNames {
            assertThat(withNames { NamesMode.isEnabled() }).isTrue()
            assertThatIllegalStateException().isThrownBy { withNames { error("failed") } }
            assertThat(NamesMode.isEnabled()).isFalse()
        }
        assertThat(NamesMode.isEnabled()).isTrue()
    }

    @Test
    fun `works without PyTorch on the class path`() {
        val entries = System.getProperty("java.class.path").split(File.pathSeparator)
        val others = entries.filterNot {
            Regex("torch|(safe/|tenon-)text") in it.removePrefix("${Corpus.projectRoot()}")
        }

        val exit = ChildJvm.of(WithoutTorch::class.java).classPath(others.joinToString(File.pathSeparator)).run()

        assertThat(exit.assertSuccess().stdout().trim()).isEqualTo("[SAVED_MODEL, GRAPH_DEF] 2.0")
    }

    object WithoutTorch {
        @JvmStatic
        fun main(arguments: Array<String>) = loadModel(Corpus.path("serving/tensorflow/times2")).use { model ->
            val (output) = runBlocking { model.await("x" to tensorOf(FloatArray(4) { 1f }, 1, 4)) }
            println("${Tenon.formats()} ${output[0, 0].item<Float>()}")
        }
    }

    private fun rowOf(request: Int) = request % 360..request % 360

    private suspend fun until(condition: () -> Boolean) {
        while (!condition()) delay(5)
    }
}
