package dev.tenon.testing;

import static dev.tenon.testing.CorpusCase.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.testing.CorpusCase.Call;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes every call of a corpus case, and asserts all that its {@code case.json} says. */
public final class CorpusRunner {
    private static final Duration TIMEOUT = Duration.ofMillis(200);
    private static final Pattern SCHEMA_ARGUMENT = Pattern.compile("([\\w\\])?]+) (\\w+)(=[^,]*)?(?:, |\\)$)");
    private static final List<String> PYTHON_SCALARS = List.of("int", "float", "bool", "str");

    private final CorpusCase subject;
    private final Map<String, Tensor> lastRandom = new HashMap<>();

    private CorpusRunner(CorpusCase subject) {
        this.subject = subject;
    }

    public static void check(Path directory, LoadOptions options) {
        check(CorpusCase.read(directory), options);
    }

    /** The case's own tags and outputs are added to {@code options}. */
    public static void check(CorpusCase subject, LoadOptions options) {
        CorpusRunner runner = new CorpusRunner(subject);
        Map<List<String>, Model> models = new HashMap<>();
        try {
            for (Call call : subject.calls()) {
                LoadOptions needed = call.loadOptions(options);
                Model model = models.computeIfAbsent(needed.tags(), tags -> Model.load(subject.model(), needed));
                runner.checkModel(model);
                checkSignature(call, call.function(model));
                runner.checkCall(call, call.function(model));
            }
        } finally {
            models.values().forEach(Model::close);
        }
    }

    private void checkModel(Model model) {
        assertThat(model.format()).as("format of %s", subject).isEqualTo(subject.format());
        if (subject.json().has("extra_files")) {
            Map<String, byte[]> files = model.extraFiles();
            assertThat(files).containsOnlyKeys(strings(subject.json(), "extra_files"));
            files.forEach((name, bytes) -> assertThat(
                            subject.directory().resolve("extra").resolve(name))
                    .hasBinaryContent(bytes));
        }
        if (subject.json().has("defaults")) {
            assertThat(subject.firstCall().function(model).inputs().stream()
                            .filter(TensorSpec::optional)
                            .map(TensorSpec::name))
                    .as("inputs with defaults in %s", subject)
                    .containsExactlyInAnyOrderElementsOf(
                            subject.json().getAsJsonObject("defaults").keySet());
        }
    }

    private static void checkSignature(Call call, ModelFunction function) {
        List<String> arguments = function.inputs().stream()
                .map(spec -> spec.name().replaceFirst("\\..*", ""))
                .distinct()
                .toList();
        String schema = call.text("schema");
        if (schema != null) {
            assertThat(arguments).as("arguments of %s", call).isEqualTo(checkSchema(schema, function));
        }
        if (call.json().has("arguments")) {
            List<String> expected = new ArrayList<>(strings(call.json(), "arguments"));
            expected.addAll(strings(call.owner().json(), "keywords"));
            assertThat(function.inputs().stream().map(TensorSpec::name))
                    .as("inputs of %s", call)
                    .containsExactlyElementsOf(expected);
        }
    }

    /** Returns the names of the schema's arguments. */
    private static List<String> checkSchema(String schema, ModelFunction function) {
        List<String> names = new ArrayList<>();
        Matcher argument = SCHEMA_ARGUMENT.matcher(schema.substring(0, schema.indexOf(" -> ")));
        while (argument.find()) {
            String type = argument.group(1);
            names.add(argument.group(2));
            for (TensorSpec spec : function.inputs()) {
                if (spec.name().equals(argument.group(2))) {
                    assertThat(spec.kind() == TensorSpec.Kind.SCALAR)
                            .as("whether %s in %s is a Python scalar", spec, schema)
                            .isEqualTo(PYTHON_SCALARS.contains(type.replace("?", "")));
                    assertThat(spec.optional() || argument.group(3) == null)
                            .as("%s has a default in %s", spec, schema)
                            .isTrue();
                }
            }
        }
        return names;
    }

    private void checkCall(Call call, ModelFunction function) {
        Map<String, Tensor> inputs = call.inputs();
        String error = call.error();
        if (call.endless()) {
            assertThatExceptionOfType(TenonException.class)
                    .as("%s", call)
                    .isThrownBy(() -> function.run(inputs, call.runOptions().withTimeout(TIMEOUT)))
                    .matches(e -> e.code() == ErrorCode.DEADLINE_EXCEEDED, "DEADLINE_EXCEEDED");
        } else if (error != null) {
            assertThatExceptionOfType(TenonException.class)
                    .as("%s", call)
                    .isThrownBy(() -> function.run(inputs, call.runOptions()))
                    .withMessageContaining(error);
        } else {
            checkOutputs(call, function.run(inputs, call.runOptions()));
        }
        assertThat(inputs).as("inputs after %s", call).isEqualTo(call.inputs());
    }

    private void checkOutputs(Call call, Outputs outputs) {
        call.assertMatches(outputs);
        for (String name : strings(subject.json(), "random")) {
            assertThat(outputs.get(name))
                    .as("random output %s of %s", name, call)
                    .isNotEqualTo(lastRandom.put(name, outputs.get(name)));
        }
        if (call.json().has("fields")) {
            assertThat(outputs.names()).hasSameSizeAs(strings(call.json(), "fields"));
        }
        if (call.json().has("labels")) {
            assertThat(accuracy(outputs.single(), strings(call.json(), "labels")))
                    .as("accuracy of %s", call)
                    .isCloseTo(call.json().get("accuracy").getAsDouble(), within(1e-9));
        }
    }

    private static double accuracy(Tensor scores, List<String> labels) {
        int right = 0;
        for (int row = 0; row < labels.size(); row++) {
            int best = 0;
            for (int column = 1; column < scores.dim(1); column++) {
                best = scores.getDouble(row, column) > scores.getDouble(row, best) ? column : best;
            }
            right += best == Integer.parseInt(labels.get(row)) ? 1 : 0;
        }
        return (double) right / labels.size();
    }
}
