package dev.tenon.cli;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.io.TensorJson;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Compares a model's outputs with those saved from Python.")
final class Verify implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    CallOptions call = new CallOptions();

    @Option(
            names = {"-e", "--expected"},
            required = true,
            paramLabel = "[NAME=]SOURCE",
            description = "The expected outputs, in any form that --input takes. May be repeated.")
    List<String> expected = new ArrayList<>();

    @Option(names = "--rtol", paramLabel = "X", description = "The relative tolerance for floats (default: 1e-4).")
    double rtol = 1e-4;

    @Option(names = "--atol", paramLabel = "X", description = "The absolute tolerance for floats (default: 1e-5).")
    double atol = 1e-5;

    @Mixin
    ModelOptions source = new ModelOptions();

    Verify(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (!(rtol >= 0 && atol >= 0 && Double.isFinite(rtol + atol))) {
            throw new IllegalArgumentException("--rtol and --atol must be finite and not negative");
        }
        Map<String, Tensor> actual;
        try (Model model = source.load()) {
            actual = call.prepare(model, terminal).run().asMap();
        }
        Map<String, Difference> differences = compare(actual);
        List<List<String>> rows = new ArrayList<>();
        differences.forEach((name, difference) ->
                rows.add(List.of(difference.matches() ? "ok" : "FAILED", name, difference.description())));
        actual.keySet().stream()
                .filter(name -> !differences.containsKey(name))
                .forEach(name -> rows.add(List.of("skipped", name, "no expected value was given")));
        terminal.table("", rows);
        return printSummary(differences);
    }

    private Map<String, Difference> compare(Map<String, Tensor> actual) {
        // The results type the JSON, since a TorchScript signature doesn't.
        List<TensorSpec> specs = new ArrayList<>();
        actual.forEach((name, tensor) -> specs.add(new TensorSpec(
                name, tensor.dtype(), Arrays.stream(tensor.shape()).boxed().toList())));
        TensorJson.Inputs expectedOutputs = new TensorSources(specs, terminal.stdin()).read(expected);
        Map<String, Difference> differences = new LinkedHashMap<>();
        expectedOutputs.tensors().forEach((name, tensor) -> {
            Tensor output = actual.get(name);
            differences.put(
                    name,
                    output == null
                            ? Difference.mismatch(Names.unknown("output", name, actual.keySet()))
                            : Difference.between(output, tensor, rtol, atol));
        });
        expectedOutputs.none().stream()
                .filter(actual::containsKey)
                .forEach(name -> differences.put(name, Difference.mismatch("is a tensor, expected None")));
        if (differences.isEmpty()) {
            throw new IllegalArgumentException("--expected holds no tensors");
        }
        return differences;
    }

    private int printSummary(Map<String, Difference> differences) {
        long failed =
                differences.values().stream().filter(one -> !one.matches()).count();
        Map.Entry<String, Difference> worst = differences.entrySet().stream()
                .filter(entry -> failed == 0 || !entry.getValue().matches())
                .max(Comparator.comparingDouble(entry -> entry.getValue().largest()))
                .orElseThrow();
        double largest = worst.getValue().largest();
        terminal.line((failed == 0 ? "Match" : "Mismatch in " + failed + " of " + differences.size() + " outputs")
                + ": the worst difference is " + (Double.isFinite(largest) ? Difference.format(largest) + ", " : "")
                + "in " + Names.quote(worst.getKey()) + " (rtol " + rtol + ", atol " + atol + ")");
        return failed == 0 ? Main.OK : Main.CHECK_FAILED;
    }
}
