package dev.tenon.benchmarks.engines;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Outputs;
import dev.tenon.Tenon;
import dev.tenon.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tenon, with the inputs' map and tensors made anew for every call. */
final class TenonEngine {
    private TenonEngine() {}

    static void start(Library library) {
        Tenon.start(library.runtime().equals("torch") ? ModelFormat.TORCHSCRIPT : ModelFormat.SAVED_MODEL);
    }

    static Engine load(Workload workload, Library library) {
        LoadOptions options = switch (library) {
            case TENON_PT2_INT8 -> LoadOptions.defaults().withInt8(true);
            case TENON_TF_BF16, TENON_TORCH_BF16 ->
                LoadOptions.defaults().withBfloat16(true).withSample(tensors(workload.inputs()));
            default -> LoadOptions.defaults();
        };
        String extension = library == Library.TENON_PT2 || library.isInt8()
                ? ".pt2"
                : library.runtime().equals("torch") ? ".pt" : "";
        Model model = Model.load(workload.file(extension), options);
        return () -> () -> array(model.run(tensors(workload.inputs())));
    }

    private static Map<String, Tensor> tensors(List<Workload.Input> inputs) {
        if (inputs.size() == 1) {
            return Map.of(inputs.get(0).name(), inputs.get(0).toTensor());
        }
        Map<String, Tensor> tensors = new HashMap<>(2 * inputs.size());
        for (Workload.Input input : inputs) {
            tensors.put(input.name(), input.toTensor());
        }
        return tensors;
    }

    private static Object array(Outputs outputs) {
        if (outputs.names().size() > 1) {
            // A Python list of strings comes as one scalar for each.
            return outputs.values().stream().map(Tensor::getString).toArray(String[]::new);
        }
        Tensor output = outputs.single();
        return output.dtype() == DType.STRING ? output.toStringArray() : output.toFloatArray();
    }
}
