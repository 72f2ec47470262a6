package dev.tenon.samples.kotlin.service

import kotlin.io.path.Path
import kotlin.system.exitProcess

/** Serves one of the models in a directory until the process is stopped. */
fun main(arguments: Array<String>) {
    val port = arguments.getOrElse(2) { "8080" }.toIntOrNull()
    if (arguments.size !in 2..3 || port == null) {
        System.err.println("Arguments: DIRECTORY MODEL [PORT], where MODEL is the name of a model in DIRECTORY")
        exitProcess(2)
    }
    val service = ModelService(Path(arguments[0]), arguments[1], port)
    Runtime.getRuntime().addShutdownHook(Thread(service::close))
    println("Serving ${arguments[1]} on http://127.0.0.1:${service.port}")
    Thread.currentThread().join()
}
