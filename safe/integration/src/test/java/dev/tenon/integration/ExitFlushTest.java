package dev.tenon.integration;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ModelFormat;
import dev.tenon.Tenon;
import dev.tenon.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tenon skips the C library's exit handlers, so it flushes the streams itself. */
class ExitFlushTest {
    @Test
    void outputThatOtherNativeCodeHasBufferedIsWritten(@TempDir Path directory) {
        Path file = directory.resolve("buffered.txt");

        ChildJvm.of(Writer.class).arguments(file).run().assertSuccess();

        assertThat(file).hasContent("buffered");
    }

    static final class Writer {
        public static void main(String[] arguments) throws Throwable {
            Tenon.start(ModelFormat.TORCHSCRIPT);
            Arena arena = Arena.global();
            Object stream = invoke("fopen", ADDRESS, arena.allocateFrom(arguments[0]), arena.allocateFrom("w"));
            invoke("fputs", JAVA_INT, arena.allocateFrom("buffered"), stream);
        }

        private static Object invoke(String name, MemoryLayout result, Object first, Object second) throws Throwable {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(
                            linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, ADDRESS, ADDRESS))
                    .invoke(first, second);
        }
    }
}
