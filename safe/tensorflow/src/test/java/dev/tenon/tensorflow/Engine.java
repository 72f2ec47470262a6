package dev.tenon.tensorflow;

import dev.tenon.Model;
import dev.tenon.pass.PassPipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What runs a frozen graph. */
public enum Engine {
    /** The executor where it covers the graph, and TensorFlow otherwise. */
    DEFAULT,
    TENSORFLOW;

    /** Runs {@code action}, whose loads choose this engine. */
    public void run(Runnable action) {
        String disabled = System.getProperty(PassPipeline.DISABLED_PROPERTY, "");
        System.setProperty(
                PassPipeline.DISABLED_PROPERTY, this == TENSORFLOW ? disabled + ",prepared plans" : disabled);
        try {
            action.run();
        } finally {
            System.setProperty(PassPipeline.DISABLED_PROPERTY, disabled);
        }
    }

    public Model load(Supplier<Model> load) {
        List<Model> loaded = new ArrayList<>();
        run(() -> loaded.add(load.get()));
        return loaded.getFirst();
    }
}
