package dev.tenon.cli;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.io.TensorJson;
import dev.tenon.support.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which function to call, and with what. */
final class CallOptions {
    @Option(
            names = {"-i", "--input"},
            paramLabel = "[NAME=]SOURCE",
            description = "An npy, npz, safetensors or JSON file, a directory of NAME.npy files, JSON itself, or - for"
                    + " stdin. May be repeated.")
    List<String> sources = new ArrayList<>();

    @Option(
            names = {"-f", "--function"},
            paramLabel = "NAME",
            description = "The signature or method (default: serving_default, forward, or the only one).")
    @Nullable
    String function;

    @Option(names = "--cast", description = "Convert numeric inputs to the dtypes that the function takes.")
    boolean cast;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "Stop a call after this long.")
    @Nullable
    Duration timeout;

    /** A function with its arguments. */
    record Call(ModelFunction function, Map<String, Tensor> inputs, RunOptions options) {
        Outputs run() {
            return function.run(inputs, options);
        }
    }

    Call prepare(Model model, Terminal terminal) {
        ModelFunction chosen = function == null ? model.defaultFunction() : model.function(function);
        TensorJson.Inputs inputs = new TensorSources(chosen.inputs(), terminal.stdin()).read(sources);
        Map<String, Tensor> tensors = new LinkedHashMap<>(inputs.tensors());
        for (TensorSpec spec : chosen.inputs()) {
            tensors.computeIfPresent(spec.name(), (name, tensor) -> convert(tensor, spec));
        }
        return new Call(
                chosen,
                tensors,
                timeout == null ? inputs.options() : inputs.options().withTimeout(timeout));
    }

    private Tensor convert(Tensor tensor, TensorSpec spec) {
        DType expected = spec.dtype();
        if (expected == null || spec.kind() != TensorSpec.Kind.TENSOR || !isReal(expected) || !isReal(tensor.dtype())) {
            return tensor;
        }
        String input = "input " + Names.quote(spec.name());
        if (!cast && expected != tensor.dtype()) {
            throw new IllegalArgumentException(
                    input + " takes " + expected + ", but got " + tensor.dtype() + "; add --cast to convert it");
        }
        try {
            return tensor.cast(expected);
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(input, e);
        }
    }

    private static boolean isReal(DType dtype) {
        return dtype != DType.STRING && !dtype.isComplex();
    }
}
