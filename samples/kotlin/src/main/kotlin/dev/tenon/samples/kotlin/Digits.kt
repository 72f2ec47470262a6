package dev.tenon.samples.kotlin

import com.google.gson.JsonParser
import dev.tenon.Tensor
import dev.tenon.io.Npy
import dev.tenon.kotlin.component1
import dev.tenon.kotlin.get
import dev.tenon.kotlin.invoke
import dev.tenon.kotlin.loadModel
import java.nio.file.Path
import kotlin.io.path.Path
import kotlin.io.path.readText

/** Classifies 360 held-out images of digits, with the same code for each format. Run it in the checkout's root. */
fun main() = report(Path("safe/testing/corpus")).forEach(::println)

/** One line for each model. */
fun report(corpus: Path): List<String> =
    listOf("tensorflow/digits_mlp/model", "torch/digits_mlp/model.pt", "torch/digits_mlp/model.pt2").map { name ->
        val model = corpus.resolve(name)
        val labels = labels(model.resolveSibling("case.json"))
        val digits = classify(model, Npy.read(model.resolveSibling("inputs/pixels.npy")))
        "$name: ${digits.zip(labels).count { (digit, label) -> digit == label }} of ${labels.size} right"
    }

/** The likeliest digit for each row of 64 pixels. */
fun classify(path: Path, pixels: Tensor): List<Int> {
    loadModel(path).use { model ->
        val (scores) = model("pixels" to pixels)
        return List(scores.dim(0).toInt()) { row ->
            scores[row].toFloatArray().withIndex().maxBy { it.value }.index
        }
    }
}

private fun labels(file: Path) = JsonParser.parseString(file.readText()).asJsonObject["labels"].asJsonArray.map {
    it.asInt
}
