package dev.tenon.kotlin

import dev.tenon.ErrorCode
import dev.tenon.TenonException
import dev.tenon.Tensor
import dev.tenon.text.Classification
import dev.tenon.text.Reranker
import dev.tenon.text.TextClassifier
import dev.tenon.text.TextEmbedder
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runInterruptible
import java.nio.file.Path

/** Loads an embedding model: `loadTextEmbedder(directory) { int8 = true }`. Close it, as with `use`. */
public fun loadTextEmbedder(directory: Path, configure: LoadOptionsBuilder.() -> Unit = {}): TextEmbedder =
    TextEmbedder.load(directory, loadOptions(configure))

/** Loads a cross-encoder. Close it, as with `use`. */
public fun loadReranker(directory: Path, configure: LoadOptionsBuilder.() -> Unit = {}): Reranker =
    Reranker.load(directory, loadOptions(configure))

/** Loads a model with a classification head. Close it, as with `use`. */
public fun loadTextClassifier(directory: Path, configure: LoadOptionsBuilder.() -> Unit = {}): TextClassifier =
    TextClassifier.load(directory, loadOptions(configure))

/** The vector of [text], computed while the caller's thread blocks. */
public operator fun TextEmbedder.invoke(text: String): FloatArray = embed(text)

/** The vectors of [texts] as float32[texts, dimension], computed while the caller's thread blocks. */
public operator fun TextEmbedder.invoke(texts: List<String>): Tensor = embed(texts)

/** Classifies [text] while the caller's thread blocks. */
public operator fun TextClassifier.invoke(text: String): Classification = classify(text)

/** The [documents] with their scores, from the most relevant to the least. [getText] gives each one's text. */
public fun <T> Reranker.rankBy(query: String, documents: List<T>, getText: (T) -> String): List<Pair<T, Float>> =
    rank(query, documents.map(getText)).map { documents[it.index()] to it.score() }

/** The vector of [text], leaving the dispatcher free. Cancelling takes the text out of the queue. */
public suspend fun TextEmbedder.await(text: String): FloatArray = runCancellable { embed(text) }

/** The vectors of [texts], leaving the dispatcher free. Cancelling stops the call before its next batch. */
public suspend fun TextEmbedder.await(texts: List<String>): Tensor = runCancellable { embed(texts) }

/** The scores of [documents], leaving the dispatcher free. Cancelling stops the call before its next batch. */
public suspend fun Reranker.await(query: String, documents: List<String>): FloatArray =
    runCancellable { score(query, documents) }

/** Classifies [texts], leaving the dispatcher free. Cancelling stops the call before its next batch. */
public suspend fun TextClassifier.await(texts: List<String>): List<Classification> = runCancellable { classify(texts) }

/** A cancelled coroutine interrupts the thread; Tenon's error for that must not fail the coroutine's parent. */
private suspend fun <T> runCancellable(call: () -> T): T = runInterruptible(Dispatchers.IO) {
    try {
        call()
    } catch (e: TenonException) {
        throw if (e.code() == ErrorCode.CANCELLED) InterruptedException(e.message) else e
    }
}
