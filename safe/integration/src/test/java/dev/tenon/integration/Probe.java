package dev.tenon.integration;

import static dev.tenon.testing.TensorAssertions.assertClose;

import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.testing.Corpus;
import dev.tenon.testing.CorpusCase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The model that {@code make_mistakes.py} writes in every format. Its rows are independent, so each of {@link #ROWS}
 * callers can have an input and a right answer of its own.
 */
final class Probe {
    /** The formats that have a probe model. */
    static final List<ModelFormat> FORMATS =
            List.of(ModelFormat.SAVED_MODEL, ModelFormat.GRAPH_DEF, ModelFormat.TORCHSCRIPT, ModelFormat.PT2);

    static final int ROWS = 16;

    final ModelFormat format;
    final CorpusCase source;
    private final Map<String, Tensor> inputs;
    private final String suffix;
    private final List<Map<String, Tensor>> rows;
    private final Tensor expected;

    Probe(ModelFormat format) {
        this.format = format;
        source = caseOf(Corpus.path("mistakes"), "probe", format);
        inputs = source.firstCall().inputs();
        suffix = format == ModelFormat.GRAPH_DEF ? ":0" : "";
        expected = source.firstCall().expected().get("output.0" + suffix);
        rows = IntStream.range(0, ROWS)
                .mapToObj(row -> Map.copyOf(with(Map.of(
                        "x", inputs.get("x").slice(row, row + 1),
                        "ids", inputs.get("ids").slice(row, row + 1)))))
                .toList();
    }

    static CorpusCase caseOf(Path directory, String name, ModelFormat format) {
        return CorpusCase.read(directory.resolve(name + "_" + format.name().toLowerCase(Locale.ROOT)));
    }

    Model load() {
        return source.load();
    }

    /** An exported program fixes its strings when it is traced. */
    boolean takesText() {
        return format != ModelFormat.PT2;
    }

    Tensor input(String name) {
        return inputs.get(name);
    }

    /** The valid inputs, with some replaced or added. */
    Map<String, Tensor> with(Map<String, Tensor> changes) {
        Map<String, Tensor> changed = new HashMap<>(inputs);
        changed.putAll(changes);
        return changed;
    }

    Map<String, Tensor> row(int number) {
        return rows.get(number % ROWS);
    }

    /** Inputs that fit the signature, and fail inside the runtime. */
    Map<String, Tensor> failing() {
        return with(Map.of("x", row(0).get("x"), "ids", Tensor.of(new long[] {1000})));
    }

    Tensor output(Outputs outputs, int index) {
        return outputs.get("output." + index + suffix);
    }

    void assertRow(Outputs outputs, int number) {
        assertClose(output(outputs, 0), expected.slice(number % ROWS, number % ROWS + 1), 1e-4, 1e-5);
    }

    void assertRunsRow(Model model, int number) {
        assertRow(model.run(row(number)), number);
    }

    void assertWorks(Model model) {
        source.firstCall().assertMatches(model.run(inputs));
    }
}
