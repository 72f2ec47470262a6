package dev.tenon.samples.kotlin.service

import com.google.gson.Gson
import com.google.gson.GsonBuilder
import dev.tenon.ErrorCode
import dev.tenon.TenonException
import io.ktor.http.ContentType
import io.ktor.http.HttpStatusCode
import io.ktor.server.application.ApplicationCall
import io.ktor.server.request.receiveChannel
import io.ktor.server.response.respondText
import io.ktor.utils.io.readBuffer
import kotlinx.io.readByteArray
import java.nio.charset.CharacterCodingException

/** The largest request body. */
const val MAX_BODY_BYTES = 1 shl 20

internal val GSON: Gson = GsonBuilder().disableHtmlEscaping().create()

private class BodyTooLarge : Exception("The request is larger than the limit of $MAX_BODY_BYTES bytes")

/** Reads no further than the limit, whatever length the client claims or leaves out. */
internal suspend fun ApplicationCall.body(): String {
    val bytes = receiveChannel().readBuffer(MAX_BODY_BYTES + 1L).readByteArray()
    if (bytes.size > MAX_BODY_BYTES) throw BodyTooLarge()
    try {
        return bytes.decodeToString(throwOnInvalidSequence = true)
    } catch (e: CharacterCodingException) {
        throw IllegalArgumentException("The request is not UTF-8", e)
    }
}

/** Responds with the JSON that [handle] gives, or with the cause of its failure. */
internal suspend fun ApplicationCall.respondJson(handle: suspend () -> String) {
    val (status, json) = try {
        HttpStatusCode.OK to handle()
    } catch (e: BodyTooLarge) {
        HttpStatusCode.PayloadTooLarge to causeOf(e)
    } catch (e: IllegalArgumentException) {
        HttpStatusCode.BadRequest to causeOf(e)
    } catch (e: TenonException) {
        statusOf(e.code()) to causeOf(e)
    }
    respondText(json, ContentType.Application.Json, status)
}

/** A model that fails has refused this request's values, and one that doesn't load was this request's choice. */
private fun statusOf(code: ErrorCode) = when (code) {
    ErrorCode.RESOURCE_EXHAUSTED -> HttpStatusCode.ServiceUnavailable

    ErrorCode.DEADLINE_EXCEEDED -> HttpStatusCode.GatewayTimeout

    ErrorCode.IO_ERROR, ErrorCode.RUNTIME_UNAVAILABLE, ErrorCode.UNSUPPORTED_OPERATION ->
        HttpStatusCode.InternalServerError

    else -> HttpStatusCode.BadRequest
}

/** The first line is the cause; the rest may quote the model's source. */
private fun causeOf(failure: Exception) = GSON.toJson(mapOf("error" to failure.message.orEmpty().lines().first()))
