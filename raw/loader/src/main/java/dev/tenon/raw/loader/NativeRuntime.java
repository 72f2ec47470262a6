package dev.tenon.raw.loader;

import java.util.List;
import org.jetbrains.annotations.NotNull;

/** A service that a raw module provides, so that {@link Extract} finds its libraries. Thread-safe. */
public interface NativeRuntime {
    /** The runtime's bundles, in the order in which they load. It may load one to decide on the next. */
    @NotNull
    List<@NotNull NativeBundle> bundles();
}
