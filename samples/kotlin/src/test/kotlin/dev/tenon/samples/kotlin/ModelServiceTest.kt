package dev.tenon.samples.kotlin

import com.google.gson.JsonParser
import dev.tenon.samples.kotlin.service.MAX_BODY_BYTES
import dev.tenon.samples.kotlin.service.ModelService
import dev.tenon.testing.Corpus
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpRequest.BodyPublisher
import java.net.http.HttpRequest.BodyPublishers
import java.net.http.HttpResponse
import java.net.http.HttpResponse.BodyHandlers

@Timeout(120)
class ModelServiceTest {
    private val client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()
    private var service = ModelService(Corpus.path("serving/tensorflow"), "times1", 0)

    @AfterEach
    fun stop() = service.close()

    @Test
    fun `concurrent requests get their own results while the model is swapped`() {
        for (factor in listOf(2, 1, 2)) {
            val pending = List(40) { client.sendAsync(request("POST", "predict", x(it)), BodyHandlers.ofString()) }
            assertThat(send("PUT", "model", "times$factor\n").body()).contains("\"model\":\"times$factor\"")

            pending.forEachIndexed { i, response -> assertThat(response.join().body()).isIn(output(i), output(2 * i)) }
            assertThat(send("POST", "predict", x(5)).body()).isEqualTo(output(5 * factor))
        }
        val stats = JsonParser.parseString(send("GET", "model", "").body()).asJsonObject["batcher"].asJsonObject
        assertThat(stats["requests"].asInt).isEqualTo(3 * 41)
    }

    @Test
    fun `a bad request gets a 400 that names the cause`() {
        mapOf(
            "" to "JSON",
            """{"x": [[1, 2""" to "JSON",
            """{"y": [[1, 2, 3, 4]]}""" to "'y'",
            """{"x": [[1, 2]]}""" to "takes float32[?, 4], but got float32[1, 2]",
            """{"x": [[1, 2, 3, "four"]]}""" to "four",
            """{"x": null}""" to "null",
            "[".repeat(100_000) to "Nesting limit",
        ).forEach { (body, cause) -> assertFails(send("POST", "predict", body), 400, cause) }
        assertFails(send(request("POST", "predict", BodyPublishers.ofByteArray(byteArrayOf(-1)))), 400, "not UTF-8")
        assertThat(send("POST", "predict", x(1)).body()).isEqualTo(output(1))
    }

    @Test
    fun `a request that the model refuses gets a 400 with the model's reason`() {
        service.close()
        service = ModelService(Corpus.path("serving/torch"), "failing", 0)

        assertFails(send("POST", "predict", """{"x": [[1.0]]}"""), 400, "x must not be negative")
    }

    @Test
    fun `a body past the limit gets a 413, also without a declared length`() {
        val largest = x(1).padEnd(MAX_BODY_BYTES)
        val chunked = BodyPublishers.ofInputStream { "$largest ".byteInputStream() }

        assertFails(send("POST", "predict", "$largest "), 413, "limit of 1048576 bytes")
        assertFails(send(request("POST", "predict", chunked)), 413, "limit of 1048576 bytes")
        assertThat(send("POST", "predict", largest).body()).isEqualTo(output(1))
    }

    @Test
    fun `a bad swap is refused and the old model goes on serving`() {
        assertFails(send("PUT", "model", "renamed"), 400, "input 'x' is gone")
        assertFails(send("PUT", "model", "failing"), 400, "x must not be negative")
        assertFails(send("PUT", "model", "../torch/times2"), 400, "No such model")
        assertThat(send("POST", "predict", x(3)).body()).isEqualTo(output(3))
    }

    private fun x(value: Int) = """{"x": [[$value, 0, 0, 0]]}"""

    private fun output(value: Int) = """{"output":[[$value.0,0.0,0.0,0.0]]}"""

    private fun assertFails(response: HttpResponse<String>, status: Int, cause: String) {
        assertThat(response.statusCode()).`as`(response.body()).isEqualTo(status)
        assertThat(JsonParser.parseString(response.body()).asJsonObject["error"].asString).contains(cause)
    }

    private fun request(method: String, path: String, body: BodyPublisher) =
        HttpRequest.newBuilder(URI("http://127.0.0.1:${service.port}/$path")).method(method, body).build()

    private fun request(method: String, path: String, body: String) =
        request(method, path, BodyPublishers.ofString(body))

    private fun send(request: HttpRequest) = client.send(request, BodyHandlers.ofString())

    private fun send(method: String, path: String, body: String) = send(request(method, path, body))
}
