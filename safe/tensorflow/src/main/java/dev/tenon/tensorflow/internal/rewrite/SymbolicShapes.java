package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.OpNames;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.Order;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/**
 * Proves relations between dimensions that vary: that two batch sizes are equal, or that a reshape's computed target
 * has as many elements as its input. Each dimension of an op that is not listed here is a symbol of its own.
 */
final class SymbolicShapes {
    private static final Set<String> SHAPE_PRESERVING = OpNames.of("""
            Identity EnsureShape Cast Neg Abs Sqrt Rsqrt Square Exp Log Erf Erfc Tanh Sigmoid Relu Relu6 Elu Selu LeakyRelu
            Softplus Softmax BiasAdd FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 _MklLayerNorm
            """);
    private static final Set<String> BROADCASTING =
            OpNames.of("Add AddV2 Sub Mul RealDiv Maximum Minimum Pow SquaredDifference");
    private static final Set<String> BATCH_PRESERVING = OpNames.of("""
            Conv2D DepthwiseConv2dNative _FusedConv2D _FusedDepthwiseConv2dNative AvgPool MaxPool ResizeBilinear
            ResizeNearestNeighbor
            """);

    /** An integer: {@code factor} times the product of some symbols, each a dimension. The symbols are sorted. */
    private record Size(long factor, List<Integer> symbols) {
        static final Size ONE = of(1);

        static Size of(long value) {
            return new Size(value, List.of());
        }

        static Size product(List<Size> sizes) {
            return new Size(
                    sizes.stream().mapToLong(Size::factor).reduce(1, (a, b) -> a * b),
                    sizes.stream()
                            .flatMap(size -> size.symbols.stream())
                            .sorted()
                            .toList());
        }

        /** Null unless the division is exact. */
        @Nullable
        Size divide(Size divisor) {
            List<Integer> rest = new ArrayList<>(symbols);
            boolean exact = divisor.factor > 0 && factor % divisor.factor == 0;
            for (Integer symbol : divisor.symbols) {
                exact &= rest.remove(/* element */ symbol);
            }
            return exact ? new Size(factor / divisor.factor, rest) : null;
        }
    }

    /** Past this, an integer tensor is data and not a shape. */
    private static final int MAX_ELEMENTS = 16;

    private final Set<Node> visited = new HashSet<>();
    private final Map<Value, List<Size>> shapes = new HashMap<>();
    private final Map<Value, List<Size>> elements = new HashMap<>();
    private int symbolCount;

    /** Whether two values have the same shape in every call. */
    boolean haveSameShape(Value first, Value second) {
        visit(first.node());
        visit(second.node());
        return shapes.containsKey(first) && shapes.get(first).equals(shapes.get(second));
    }

    /** Whether a reshape's target fits its input in every call, so that the op refuses nothing. */
    boolean alwaysSucceeds(Value reshape) {
        visit(reshape.node());
        List<Size> source = shapes.get(reshape.input(0));
        List<Size> target = resolveTarget(reshape);
        return source != null && target != null && Size.product(source).equals(Size.product(target));
    }

    /** The value's shape, with the dimensions that the symbols show to be constant. */
    Shape inferShape(Value value) {
        visit(value.node());
        List<Size> shape = shapes.get(value);
        return shape == null
                ? Shape.UNKNOWN
                : Shape.of(shape.stream()
                        .mapToLong(size -> size.symbols.isEmpty() ? size.factor : -1)
                        .toArray());
    }

    private void visit(Node root) {
        for (Node node : Order.of(List.of(root), this::unvisitedProducers)) {
            if (visited.add(node)) {
                IntStream.range(0, node.types().size()).mapToObj(node::output).forEach(this::analyze);
            }
        }
    }

    private List<Node> unvisitedProducers(Node node) {
        return node.inputs().stream()
                .map(Value::node)
                .filter(producer -> !visited.contains(producer))
                .toList();
    }

    private void analyze(Value value) {
        List<Size> derived = value.index() == 0 ? deriveShape(value) : null;
        int rank = value.shape().rank() < 0 && derived != null
                ? derived.size()
                : value.shape().rank();
        if (rank >= 0) {
            List<Size> shape = new ArrayList<>();
            for (int axis = 0; axis < rank; axis++) {
                long known = value.shape().dim(axis);
                shape.add(
                        known >= 0
                                ? Size.of(known)
                                : derived != null && derived.size() == rank ? derived.get(axis) : newSymbol());
            }
            shapes.put(value, shape);
        }
        boolean isInteger = value.dtype() == DataType.DT_INT32 || value.dtype() == DataType.DT_INT64;
        List<Size> values = isInteger && (rank == 0 || rank == 1) ? deriveElements(value) : null;
        if (values != null && values.size() <= MAX_ELEMENTS) {
            elements.put(value, values);
        }
    }

    private Size newSymbol() {
        return new Size(1, List.of(symbolCount++));
    }

    private @Nullable List<Size> deriveShape(Value value) {
        String op = value.node().op();
        if (op.equals("Reshape")) {
            return resolveTarget(value);
        }
        List<Size> first = value.inputs().isEmpty() ? null : shapes.get(value.input(0));
        if (first == null || SHAPE_PRESERVING.contains(op)) {
            return first;
        }
        if (BROADCASTING.contains(op)) {
            List<Size> second = shapes.get(value.input(1));
            return second == null ? null : broadcast(first, second);
        }
        boolean keepsRows = (op.equals("MatMul") || op.equals("_FusedMatMul"))
                && !value.attr("transpose_a").getB();
        if (keepsRows || BATCH_PRESERVING.contains(op)) {
            return IntStream.range(0, first.size())
                    .mapToObj(axis -> axis == 0 ? first.getFirst() : newSymbol())
                    .toList();
        }
        return op.equals("Transpose") ? select(first, value.input(1).ints()) : null;
    }

    private List<Size> broadcast(List<Size> first, List<Size> second) {
        List<Size> result = new ArrayList<>();
        for (int fromEnd = Math.max(first.size(), second.size()); fromEnd > 0; fromEnd--) {
            Size a = fromEnd > first.size() ? Size.ONE : first.get(first.size() - fromEnd);
            Size b = fromEnd > second.size() ? Size.ONE : second.get(second.size() - fromEnd);
            result.add(a.equals(Size.ONE) ? b : b.equals(Size.ONE) || a.equals(b) ? a : newSymbol());
        }
        return result;
    }

    /** A reshape's target with its -1 worked out; null if that can't be done. */
    private @Nullable List<Size> resolveTarget(Value reshape) {
        List<Size> target = elements.get(reshape.input(1));
        if (target == null) {
            return null;
        }
        List<Size> resolved = new ArrayList<>(target);
        int inferredAxis = target.indexOf(Size.of(-1));
        if (inferredAxis >= 0) {
            resolved.set(inferredAxis, Size.ONE);
            List<Size> source = shapes.get(reshape.input(0));
            Size quotient = source == null ? null : Size.product(source).divide(Size.product(resolved));
            if (quotient == null) {
                return null;
            }
            resolved.set(inferredAxis, quotient);
        }
        return resolved.stream().allMatch(size -> size.factor >= 0) ? resolved : null;
    }

    /** The elements of an integer scalar or vector; null unless all are known. */
    private @Nullable List<Size> deriveElements(Value value) {
        if (value.node().leaf() != null) {
            long[] constant = value.shape().size() <= MAX_ELEMENTS ? value.ints() : null;
            return constant == null
                    ? null
                    : LongStream.of(constant).mapToObj(Size::of).toList();
        }
        if (value.node().op().equals("Shape")) {
            return shapes.get(value.input(0));
        }
        List<List<Size>> operands = value.inputs().stream().map(elements::get).toList();
        if (operands.isEmpty() || operands.stream().anyMatch(Objects::isNull)) {
            return null;
        }
        List<Size> first = operands.getFirst();
        return switch (value.node().op()) {
            case "Identity", "Cast", "Reshape", "ExpandDims", "Squeeze" -> first;
            case "Pack" -> operands.stream().flatMap(List::stream).toList();
            case "ConcatV2" ->
                operands.stream()
                        .limit(operands.size() - 1)
                        .flatMap(List::stream)
                        .toList();
            case "Unpack" -> List.of(first.get(value.index()));
            case "GatherV2" ->
                value.attr("batch_dims").getI() == 0
                        ? select(first, value.input(1).ints())
                        : null;
            case "Prod" -> operands.get(1).size() == 1 ? List.of(Size.product(first)) : null;
            case "Mul" ->
                first.size() == 1 && operands.get(1).size() == 1
                        ? List.of(Size.product(
                                List.of(first.getFirst(), operands.get(1).getFirst())))
                        : null;
            case "StridedSlice" -> slice(value, first);
            default -> null;
        };
    }

    private static @Nullable List<Size> slice(Value slice, List<Size> vector) {
        long[] begin = slice.input(1).ints();
        long[] end = slice.input(2).ints();
        if (begin == null
                || end == null
                || !slice.input(3).hasInts(1)
                || slice.input(0).shape().rank() != 1
                || (slice.attr("ellipsis_mask").getI()
                                | slice.attr("new_axis_mask").getI())
                        != 0) {
            return null;
        }
        int length = vector.size();
        long from = (slice.attr("begin_mask").getI() & 1) == 1 ? 0 : begin[0] < 0 ? begin[0] + length : begin[0];
        if ((slice.attr("shrink_axis_mask").getI() & 1) == 1) {
            return select(vector, new long[] {from});
        }
        long to = (slice.attr("end_mask").getI() & 1) == 1 ? length : end[0] < 0 ? end[0] + length : end[0];
        return select(
                vector,
                LongStream.range(Math.clamp(from, 0, length), Math.clamp(to, 0, length))
                        .toArray());
    }

    private static @Nullable List<Size> select(List<Size> sizes, long @Nullable [] indices) {
        return indices == null || LongStream.of(indices).anyMatch(index -> index < 0 || index >= sizes.size())
                ? null
                : LongStream.of(indices)
                        .mapToObj(index -> sizes.get((int) index))
                        .toList();
    }
}
