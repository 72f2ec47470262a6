package dev.tenon.kotlin

import dev.tenon.Model
import dev.tenon.ModelFunction
import dev.tenon.Outputs
import dev.tenon.RunOptions
import dev.tenon.Session
import dev.tenon.Tensor
import dev.tenon.serving.Batcher
import dev.tenon.serving.ModelSlot
import kotlinx.coroutines.future.await
import java.util.Collections

/** Runs the default function on the caller's thread: `model("x" to tensorOf(1f, 2f))`. */
public operator fun Model.invoke(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = run(byName(inputs), options)

/** Runs the default function on the session's state, on the caller's thread. */
public operator fun Session.invoke(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = run(byName(inputs), options)

/** Runs the function on the caller's thread. */
public operator fun ModelFunction.invoke(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = run(byName(inputs), options)

/** Runs the default function of the model in service, on the caller's thread. */
public operator fun ModelSlot.invoke(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = run(byName(inputs), options)

/** Runs the default function on Tenon's threads, leaving the dispatcher free. Cancelling stops the run. */
public suspend fun Model.await(inputs: Map<String, Tensor>, options: RunOptions = RunOptions.defaults()): Outputs =
    runAsync(inputs, options).await()

/** Like the [await] that takes a map. */
public suspend fun Model.await(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = await(byName(inputs), options)

/** Like [Model.await], on the session's state. */
public suspend fun Session.await(inputs: Map<String, Tensor>, options: RunOptions = RunOptions.defaults()): Outputs =
    runAsync(inputs, options).await()

/** Like the [await] that takes a map. */
public suspend fun Session.await(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = await(byName(inputs), options)

/** Runs the function on Tenon's threads, leaving the dispatcher free. Cancelling stops the run. */
public suspend fun ModelFunction.await(
    inputs: Map<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = runAsync(inputs, options).await()

/** Like the [await] that takes a map. */
public suspend fun ModelFunction.await(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = await(byName(inputs), options)

/** Runs the model in service on Tenon's threads, leaving the dispatcher free. Cancelling stops the run. */
public suspend fun ModelSlot.await(inputs: Map<String, Tensor>, options: RunOptions = RunOptions.defaults()): Outputs =
    runAsync(inputs, options).await()

/** Like the [await] that takes a map. */
public suspend fun ModelSlot.await(
    vararg inputs: Pair<String, Tensor>,
    options: RunOptions = RunOptions.defaults(),
): Outputs = await(byName(inputs), options)

/** Submits a request and suspends until its rows are back. Cancelling takes it out of the queue. */
public suspend fun Batcher.await(inputs: Map<String, Tensor>): Outputs = submit(inputs).await()

/** Like the [await] that takes a map. */
public suspend fun Batcher.await(vararg inputs: Pair<String, Tensor>): Outputs = await(byName(inputs))

/** Unlike `mapOf`, refuses a name that is given twice. */
private fun byName(inputs: Array<out Pair<String, Tensor>>): Map<String, Tensor> {
    if (inputs.size == 1) {
        return Collections.singletonMap(inputs[0].first, inputs[0].second)
    }
    val map = LinkedHashMap<String, Tensor>(2 * inputs.size)
    for ((name, value) in inputs) {
        require(map.put(name, value) == null) { "Input '$name' is given twice" }
    }
    return map
}
