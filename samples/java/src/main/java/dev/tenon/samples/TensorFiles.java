package dev.tenon.samples;

import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import dev.tenon.io.Npz;
import dev.tenon.io.SafeTensors;
import dev.tenon.io.TensorJson;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Exchanges tensors with Python, and with anything that speaks JSON. */
final class TensorFiles {
    private TensorFiles() {}

    static Map<String, Tensor> convert(Path directory) {
        Tensor pixels = Npy.read(directory.resolve("pixels.npy"));
        Npz.write(directory.resolve("batch.npz"), Map.of("pixels", pixels, "step", Tensor.scalar(7L)));

        Map<String, Tensor> batch = Npz.read(directory.resolve("batch.npz"));
        SafeTensors.write(directory.resolve("batch.safetensors"), batch, Map.of("source", "digits"));
        Map<String, Tensor> step = SafeTensors.read(directory.resolve("batch.safetensors"), List.of("step"));
        return step;
    }

    static String handleRequest(Model model, String request) {
        ModelFunction function = model.defaultFunction();
        TensorJson.Inputs inputs = TensorJson.read(request, function.inputs());
        Outputs outputs = function.run(inputs.tensors(), inputs.options());
        String response = TensorJson.write(outputs.asMap());
        return response;
    }
}
