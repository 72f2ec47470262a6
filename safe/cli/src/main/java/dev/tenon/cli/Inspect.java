package dev.tenon.cli;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.ModelSummary;
import dev.tenon.TensorSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jetbrains.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "inspect", description = "Shows a model's functions, inputs, outputs, parameter count and ops.")
final class Inspect implements Callable<Integer> {
    private final Terminal terminal;

    @Option(names = "--json", description = "Print only JSON.")
    boolean json;

    @Mixin
    ModelOptions source = new ModelOptions();

    Inspect(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        try (Model model = source.load()) {
            if (json) {
                terminal.json(describe(model));
            } else {
                print(model);
            }
        }
        return Main.OK;
    }

    private void print(Model model) {
        ModelSummary summary = model.summary();
        terminal.table(
                "",
                List.of(
                        List.of("Model", source.path.toString()),
                        List.of("Format", lowerCase(model.format())),
                        List.of("Parameters", String.format(Locale.ROOT, "%,d", summary.parameters()))));
        for (ModelFunction function : model.functions()) {
            terminal.line("");
            terminal.line("Function " + function.name() + (function.changesState() ? " (changes the model)" : ""));
            List<List<String>> rows = new ArrayList<>();
            function.inputs().forEach(spec -> rows.add(row("input", spec)));
            function.outputs().forEach(spec -> rows.add(row("output", spec)));
            terminal.table("  ", rows);
        }
        terminal.line("");
        terminal.line("Operations");
        terminal.table(
                "  ",
                summary.operations().entrySet().stream()
                        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                        .map(count -> List.of(count.getKey(), count.getValue().toString()))
                        .toList());
    }

    private static List<String> row(String role, TensorSpec spec) {
        return List.of(role, spec.name(), spec.describe() + (spec.optional() ? ", optional" : ""));
    }

    private Map<String, Object> describe(Model model) {
        ModelSummary summary = model.summary();
        Map<String, Object> description = new LinkedHashMap<>();
        description.put("model", source.path.toString());
        description.put("format", lowerCase(model.format()));
        description.put("parameters", summary.parameters());
        description.put(
                "functions", model.functions().stream().map(Inspect::describe).toList());
        description.put("operations", summary.operations());
        return description;
    }

    private static Map<String, Object> describe(ModelFunction function) {
        Map<String, Object> description = new LinkedHashMap<>();
        description.put("name", function.name());
        description.put("changes_state", function.changesState());
        description.put(
                "inputs", function.inputs().stream().map(Inspect::describe).toList());
        description.put(
                "outputs", function.outputs().stream().map(Inspect::describe).toList());
        return description;
    }

    private static Map<String, @Nullable Object> describe(TensorSpec spec) {
        DType dtype = spec.dtype();
        Map<String, @Nullable Object> description = new LinkedHashMap<>();
        description.put("name", spec.name());
        description.put("dtype", dtype == null ? null : dtype.toString());
        description.put("shape", spec.shape());
        description.put("kind", lowerCase(spec.kind()));
        description.put("optional", spec.optional());
        return description;
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
