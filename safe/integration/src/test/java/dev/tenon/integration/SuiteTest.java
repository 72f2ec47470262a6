package dev.tenon.integration;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.testing.CorpusCase;
import dev.tenon.testing.CorpusRunner;
import dev.tenon.testing.TensorAssertions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the cases that {@code make_suite.py} wrote below the directory {@code tenon.suite}; see {@code .ci/suite}. The
 * regular expression {@code tenon.suite.filter} selects cases by name, and {@code tenon.suite.rewrites=false} runs the
 * models as saved.
 */
@EnabledIfSystemProperty(named = SuiteTest.DIRECTORY_PROPERTY, matches = ".+")
class SuiteTest {
    static final String DIRECTORY_PROPERTY = "tenon.suite";

    /** Eigenvectors and singular vectors are defined up to a unit factor, which differs between LAPACK builds. */
    private static final Pattern SIGN_AMBIGUOUS = Pattern.compile("operators/(linalg_eigh?|linalg_svd|svd)_\\d.*");

    static List<CorpusCase> listCases() throws IOException {
        Pattern filter = Pattern.compile(System.getProperty(DIRECTORY_PROPERTY + ".filter", ""));
        try (Stream<Path> files = Files.walk(Path.of(System.getProperty(DIRECTORY_PROPERTY)), 3)) {
            return files.filter(file -> file.endsWith("case.json"))
                    .sorted()
                    .map(file -> CorpusCase.read(file.getParent()))
                    .filter(testCase -> filter.matcher(testCase.toString()).find())
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void matchesPython(CorpusCase testCase) {
        LoadOptions options = LoadOptions.defaults()
                .withRewrites(Boolean.parseBoolean(System.getProperty(DIRECTORY_PROPERTY + ".rewrites", "true")));
        if (!SIGN_AMBIGUOUS.matcher(testCase.toString()).matches()) {
            CorpusRunner.check(testCase, options);
            return;
        }
        try (Model model = testCase.load(options)) {
            Outputs outputs = testCase.firstCall().run(model);
            testCase.firstCall()
                    .expected()
                    .forEach((name, expected) -> TensorAssertions.assertClose(
                            testCase + ", magnitudes of " + name,
                            computeMagnitudes(outputs.get(name)),
                            computeMagnitudes(expected),
                            1e-3,
                            1e-4));
        }
    }

    private static Tensor computeMagnitudes(Tensor tensor) {
        double[] values = tensor.toDoubleArray();
        boolean complex = tensor.dtype().isComplex();
        return Tensor.of(
                IntStream.range(0, complex ? values.length / 2 : values.length)
                        .mapToDouble(i -> complex ? Math.hypot(values[2 * i], values[2 * i + 1]) : Math.abs(values[i]))
                        .toArray(),
                tensor.shape());
    }
}
