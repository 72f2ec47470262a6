package dev.tenon.integration;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;
import dev.tenon.testing.ChildJvm;
import dev.tenon.testing.CorpusRunner;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** A model's size is not bounded by the heap, nor by Java's arrays. {@code .ci/soak} writes the models. */
@Tag("soak")
@EnabledIfSystemProperty(named = "tenon.hugeModels", matches = ".+")
class HugeModelsTest {
    @ParameterizedTest
    @FieldSource("dev.tenon.integration.Probe#FORMATS")
    void runs256MegabytesInAHeapOf64(ModelFormat format) {
        assertRuns("256mb", format);
    }

    @ParameterizedTest
    @EnumSource(
            value = ModelFormat.class,
            names = {"SAVED_MODEL", "TORCHSCRIPT", "PT2"})
    void runsAMatrixOfOverTwoGigabytesInAHeapOf64(ModelFormat format) {
        assertRuns("2gb", format);
    }

    private static void assertRuns(String size, ModelFormat format) {
        Path directory = Path.of(System.getProperty("tenon.hugeModels"), "mistakes");
        ChildJvm.of(HugeModelsTest.class)
                .flags("-Xmx64m")
                .arguments(Probe.caseOf(directory, size, format).directory())
                .run()
                .assertSuccess();
    }

    public static void main(String[] arguments) {
        CorpusRunner.check(Path.of(arguments[0]), LoadOptions.defaults());
    }
}
