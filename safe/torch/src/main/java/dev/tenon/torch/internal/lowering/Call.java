package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.Schema;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * One operator with its arguments: numbers, strings, lists and {@link TracedTensor}s. An accessor throws {@link
 * UnsupportedGraphException} if the overload lacks the argument, or has another type for it.
 */
record Call(GraphBuilder graph, Schema schema, List<@Nullable Object> arguments) {
    /** Whether the overload has the argument, and it is not None. */
    boolean has(String name) {
        int index = schema.indexOf(name);
        return index >= 0 && arguments.get(index) != null;
    }

    <T> T get(String name, Class<T> type) {
        int index = schema.indexOf(name);
        return cast(index < 0 ? null : arguments.get(index), type);
    }

    <T> T cast(@Nullable Object argument, Class<T> type) {
        if (!type.isInstance(argument)) {
            throw new UnsupportedGraphException("the executor lacks this form of " + schema.fullName());
        }
        return type.cast(argument);
    }

    TracedTensor first() {
        return cast(arguments.getFirst(), TracedTensor.class);
    }

    /** The first argument. */
    Value self() {
        return first().toValue(graph);
    }

    Value getValue(String name) {
        return get(name, TracedTensor.class).toValue(graph);
    }

    @Nullable
    Value findValue(String name) {
        return has(name) ? getValue(name) : null;
    }

    List<TracedTensor> getTensors(String name) {
        List<?> items = get(name, List.class);
        return items.stream().map(item -> cast(item, TracedTensor.class)).toList();
    }

    boolean isTrue(String name) {
        return has(name) && get(name, Boolean.class);
    }

    long getLong(String name) {
        return get(name, Long.class);
    }

    int getInt(String name) {
        return Shapes.toInt(getLong(name));
    }

    double getDouble(String name) {
        return get(name, Number.class).doubleValue();
    }

    double getDouble(String name, double defaultValue) {
        return has(name) ? getDouble(name) : defaultValue;
    }

    int getAxis(String name, int rank) {
        return Shapes.normalizeAxis(getLong(name), rank);
    }

    /** A single integer counts as a list of one. */
    int[] getInts(String name) {
        List<?> items = get(name, Object.class) instanceof List<?> list ? list : List.of(getLong(name));
        return items.stream()
                .mapToInt(item -> Shapes.toInt(cast(item, Long.class)))
                .toArray();
    }

    /** One integer for each of {@code count} axes, which may be given once for all. */
    int[] getInts(String name, int count) {
        int[] given = getInts(name);
        require(given.length == 1 || given.length == count, "one size, or one for each axis");
        int[] values = new int[count];
        Arrays.setAll(values, i -> given[i % given.length]);
        return values;
    }

    /**
     * The operands of an elementwise operator as float32, if that is the type to which libtorch promotes them: numbers,
     * integers and tensors of rank 0 give way to a float32 tensor.
     */
    Value[] getFloatOperands(String... names) {
        boolean hasFloat = false;
        boolean hasFloatWithAxes = false;
        boolean hasOtherFloat = false;
        Value[] operands = new Value[names.length];
        for (int i = 0; i < names.length; i++) {
            if (!(get(names[i], Object.class) instanceof TracedTensor tensor)) {
                operands[i] = Value.of(getDouble(names[i]));
                continue;
            }
            DType dtype = tensor.dtype();
            boolean hasAxes = tensor.shape().length > 0;
            hasFloat |= dtype == DType.FLOAT32;
            hasFloatWithAxes |= dtype == DType.FLOAT32 && hasAxes;
            hasOtherFloat |= dtype.isFloatingPoint() && dtype != DType.FLOAT32;
            require(!dtype.isComplex() && (dtype != DType.BOOL || !schema.name().endsWith("sub")), "real operands");
            operands[i] = !hasAxes && tensor.constant() instanceof ConstantTensor constant
                    ? Value.of(constant.read(graph).cast(DType.FLOAT64).toDoubleArray()[0])
                    : graph.toFloat(tensor.toValue(graph));
        }
        require(hasOtherFloat ? hasFloatWithAxes : hasFloat, "operands that promote to float32");
        return operands;
    }
}
