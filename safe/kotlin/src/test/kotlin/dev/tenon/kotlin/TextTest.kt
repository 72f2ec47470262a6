package dev.tenon.kotlin

import com.google.gson.Gson
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.within
import org.junit.jupiter.api.Test
import java.util.concurrent.locks.LockSupport
import kotlin.io.path.Path
import kotlin.io.path.readText

class TextTest {
    /** Python's results. */
    private class Expected(
        val texts: List<String>,
        val query: String,
        val embeddings: List<FloatArray>,
        val scores: FloatArray,
        val labels: List<Map<String, Float>>,
    )

    private fun getModel(name: String) =
        Path(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models", name)

    private fun readExpected(name: String) =
        Gson().fromJson(getModel(name).resolve("expected.json").readText(), Expected::class.java)

    @Test
    fun `embeds by invoking and by awaiting`() {
        val expected = readExpected("v4_bert_mean")
        loadTextEmbedder(getModel("v4_bert_mean")) { threads = 1 }.use { embedder ->
            val text = expected.texts[0]
            val vectors = runBlocking {
                listOf(embedder(text), embedder.await(text)) +
                    listOf(embedder(listOf(text)), embedder.await(listOf(text))).map { it.toFloatArray() }
            }
            assertThat(vectors).allSatisfy { assertThat(it).containsExactly(expected.embeddings[0], within(1e-4f)) }
        }
    }

    @Test
    fun `ranks documents of any type`() {
        val expected = readExpected("v4_bert_rerank")
        loadReranker(getModel("v4_bert_rerank")).use { reranker ->
            val indices = expected.texts.indices.toList()
            val ranked = reranker.rankBy(expected.query, indices) { expected.texts[it] }
            assertThat(ranked.map { it.first }).isEqualTo(indices.sortedByDescending { expected.scores[it] })
            assertThat(runBlocking { reranker.await(expected.query, expected.texts) })
                .containsExactly(expected.scores, within(1e-4f))
        }
    }

    @Test
    fun `classifies by invoking and by awaiting`() {
        val expected = readExpected("v4_distilbert_classify")
        val labels = expected.labels.map { it.keys.first() }
        loadTextClassifier(getModel("v4_distilbert_classify")).use { classifier ->
            assertThat(classifier(expected.texts[0]).label()).isEqualTo(labels[0])
            assertThat(runBlocking { classifier.await(expected.texts) }.map { it.label() }).isEqualTo(labels)
        }
    }

    @Test
    fun `cancelling stops the call without failing the parent`() {
        val started = CompletableDeferred<Unit>()
        var lastIndex = 0
        val texts = object : AbstractList<String>() {
            override val size = 100_000

            override fun get(index: Int): String {
                started.complete(Unit)
                lastIndex = index
                while (!Thread.currentThread().isInterrupted) LockSupport.park()
                return "a"
            }
        }
        loadTextEmbedder(getModel("v4_bert_mean")).use { embedder ->
            runBlocking {
                val job = launch { embedder.await(texts) }
                started.await()
                job.cancelAndJoin()
            }
        }
        assertThat(lastIndex).isLessThan(20_000)
    }
}
