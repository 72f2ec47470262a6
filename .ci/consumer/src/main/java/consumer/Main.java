package consumer;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.nio.file.Path;
import java.util.Map;

/** Takes steps: a corpus model to check against Python, or a static method to call, such as {@code a.B#version}. */
public final class Main {
    public static void main(String[] steps) throws ReflectiveOperationException {
        for (String step : steps) {
            String[] call = step.split("#");
            if (call.length == 2) {
                Class.forName(call[0]).getMethod(call[1]).invoke(null);
            } else {
                check(Path.of(step));
            }
        }
        System.out.println("ok");
    }

    private static void check(Path path) {
        try (Model model = Model.load(path)) {
            String input = model.defaultFunction().inputs().get(0).name();
            Tensor given = Npy.read(path.resolveSibling("inputs/" + input + ".npy"));
            model.run(Map.of(input, given)).asMap().forEach((name, output) -> {
                float[] expected = Npy.read(path.resolveSibling("expected/" + name + ".npy")).toFloatArray();
                float[] actual = output.toFloatArray();
                for (int i = 0; i < expected.length; i++) {
                    if (!(Math.abs(actual[i] - expected[i]) < 1e-3)) {
                        throw new AssertionError(name + " differs from Python's at " + i);
                    }
                }
            });
        }
    }
}
