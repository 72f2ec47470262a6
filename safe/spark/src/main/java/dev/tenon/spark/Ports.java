package dev.tenon.spark;

import dev.tenon.DType;
import dev.tenon.ModelFunction;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.batch.Zeros;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** A function's inputs and outputs. Spark needs every type before a job starts, so a sample fills in the gaps. */
record Ports(List<Port> inputs, List<Port> outputs) {

    static Ports of(ModelFunction function, @Nullable Map<String, Tensor> given) {
        boolean complete = Stream.concat(function.inputs().stream(), function.outputs().stream())
                .allMatch(spec -> declared(spec) != null);
        if (complete) {
            return new Ports(ports(function.inputs(), Map.of(), 0), ports(function.outputs(), Map.of(), 0));
        }
        Map<String, Tensor> sample = given != null ? given : Zeros.inputsOf(function);
        if (sample == null) {
            throw new IllegalArgumentException("Function " + Names.quote(function.name())
                    + " doesn't declare its dtypes and shapes, which Spark needs in advance."
                    + " Give a row or more of inputs with LoadOptions.withSample: " + function);
        }
        Map<String, Tensor> results = function.run(sample).asMap();
        long rows = Stream.concat(results.values().stream(), sample.values().stream())
                .filter(value -> value.rank() > 0 && startsAnyOf(value.dim(0), sample))
                .mapToLong(value -> value.dim(0))
                .findFirst()
                .orElse(0);
        return new Ports(ports(function.inputs(), sample, rows), ports(function.outputs(), results, rows));
    }

    private static boolean startsAnyOf(long rows, Map<String, Tensor> sample) {
        return sample.values().stream().anyMatch(input -> input.rank() > 0 && input.dim(0) == rows);
    }

    private static List<Port> ports(List<TensorSpec> specs, Map<String, Tensor> sample, long rows) {
        List<Port> ports = new ArrayList<>();
        for (TensorSpec spec : specs) {
            Port declared = declared(spec);
            if (declared != null) {
                ports.add(declared);
                continue;
            }
            sample.entrySet().stream()
                    .filter(seen -> seen.getKey().equals(spec.name())
                            || (spec.kind() == TensorSpec.Kind.NESTED
                                    && seen.getKey().startsWith(spec.name() + ".")))
                    .sorted(Map.Entry.comparingByKey())
                    .forEach(seen -> ports.add(observed(seen.getKey(), seen.getValue(), rows)));
        }
        return List.copyOf(ports);
    }

    private static @Nullable Port declared(TensorSpec spec) {
        DType dtype = spec.dtype();
        List<Long> shape = spec.shape();
        return dtype == null || shape == null || spec.kind() == TensorSpec.Kind.NESTED
                ? null
                : new Port(spec.name(), dtype, shape, spec.optional());
    }

    private static Port observed(String name, Tensor value, long rows) {
        long[] shape = value.shape();
        if (shape.length > 0 && shape[0] == rows) {
            shape[0] = -1;
        }
        return new Port(name, value.dtype(), Arrays.stream(shape).boxed().toList(), false);
    }
}
