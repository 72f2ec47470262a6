package dev.tenon.tensorflow;

import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.support.Lifetime;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.eager.NativeContext;
import dev.tenon.tensorflow.internal.eager.OpPlan;
import java.util.List;
import org.jetbrains.annotations.NotNull;
import org.tensorflow.proto.GraphDef;

/**
 * Runs TensorFlow's ops by name, one at a time and without a graph. Thread-safe.
 *
 * <p>It may be closed at any time. New calls and scopes then throw {@link IllegalStateException}; calls that are
 * running finish, scopes that are open go on working, and the last of them frees the context.
 */
public final class EagerContext implements AutoCloseable {
    private final NativeContext context;
    private final Lifetime lifetime;

    private EagerContext(NativeContext context) {
        this.context = context;
        this.lifetime = Lifetime.open(Lifetime.Kind.CONTEXT, "EagerContext", 0, context::delete);
    }

    /** Opens a context with the default options. */
    public static @NotNull EagerContext open() {
        try (ContextOptions options = ContextOptions.create()) {
            return open(options);
        }
    }

    /** Opens a context. The options stay the caller's to close. */
    public static @NotNull EagerContext open(@NotNull ContextOptions options) {
        return new EagerContext(Checks.requireNonNull(options, "options").openContext());
    }

    /** The devices that ops can run on. */
    public @NotNull List<@NotNull Device> devices() {
        return lifetime.call(context::devices).stream()
                .map(device -> new Device(device.name(), device.type(), device.memoryBytes()))
                .toList();
    }

    /** Whether its scopes run their ops in the background. */
    public boolean isAsync() {
        return context.isAsync();
    }

    /** What an op does with an input that is on another device. */
    public @NotNull DevicePlacement devicePlacement() {
        return DevicePlacement.values()[lifetime.call(context::placementPolicy)];
    }

    /**
     * Runs an op that has one output and needs no attributes but those that its inputs imply, and waits for it. For
     * anything more, open a {@link #scope}.
     */
    public @NotNull Tensor run(@NotNull String op, @NotNull Tensor @NotNull ... inputs) {
        Tensor[] given = Checks.requireNonNull(inputs, "inputs").clone();
        lifetime.acquire();
        try {
            OpPlan plan = context.planner(op).plan(given).withOneOutput();
            return context.compute(plan, given);
        } finally {
            lifetime.release();
        }
    }

    /** Opens a scope, in which results stay in native memory until it closes. */
    public @NotNull EagerScope scope() {
        return new EagerScope(context, lifetime);
    }

    /**
     * Adds the functions of a serialized GraphDef, and returns their names. Each can then be run like an op, or be the
     * value of an attribute.
     */
    public @NotNull List<@NotNull String> addFunctions(byte @NotNull [] graphDef) {
        GraphDef graph = Protos.parse(GraphDef.parser(), Checks.requireNonNull(graphDef, "graphDef"), "GraphDef");
        return lifetime.call(() -> context.addFunctions(graph.getLibrary().getFunctionList()));
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
