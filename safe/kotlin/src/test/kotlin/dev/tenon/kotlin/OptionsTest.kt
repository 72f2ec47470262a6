package dev.tenon.kotlin

import dev.tenon.LoadOptions
import dev.tenon.RunOptions
import dev.tenon.serving.BatchOptions
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatIllegalArgumentException
import org.junit.jupiter.api.Test
import java.time.Duration
import kotlin.io.path.Path
import kotlin.time.Duration.Companion.seconds

class OptionsTest {
    private val twoSeconds = Duration.ofSeconds(2)

    @Test
    fun `a builder has a property for every option`() {
        val builders = mapOf(
            LoadOptions::class.java to LoadOptionsBuilder::class.java,
            RunOptions::class.java to RunOptionsBuilder::class.java,
            BatchOptions::class.java to BatchOptionsBuilder::class.java,
        )
        for ((options, builder) in builders) {
            assertThat(named(builder, "set")).containsExactlyInAnyOrderElementsOf(named(options, "with"))
        }
    }

    @Test
    fun `an empty block gives the defaults`() {
        assertThat(loadOptions {}).usingRecursiveComparison().isEqualTo(LoadOptions.defaults())
        assertThat(runOptions {}).usingRecursiveComparison().isEqualTo(RunOptions.defaults())
        assertThat(batchOptions {}).usingRecursiveComparison().isEqualTo(BatchOptions.defaults())
    }

    @Test
    fun `load options carry every property`() {
        val inputs = mapOf("x" to tensorOf(1f))
        val options = loadOptions {
            tags += "gpu"
            outputs = listOf("top:1")
            threads = 3
            sample = inputs
            tuningBudget = 2.seconds
            rewrites = false
            bfloat16 = true
            opLibraries = listOf(Path("ops.so"))
        }

        assertThat(options.run { listOf(tags(), outputs(), threads(), sample(), tuningBudget()) })
            .containsExactly(listOf("serve", "gpu"), listOf("top:1"), 3, inputs, twoSeconds)
        assertThat(options.run { listOf(rewrites(), bfloat16(), opLibraries()) })
            .containsExactly(false, true, listOf(Path("ops.so")))
        val isolated = loadOptions {
            processIsolation = true
            memoryLimit = 1L shl 30
        }
        assertThat(listOf(isolated.processIsolation(), isolated.memoryLimit())).containsExactly(true, 1L shl 30)
        assertThat(loadOptions { int8 = true }.int8()).isTrue()
    }

    @Test
    fun `run and batch options carry every property, and are checked`() {
        val run = runOptions {
            timeout = 2.seconds
            none += "mask"
        }
        val batch = batchOptions {
            maxRows = 3
            queueCapacity = 4
            rowCheck = false
            timeout = 2.seconds
        }

        assertThat(listOf(run.timeout(), run.none())).containsExactly(twoSeconds, setOf("mask"))
        assertThat(batch.run { listOf(maxRows(), queueCapacity(), rowCheck(), timeout()) })
            .containsExactly(3, 4, false, twoSeconds)
        assertThatIllegalArgumentException().isThrownBy { runOptions { timeout = (-1).seconds } }
        assertThatIllegalArgumentException().isThrownBy { batchOptions { maxRows = 0 } }
    }

    private fun named(type: Class<*>, prefix: String) = type.methods.map {
        it.name
    }.filter { it.startsWith(prefix) }.map { it.removePrefix(prefix).substringBefore('-') }
}
