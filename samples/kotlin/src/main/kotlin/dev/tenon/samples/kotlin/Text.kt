package dev.tenon.samples.kotlin

import dev.tenon.kotlin.await
import dev.tenon.kotlin.loadTextEmbedder
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import java.nio.file.Path

/** Embeds each text from its own coroutine; the embedder merges them into batches. */
suspend fun embedEach(directory: Path, texts: List<String>): List<FloatArray> = coroutineScope {
    loadTextEmbedder(directory) { threads = 2 }.use { embedder ->
        texts.map { text -> async { embedder.await(text) } }.awaitAll()
    }
}
