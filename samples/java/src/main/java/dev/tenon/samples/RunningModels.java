package dev.tenon.samples;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.Plan;
import dev.tenon.RunOptions;
import dev.tenon.Tenon;
import dev.tenon.Tensor;
import dev.tenon.Usage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The examples of the README and of the pages on models, tensors and TensorFlow. */
final class RunningModels {
    private RunningModels() {}

    static float[] classify(Path path, float[] pixels) {
        try (Model model = Model.load(path)) { // SavedModel, GraphDef, TorchScript or .pt2
            Outputs outputs = model.run(Map.of("pixels", Tensor.of(pixels, 1, 64)));
            return outputs.single().toFloatArray();
        }
    }

    static Outputs byName(Model model) {
        ModelFunction embed = model.function("embed");
        System.out.println(embed.inputs()); // [ids: int64[?]]
        Outputs outputs = embed.run(Map.of("ids", Tensor.of(new long[] {11, 0, 3})));
        return outputs;
    }

    static Outputs withDeadline(Model model, Map<String, Tensor> inputs) {
        RunOptions options = RunOptions.defaults().withTimeout(Duration.ofSeconds(1));
        Outputs outputs = model.run(inputs, options);
        return outputs;
    }

    static Outputs inTheBackground(Model model, Map<String, Tensor> inputs) {
        CompletableFuture<Outputs> pending = model.runAsync(inputs);
        return pending.join();
    }

    static Plan tuned(Path path, Map<String, Tensor> sample) {
        try (Model model = Model.load(path, LoadOptions.defaults().withSample(sample))) {
            Plan plan = model.defaultFunction().plan();
            System.out.println(plan.name() + ": " + plan.reason());
            return plan;
        }
    }

    static Outputs graphOutputs(Path path, Tensor image) {
        LoadOptions options = LoadOptions.defaults().withOutputs(List.of("head/probabilities", "top:1"));
        try (Model model = Model.load(path, options)) {
            return model.run(Map.of("image", image));
        }
    }

    static int openModels() {
        Usage usage = Tenon.usage();
        return usage.openModels();
    }

    static List<Tensor> tensors() {
        Tensor matrix = Tensor.of(new float[] {1, 2, 3, 4, 5, 6}, 2, 3); // data, then shape
        Tensor rows = Tensor.of(new long[][] {{1, 2}, {3, 4}});
        Tensor cities = Tensor.of(new String[] {"Oslo", "東京"});
        Tensor flag = Tensor.scalar(true);
        Tensor halves = matrix.cast(DType.FLOAT16);
        Tensor pixels = Tensor.wrap(new byte[] {0, -1}).reinterpret(DType.UINT8); // 0 and 255
        return List.of(matrix, rows, cities, flag, halves, pixels);
    }
}
