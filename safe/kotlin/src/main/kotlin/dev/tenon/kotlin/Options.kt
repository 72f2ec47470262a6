package dev.tenon.kotlin

import dev.tenon.LoadOptions
import dev.tenon.Model
import dev.tenon.RunOptions
import dev.tenon.Tensor
import dev.tenon.serving.BatchOptions
import java.nio.file.Path
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlin.time.toKotlinDuration

/** Loads a model: `loadModel(path) { threads = 2 }`. Close it, as with `use`. */
public fun loadModel(path: Path, configure: LoadOptionsBuilder.() -> Unit = {}): Model =
    Model.load(path, loadOptions(configure))

/** The default [LoadOptions], changed by [configure]. */
public fun loadOptions(configure: LoadOptionsBuilder.() -> Unit): LoadOptions =
    LoadOptionsBuilder().apply(configure).build()

/** The default [RunOptions], changed by [configure]. */
public fun runOptions(configure: RunOptionsBuilder.() -> Unit): RunOptions =
    RunOptionsBuilder().apply(configure).build()

/** The default [BatchOptions], changed by [configure]. */
public fun batchOptions(configure: BatchOptionsBuilder.() -> Unit): BatchOptions =
    BatchOptionsBuilder().apply(configure).build()

/** The receiver of [loadOptions]. Not thread-safe. */
public class LoadOptionsBuilder internal constructor() {
    private val defaults = LoadOptions.defaults()

    /** See [LoadOptions.withTags]. */
    public var tags: List<String> = defaults.tags()

    /** See [LoadOptions.withOutputs]. */
    public var outputs: List<String> = defaults.outputs()

    /** See [LoadOptions.withThreads]. */
    public var threads: Int = defaults.threads()

    /** See [LoadOptions.withSample]. */
    public var sample: Map<String, Tensor>? = defaults.sample()

    /** See [LoadOptions.withTuningBudget]. */
    public var tuningBudget: Duration = defaults.tuningBudget().toKotlinDuration()

    /** See [LoadOptions.withRewrites]. */
    public var rewrites: Boolean = defaults.rewrites()

    /** See [LoadOptions.withBfloat16]. */
    public var bfloat16: Boolean = defaults.bfloat16()

    /** See [LoadOptions.withInt8]. */
    public var int8: Boolean = defaults.int8()

    /** See [LoadOptions.withProcessIsolation]. */
    public var processIsolation: Boolean = defaults.processIsolation()

    /** See [LoadOptions.withMemoryLimit]. */
    public var memoryLimit: Long = defaults.memoryLimit()

    /** See [LoadOptions.withOpLibraries]. */
    public var opLibraries: List<Path> = defaults.opLibraries()

    internal fun build(): LoadOptions {
        val options = defaults
            .withTags(tags)
            .withOutputs(outputs)
            .withThreads(threads)
            .withTuningBudget(tuningBudget.toJavaDuration())
            .withRewrites(rewrites)
            .withBfloat16(bfloat16)
            .withInt8(int8)
            .withProcessIsolation(processIsolation)
            .withMemoryLimit(memoryLimit)
            .withOpLibraries(opLibraries)
        return sample?.let(options::withSample) ?: options
    }
}

/** The receiver of [runOptions]. Not thread-safe. */
public class RunOptionsBuilder internal constructor() {
    private val defaults = RunOptions.defaults()

    /** See [RunOptions.withTimeout]. */
    public var timeout: Duration = Duration.INFINITE

    /** See [RunOptions.withNone]. */
    public var none: Set<String> = defaults.none()

    internal fun build(): RunOptions {
        val options = defaults.withNone(none)
        return if (timeout == Duration.INFINITE) options else options.withTimeout(timeout.toJavaDuration())
    }
}

/** The receiver of [batchOptions]. Not thread-safe. */
public class BatchOptionsBuilder internal constructor() {
    private val defaults = BatchOptions.defaults()

    /** See [BatchOptions.withMaxRows]. */
    public var maxRows: Int = defaults.maxRows()

    /** See [BatchOptions.withQueueCapacity]. */
    public var queueCapacity: Int = defaults.queueCapacity()

    /** See [BatchOptions.withRowCheck]. */
    public var rowCheck: Boolean = defaults.rowCheck()

    /** See [BatchOptions.withTimeout]. */
    public var timeout: Duration = Duration.INFINITE

    internal fun build(): BatchOptions {
        val options = defaults.withMaxRows(maxRows).withQueueCapacity(queueCapacity).withRowCheck(rowCheck)
        return if (timeout == Duration.INFINITE) options else options.withTimeout(timeout.toJavaDuration())
    }
}
