package dev.tenon.integration.abuse;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Tensor;
import dev.tenon.testing.CorpusCase;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Calls of a sound model with wrong shapes and dtypes, ids out of range and extreme values. */
final class HostileInputs implements AutoCloseable {
    private final CorpusCase source;
    private Model model;

    HostileInputs(CorpusCase source) {
        this.source = source;
    }

    List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (CorpusCase.Call call : source.calls()) {
            Map<String, Tensor> valid = call.inputs();
            if (!call.endless() && seen.add(call.json().get("function") + "" + valid.keySet())) {
                Map<String, Map<String, Tensor>> allAtOnce = new LinkedHashMap<>();
                valid.forEach((name, tensor) -> variants(tensor).forEach((label, variant) -> {
                    trials.add(trial(call, name + " " + label, Map.of(name, variant)));
                    allAtOnce.computeIfAbsent(label, key -> new HashMap<>()).put(name, variant);
                }));
                allAtOnce.values().removeIf(changes -> changes.size() == 1);
                allAtOnce.forEach((label, changes) -> trials.add(trial(call, "every input " + label, changes)));
            }
        }
        // These models take the size of their result as an input, and would rightly allocate 8 GB.
        trials.removeIf(trial ->
                trial.description().matches("tensorflow(/random_output|_graphs/seeded_random): count .* 2147483647"));
        return trials;
    }

    private Trial trial(CorpusCase.Call call, String label, Map<String, Tensor> changes) {
        return new Trial(call + ": " + label, () -> {
            model = model == null ? source.load() : model;
            Map<String, Tensor> inputs = call.inputs();
            inputs.putAll(changes);
            call.function(model).run(inputs, call.runOptions().withTimeout(Abuse.TIMEOUT));
        });
    }

    private static Map<String, Tensor> variants(Tensor valid) {
        Map<String, Tensor> variants = new LinkedHashMap<>();
        DType dtype = valid.dtype();
        variants.put("as a scalar", Tensor.zeros(dtype));
        variants.put("flattened", valid.reshape(valid.size()));
        variants.put("of rank 9", valid.reshape(1, 1, 1, 1, 1, 1, 1, 1, valid.size()));
        for (int axis = 0; axis < valid.rank(); axis++) {
            for (long length : new long[] {0, 1, valid.dim(axis) + 1, 301}) {
                long[] shape = valid.shape();
                shape[axis] = length;
                String label = length == valid.dim(axis) + 1 ? "one longer" : "of length " + length;
                variants.put(label + " in axis " + axis, Tensor.zeros(dtype, shape));
            }
        }
        for (DType other : List.of(DType.BOOL, DType.UINT64, DType.INT32, DType.FLOAT16, DType.COMPLEX128)) {
            variants.put("as " + other, Tensor.zeros(other, valid.shape()));
        }
        if (dtype.isInteger()) {
            long top = 1L << (dtype.byteSize() * Byte.SIZE - 1);
            for (long value : new long[] {0, -1, 1000, 1_000_003, top, top - 1, 1L << 32}) {
                variants.put("filled with " + value, integers(valid, value, 0));
                variants.put("ending in " + value, integers(valid, value, valid.size() - 1));
            }
        } else if (dtype.isFloatingPoint()) {
            for (double value : new double[] {Double.NaN, Double.NEGATIVE_INFINITY, 3e38, -3e38, 1e-44, 0}) {
                double[] values = new double[valid.size()];
                Arrays.fill(values, value);
                variants.put(
                        "filled with " + value, Tensor.of(values, valid.shape()).cast(dtype));
            }
        } else if (dtype == DType.STRING) {
            for (int length : new int[] {0, 3, 100_000}) {
                byte[][] strings = new byte[valid.size()][length];
                Arrays.stream(strings).forEach(string -> Arrays.fill(string, (byte) 0xf0));
                variants.put("as " + length + " bytes that aren't text", Tensor.ofBytes(strings, valid.shape()));
            }
        }
        return variants;
    }

    /** The valid tensor, with the low bytes of {@code value} in every element from {@code start} on. */
    private static Tensor integers(Tensor valid, long value, int start) {
        ByteBuffer bytes = valid.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        int width = valid.dtype().byteSize();
        for (int at = Math.max(0, start) * width; at < bytes.limit(); at++) {
            bytes.put(at, (byte) (value >> at % width * Byte.SIZE));
        }
        return Tensor.of(valid.dtype(), bytes, valid.shape());
    }

    /** Asserts that the model still answers as Python did, unless it has kept what the calls gave it. */
    @Override
    public void close() {
        if (model != null) {
            try (Model used = model) {
                if (used.functions().stream().noneMatch(ModelFunction::changesState)) {
                    source.firstCall().assertMatches(source.firstCall().run(used));
                }
            }
        }
    }
}
