@file:JvmName("BenchmarkCall")

package dev.tenon.samples.kotlin

import dev.tenon.Model
import dev.tenon.kotlin.component1
import dev.tenon.kotlin.invoke
import dev.tenon.kotlin.tensorOf

/** A call as a Kotlin user writes it, which the benchmarks time beside the same call in Java. */
fun call(model: Model, features: FloatArray): FloatArray {
    val (output) = model("x" to tensorOf(features, 1, features.size.toLong()))
    return output.toFloatArray()
}
