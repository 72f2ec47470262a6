package dev.tenon.samples.kotlin

import dev.tenon.Model
import dev.tenon.Tensor
import dev.tenon.kotlin.await
import dev.tenon.kotlin.component1
import dev.tenon.kotlin.get
import dev.tenon.kotlin.getValue
import dev.tenon.kotlin.invoke
import dev.tenon.kotlin.item
import dev.tenon.kotlin.loadModel
import dev.tenon.kotlin.runOptions
import dev.tenon.kotlin.tensorOf
import dev.tenon.kotlin.toUByteArray
import dev.tenon.kotlin.withNames
import dev.tenon.kotlin.withoutNames
import dev.tenon.torch.NamesMode
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import java.nio.file.Path
import kotlin.time.Duration.Companion.seconds

// The examples of docs/kotlin.md and the README.

fun loadAndRun(path: Path): FloatArray {
    loadModel(path).use { model ->
        val (output) = model("x" to tensorOf(floatArrayOf(1f, 2f, 3f, 4f), 1, 4))
        return output.toFloatArray()
    }
}

fun indexing(): List<Any> {
    val matrix = tensorOf(intArrayOf(1, 2, 3, 4, 5, 6), 3, 2)
    val last = matrix[-1] // int32[2]: 5, 6
    val top = matrix[0..1] // int32[2, 2]
    val three: Int = matrix[1, 0].item()
    return listOf(last, top, three)
}

@OptIn(ExperimentalUnsignedTypes::class)
fun unsigned(): UByte {
    val pixels = tensorOf(ubyteArrayOf(0u, 128u, 255u, 7u), 2, 2) // uint8[2, 2]
    val brightest = pixels.toUByteArray().max()
    return brightest
}

fun options(path: Path, x: Tensor): Tensor {
    val timed = runOptions { timeout = 30.seconds }
    loadModel(path) { threads = 2 }.use { model ->
        val output by model("x" to x, options = timed)
        return output
    }
}

suspend fun scoreAll(model: Model, requests: List<Tensor>): List<Tensor> = coroutineScope {
    requests.map { x -> async { model.await("x" to x).single() } }.awaitAll()
}

fun names(): Pair<Boolean, Boolean> {
    val (outer, inner) = withoutNames {
        NamesMode.isEnabled() to withNames { NamesMode.isEnabled() } // false to true
    }
    return outer to inner
}
