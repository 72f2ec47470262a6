package dev.tenon.samples.kotlin

import com.google.gson.Gson
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.within
import org.junit.jupiter.api.Test
import kotlin.io.path.Path
import kotlin.io.path.readText

class TextTest {
    private class Expected(val texts: List<String>, val embeddings: List<FloatArray>)

    @Test
    fun `each coroutine gets the vector that Python gives`() {
        val directory = Path(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models/v4_bert_mean")
        val expected = Gson().fromJson(directory.resolve("expected.json").readText(), Expected::class.java)

        val vectors = runBlocking { embedEach(directory, expected.texts) }

        assertThat(vectors).zipSatisfy(expected.embeddings) { actual, vector ->
            assertThat(actual).containsExactly(vector, within(1e-4f))
        }
    }
}
