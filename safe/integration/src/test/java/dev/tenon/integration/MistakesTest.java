package dev.tenon.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ModelFormat;
import dev.tenon.testing.ChildJvm;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Makes each {@link Mistake} with each format, in the C locale, while the JVM checks JNI and glibc checks the heap. */
@Tag("soak")
class MistakesTest {
    private static final Map<ModelFormat, ChildJvm.Exit> EXITS = new EnumMap<>(ModelFormat.class);

    static Stream<Arguments> mistakes() {
        return Probe.FORMATS.stream()
                .flatMap(format -> Stream.of(Mistake.values()).map(mistake -> Arguments.of(format, mistake)));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void survives(ModelFormat format, Mistake mistake) {
        ChildJvm.Exit exit = exitOf(format);
        int failure = exit.stdout().indexOf("failed " + mistake);
        assertThat(exit.stdout())
                .withFailMessage(
                        () -> failure < 0 ? exit.toString() : exit.stdout().substring(failure))
                .contains("survived " + mistake);
    }

    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void noCheckerComplainsAndNothingIsLeft(ModelFormat format) {
        ChildJvm.Exit exit = exitOf(format).assertSuccess();
        assertThat(exit.stdout()).doesNotContainIgnoringCase("warning");
        assertThat(exit.stderr().lines()).allMatch(line -> line.startsWith("Picked up "));
        assertThat(exit.temporaryFiles()).isEmpty();
    }

    private static ChildJvm.Exit exitOf(ModelFormat format) {
        return EXITS.computeIfAbsent(
                format,
                key -> ChildJvm.of(Mistake.class)
                        .arguments(format)
                        .flags("-Xcheck:jni")
                        .environment("LC_ALL", "C")
                        .environment("LD_PRELOAD", "libc_malloc_debug.so.0")
                        .environment("MALLOC_CHECK_", "3")
                        .environment("MALLOC_PERTURB_", "165")
                        .run());
    }
}
