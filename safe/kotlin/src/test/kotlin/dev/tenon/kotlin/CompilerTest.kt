package dev.tenon.kotlin

import dev.tenon.Model
import org.assertj.core.api.Assertions.assertThat
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir
import java.io.ByteArrayOutputStream
import java.io.File
import java.io.PrintStream
import java.lang.module.ModuleFinder
import java.lang.reflect.Modifier
import java.nio.file.Path
import kotlin.io.path.toPath
import kotlin.io.path.writeText

/** What the Kotlin compiler makes of Tenon's API. */
class CompilerTest {
    @TempDir
    lateinit var directory: Path

    @Test
    fun `sees no platform type in the Java API`() {
        val control = "dev.tenon.kotlin.HalfAnnotated"
        PlatformTypeProbe.classes = exportedClasses() + control

        assertThat(compile("class Empty", "-Xplugin=${location(PlatformTypeProbe::class.java)}")).isEmpty()

        assertThat(PlatformTypeProbe.unsound).containsExactlyInAnyOrderElementsOf(
            listOf("FIELD", "result", "parameter", "typeArgument", "arrayElement").map { "$control.$it" },
        )
        assertThat(PlatformTypeProbe.sound).contains(
            "$control.sound",
            "dev.tenon.Tensor.of",
            "dev.tenon.Plan.Trial.<init>",
            "dev.tenon.io.Npy.read",
            "dev.tenon.serving.Batcher.submit",
            "dev.tenon.tensorflow.EagerContext.open",
            "dev.tenon.text.TextEmbedder.embed",
            "dev.tenon.torch.NamesMode.enabled",
        )
    }

    @Test
    fun `refuses to suspend inside a names block`() {
        val messages = compile(
            """
            suspend fun outside() { kotlinx.coroutines.yield(); dev.tenon.kotlin.withNames { } }
            suspend fun on() = dev.tenon.kotlin.withNames { kotlinx.coroutines.yield() }
            suspend fun off() = dev.tenon.kotlin.withoutNames { kotlinx.coroutines.yield() }
            """.trimIndent(),
        )

        assertThat(messages.lines().filter { "error:" in it }).hasSize(2).allMatch { "suspension functions" in it }
        assertThat(messages).contains("Source.kt:2:", "Source.kt:3:")
    }

    /** Every public class of a package that a safe module exports to all, except those for back ends. */
    private fun exportedClasses(): List<String> {
        val forBackEnds = Regex("dev\\.tenon\\.(Backend|(batch|files|pass|scheduler|spi|storage|support)\\..*)")
        val anchors = listOf(
            "dev.tenon.Model",
            "dev.tenon.tensorflow.EagerContext",
            "dev.tenon.text.TextEmbedder",
            "dev.tenon.torch.NamesMode",
        )
        return ModuleFinder.of(*anchors.map { location(load(it)) }.toTypedArray()).findAll().flatMap { module ->
            val exported = module.descriptor().exports().filterNot { it.isQualified }.map { it.source() }
            module.open().use { it.list().toList() }
                .filter { it.endsWith(".class") && '$' !in it && '-' !in it }
                .map { it.removeSuffix(".class").replace('/', '.') }
                .filter { it.substringBeforeLast('.') in exported && Modifier.isPublic(load(it).modifiers) }
                .filterNot(forBackEnds::matches)
        }
    }

    private fun load(name: String) = Class.forName(name, false, Model::class.java.classLoader)

    private fun location(type: Class<*>) = type.protectionDomain.codeSource.location.toURI().toPath()

    /** Returns the compiler's messages. */
    private fun compile(source: String, vararg flags: String): String {
        val file = directory.resolve("Source.kt").apply { writeText(source) }
        val classPath = System.getProperty("java.class.path").split(File.pathSeparator)
            .filterNot { "kotlin-compiler" in it }
            .joinToString(File.pathSeparator)
        val messages = ByteArrayOutputStream()
        K2JVMCompiler().exec(
            PrintStream(messages),
            "$file", "-d", "$directory", "-cp", classPath, "-jvm-target", "17", "-no-stdlib", "-nowarn", *flags,
        )
        return messages.toString()
    }
}
