package dev.tenon.integration.isolation;

import static dev.tenon.testing.TensorAssertions.assertClose;

import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.io.Npz;
import dev.tenon.testing.Corpus;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One function of {@code make_isolation.py}: valid inputs, Python's result for them, and fatal inputs. */
record FaultCase(Map<String, Tensor> validInputs, Tensor expected, Map<String, Tensor> fatalInputs) {
    static Path getPath(String relativePath) {
        return Corpus.path("isolation/" + relativePath);
    }

    /** {@code name} is such as {@code torch/forward}. */
    static FaultCase read(String name) {
        Map<String, Tensor> tensors = Npz.read(getPath(name + ".npz"));
        return new FaultCase(selectGroup(tensors, "valid."), tensors.get("expected"), selectGroup(tensors, "fatal."));
    }

    private static Map<String, Tensor> selectGroup(Map<String, Tensor> tensors, String prefix) {
        Map<String, Tensor> group = new HashMap<>();
        tensors.forEach((name, tensor) -> {
            if (name.startsWith(prefix)) {
                group.put(name.substring(prefix.length()), tensor);
            }
        });
        return Map.copyOf(group);
    }

    /** For {@code torch/forward}, whose result is the same after any even number of steps. */
    static Map<String, Tensor> withStepCount(Map<String, Tensor> inputs, long stepCount) {
        Map<String, Tensor> changed = new HashMap<>(inputs);
        changed.put("step_count", Tensor.scalar(stepCount));
        return changed;
    }

    void assertMatches(Outputs outputs) {
        assertClose(outputs.single(), expected, 1e-4, 1e-5);
    }

    void assertWorks(ModelFunction function) {
        assertMatches(function.run(validInputs));
    }
}
