package dev.tenon.spi;

import dev.tenon.LoadOptions;
import dev.tenon.ModelFormat;

/** Refuses options that a format would ignore; for {@link dev.tenon.Backend#validate}. Thread-safe. */
public final class OptionChecks {
    private OptionChecks() {}

    public static void requireNoOutputs(ModelFormat format, LoadOptions options) {
        if (!options.outputs().isEmpty()) {
            throw new IllegalArgumentException("withOutputs is for a GraphDef, but this is " + format);
        }
    }

    public static void requireDefaultTags(ModelFormat format, LoadOptions options) {
        if (!options.tags().equals(LoadOptions.defaults().tags())) {
            throw new IllegalArgumentException("withTags is for a SavedModel, but this is " + format);
        }
    }
}
