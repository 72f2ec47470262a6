package dev.tenon.integration.isolation;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.io.Npz;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A program that needs only Tenon. It takes the directory of the PyTorch fault model, and {@code loop} or {@code exit}. */
public final class Application {
    static final String SUCCESS_MESSAGE = "The result is right";

    private Application() {}

    public static void main(String[] arguments) throws IOException {
        Path directory = Path.of(arguments[0]);
        Map<String, Tensor> tensors = Npz.read(directory.resolve("forward.npz"));
        try (InputStream file = Files.newInputStream(directory.resolve("model.pt"));
                Model model = Model.load(file, LoadOptions.defaults().withProcessIsolation(true))) {
            if (!run(model, tensors, 0).equals(tensors.get("expected"))) {
                throw new AssertionError("The result differs from Python's");
            }
            if (Files.readString(Path.of("/proc/self/maps")).matches("(?s).*lib(jni|torch|tensorflow).*")) {
                throw new AssertionError("The application's process has loaded a runtime");
            }
            System.out.println(SUCCESS_MESSAGE);
            if (arguments[1].equals("loop")) {
                run(model, tensors, Long.MAX_VALUE);
            }
        }
    }

    private static Tensor run(Model model, Map<String, Tensor> tensors, long stepCount) {
        return model.run(Map.of(
                        "x", tensors.get("valid.x"),
                        "stride", tensors.get("valid.stride"),
                        "step_count", Tensor.scalar(stepCount)))
                .single();
    }
}
