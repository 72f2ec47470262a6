package dev.tenon.tensorflow;

import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.tensorflow.internal.eager.OpPlan;
import dev.tenon.tensorflow.internal.eager.OpPlanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * An op that is being described, from {@link EagerScope#op}. Each method changes it and returns it. It holds no native
 * state, may be run many times, and is not thread-safe.
 *
 * <p>Inputs are given in the op's order. Attributes that follow from them, such as {@code T} and {@code N}, are set for
 * you.
 */
public final class EagerOp {
    private final EagerScope scope;
    private final OpPlanner planner;
    private final List<Object> operands = new ArrayList<>();
    private final List<EagerTensor> used = new ArrayList<>();
    private final List<Integer> groups = new ArrayList<>();
    private final Map<String, org.tensorflow.proto.AttrValue> attributes = new HashMap<>();
    private boolean hasList;
    private String device = "";
    private @Nullable Duration timeout;

    EagerOp(EagerScope scope, OpPlanner planner) {
        this.scope = scope;
        this.planner = planner;
    }

    /** Adds an input that is already native. */
    public @NotNull EagerOp input(@NotNull EagerTensor input) {
        operands.add(scope.handleOf(input));
        used.add(input);
        groups.add(1);
        return this;
    }

    /** Adds an input that is copied in for the run. */
    public @NotNull EagerOp input(@NotNull Tensor input) {
        operands.add(Checks.requireNonNull(input, "An input"));
        groups.add(1);
        return this;
    }

    /** Adds a list input. An op with only one may be given its items as plain inputs instead. */
    public @NotNull EagerOp inputList(@NotNull List<@NotNull EagerTensor> inputs) {
        List<EagerTensor> items = new ArrayList<>(Checks.requireNonNull(inputs, "inputs"));
        operands.addAll(items.stream().map(scope::handleOf).toList());
        used.addAll(items);
        groups.add(items.size());
        hasList = true;
        return this;
    }

    /**
     * Sets an attribute. The value is an {@link AttrValue}, or by the attribute's kind: a {@code String} or {@code
     * byte[]}; a number; a {@code Boolean}; a {@link dev.tenon.DType} or a type's name; a {@code long[]} for a shape; a
     * {@link Tensor}; a function's name; or a list or array of any of these.
     */
    public @NotNull EagerOp attribute(@NotNull String name, @NotNull Object value) {
        attributes.put(
                name,
                planner.encodeAttribute(
                        Checks.requireNonNull(name, "name"), type -> AttrWriter.write(AttrType.parse(type), value)));
        return this;
    }

    /** Runs it on a device, named in full or as {@code CPU:1}. */
    public @NotNull EagerOp device(@NotNull String name) {
        if (Checks.requireNonNull(name, "name").indexOf('\0') >= 0) {
            throw new IllegalArgumentException("A device's name can't contain NUL");
        }
        device = name.isEmpty() || name.startsWith("/") ? name : "/device:" + name;
        return this;
    }

    /** Throws after this long, and stops a loop, a function or a wait. A single kernel runs on to its end. */
    public @NotNull EagerOp timeout(@NotNull Duration limit) {
        timeout = Checks.requirePositive(limit, "limit");
        return this;
    }

    /** Runs an op that has one output, which the scope owns. */
    public @NotNull EagerTensor run() {
        return execute(plan().withOneOutput()).get(0);
    }

    /** Runs an op with any number of outputs, and returns them with each list spread out. The scope owns them. */
    public @NotNull List<@NotNull EagerTensor> runAll() {
        return execute(plan());
    }

    private OpPlan plan() {
        return planner.plan(operands.toArray(), hasList ? groups : null, attributes, device);
    }

    private List<EagerTensor> execute(OpPlan plan) {
        return Arrays.stream(scope.execute(plan, used.toArray(new EagerTensor[0]), operands.toArray(), timeout))
                .map(handle -> new EagerTensor(scope, handle))
                .toList();
    }
}
