package dev.tenon.samples.kotlin.service

import dev.tenon.io.TensorJson
import dev.tenon.kotlin.await
import dev.tenon.kotlin.batchOptions
import dev.tenon.serving.Batcher
import dev.tenon.serving.ModelSlot
import io.ktor.server.cio.CIO
import io.ktor.server.engine.embeddedServer
import io.ktor.server.routing.get
import io.ktor.server.routing.post
import io.ktor.server.routing.put
import io.ktor.server.routing.routing
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import java.nio.file.Path
import kotlin.io.path.listDirectoryEntries
import kotlin.io.path.name
import kotlin.time.Duration.Companion.seconds

/**
 * An HTTP service on the loopback address, with batching and hot swap, for the models in [directory].
 *
 * It starts at once, with the model named [first]. Port 0 picks a free one.
 */
class ModelService(private val directory: Path, first: String, port: Int) : AutoCloseable {
    private val slot = ModelSlot.open(directory.resolve(first))
    private val batcher = Batcher.open(slot, batchOptions { timeout = 10.seconds })

    private val server = embeddedServer(CIO, port, host = "127.0.0.1") {
        routing {
            post("/predict") { call.respondJson { predict(call.body()) } }
            get("/model") { call.respondJson { describe() } }
            put("/model") { call.respondJson { swap(call.body().trim()) } }
        }
    }.start()

    val port = runBlocking { server.engine.resolvedConnectors().single().port }

    private suspend fun predict(json: String): String {
        val inputs = TensorJson.read(json, slot.inputs())
        require(inputs.none().isEmpty()) { "Leave out ${inputs.none()} in place of null" }
        val outputs = batcher.await(inputs.tensors())
        return TensorJson.write(outputs.asMap())
    }

    /** A model file is code, so a client may choose among those in the directory but never name a path. */
    private suspend fun swap(name: String): String = withContext(Dispatchers.IO) {
        val models = directory.listDirectoryEntries().associateBy { it.name }
        slot.swap(requireNotNull(models[name]) { "No such model; there are ${models.keys.sorted()}" })
        describe()
    }

    private fun describe() = GSON.toJson(
        mapOf(
            "model" to slot.path().name,
            "inputs" to slot.inputs().map { "$it" },
            "outputs" to slot.outputs().map { "$it" },
            "batcher" to batcher.stats(),
        ),
    )

    /** In this order, so that every accepted request gets its response. */
    override fun close() {
        server.stop()
        batcher.close()
        slot.close()
    }
}
