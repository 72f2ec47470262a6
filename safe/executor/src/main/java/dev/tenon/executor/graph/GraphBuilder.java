package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Operation;
import dev.tenon.spi.Tensors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records the nodes of one call whose shapes are known: views, copies and elementwise operations here, and the rest in
 * {@link Products}, {@link Images} and {@link Reductions}. Every method checks its operands, and throws {@link
 * UnsupportedGraphException} for those that are invalid or not covered. Used by one thread.
 */
public final class GraphBuilder {
    private final WeightStore weights;
    private final List<Node> nodes = new ArrayList<>();
    /** The results of conversions, which equal requests share. */
    private final Map<List<?>, View> conversions = new HashMap<>();

    private int bufferCount;

    public GraphBuilder(WeightStore weights) {
        this.weights = weights;
    }

    public WeightStore weights() {
        return weights;
    }

    /** The graph that computes {@code outputs}. It still has the nodes that they don't need. */
    public OperatorGraph build(List<Value> outputs) {
        List<View> views =
                outputs.stream().map(output -> toDense(materialize(output))).toList();
        return new OperatorGraph(List.copyOf(nodes), views, bufferCount, -1);
    }

    /** Argument {@code index} of each call, which has the dtype and shape of {@code example}. */
    public Value addInput(int index, Tensor example) {
        return Value.of(addNode(new Operator.Input(index), List.of(), example.dtype(), Shapes.toInts(example.shape())));
    }

    /** A constant of this graph alone. Each call copies it, so a large one belongs in the {@link WeightStore}. */
    public Value addLiteral(Tensor value) {
        return Value.of(addNode(new Operator.Literal(value), List.of(), value.dtype(), Shapes.toInts(value.shape())));
    }

    /** Adds an operator of the runtime, whose results are expected to have the dtypes and shapes of {@code examples}. */
    public List<Value> addForeign(ForeignOperation operation, List<Value> inputs, List<Tensor> examples) {
        List<View> views =
                inputs.stream().map(input -> toDense(materialize(input))).toList();
        List<Buffer> outputs = examples.stream()
                .map(example -> new Buffer(bufferCount++, example.dtype(), Shapes.toInts(example.shape())))
                .toList();
        nodes.add(new Node(new Operator.Foreign(operation), views, outputs, null));
        return outputs.stream().map(output -> Value.of(output.view())).toList();
    }

    /** Adds an elementwise operator of the runtime, which is not given the repetitions of inputs that are broadcast. */
    public List<Value> addPointwiseForeign(ForeignOperation operation, List<Value> inputs) {
        int[] shape = inputs.stream().map(Value::shape).reduce(new int[0], Shapes::broadcast);
        List<Value> distinct = inputs.stream().map(this::compact).toList();
        List<Tensor> examples = operation.run(distinct.stream()
                .map(input -> createZeros(input.dtype(), input.shape))
                .toList());
        return addForeign(operation, distinct, examples).stream()
                .map(result -> expand(result, Shapes.broadcast(shape, result.shape)))
                .toList();
    }

    /** An input on which to run a foreign operator, in order to learn the shapes of its results. */
    public static Tensor createZeros(DType dtype, int[] shape) {
        return Tensors.adopt(dtype, Shapes.toLongs(shape), Tensors.allocate(dtype, Shapes.countElements(shape)));
    }

    /** Applies {@code operation} to float32 arguments, which broadcast. */
    public Value map(Operation operation, Value... arguments) {
        int[] shape = {};
        for (Value argument : arguments) {
            requireFloat(argument);
            shape = Shapes.broadcast(shape, argument.shape);
        }
        Value result = new Value(shape, new Value.Mapped(operation, List.of(arguments)));
        for (Value argument : arguments) {
            boolean repeated = argument.elementCount() < result.elementCount();
            if (argument.isInlinable() && (repeated || !PointwiseCollector.isWithinLimits(result))) {
                materialize(argument);
            }
        }
        return result;
    }

    /** Computes {@code value} once, for one that several nodes will read, instead of in each of them. */
    public Value store(Value value) {
        materialize(value);
        return value;
    }

    /** The inverse of {@link #expand}: each axis along which the value is only repeated gets the size 1. */
    public Value compact(Value value) {
        return value.view == null ? value : Value.of(value.view.compact());
    }

    /** One size may be -1. */
    public Value reshape(Value value, int... shape) {
        require(Arrays.stream(shape).filter(size -> size == -1).count() <= 1, "at most one size of -1");
        int[] target = Shapes.inferSize(shape, value.elementCount());
        return Arrays.equals(target, value.shape) ? value : Value.of(reshape(materialize(value), target));
    }

    public Value permute(Value value, int... order) {
        int[] shape = Shapes.permute(value.shape, order);
        if (Arrays.equals(order, Shapes.createIdentity(order.length))) {
            return value;
        }
        return value.view == null
                ? new Value(shape, new Value.Permuted(value, order.clone()))
                : Value.of(value.view.permute(order));
    }

    /** Swaps two axes, which may be negative. */
    public Value transpose(Value value, int first, int second) {
        int rank = value.rank();
        return permute(
                value, Shapes.swapAxes(rank, Shapes.normalizeAxis(first, rank), Shapes.normalizeAxis(second, rank)));
    }

    public Value slice(Value value, int axis, int start, int count, int step) {
        return start == 0 && step == 1 && count == value.size(axis)
                ? value
                : Value.of(materialize(value).slice(axis, start, count, step));
    }

    /** Takes one index of an axis, and removes the axis. */
    public Value select(Value value, int axis, int index) {
        return reshape(slice(value, axis, index, 1, 1), Shapes.splice(value.shape, axis, 1));
    }

    public Value expand(Value value, int... shape) {
        return Arrays.equals(shape, value.shape)
                ? value
                : Value.of(materialize(value).expand(shape));
    }

    /** The result has the memory order of its largest part. */
    public Value concatenate(List<Value> parts, int axis) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        List<View> sources = parts.stream().map(this::materialize).toList();
        View largest = sources.stream()
                .max(Comparator.comparingInt(View::elementCount))
                .orElseThrow();
        long size = 0;
        for (View source : sources) {
            require(
                    source.dtype() == largest.dtype() && source.rank() == largest.rank(),
                    "parts of one dtype and rank");
            require(
                    Arrays.equals(Shapes.withSize(source.shape(), axis, largest.size(axis)), largest.shape()),
                    "parts that differ in one axis");
            size += source.size(axis);
        }
        View result = createLike(largest, Shapes.withSize(largest.shape(), axis, Shapes.toInt(size)));
        List<View> targets = new ArrayList<>();
        int start = 0;
        for (View source : sources) {
            targets.add(result.slice(axis, start, source.size(axis), 1));
            start += source.size(axis);
        }
        nodes.add(new Node(new Operator.Copy(targets), sources, List.of(result.buffer()), null));
        return Value.of(result);
    }

    /** Concatenates along a new axis, which may be negative. */
    public Value stack(List<Value> parts, long axis) {
        require(parts.stream().map(Value::rank).distinct().count() == 1, "parts of one rank");
        int index = Shapes.normalizeAxis(axis, parts.getFirst().rank() + 1);
        return concatenate(
                parts.stream()
                        .map(part -> reshape(part, Shapes.splice(part.shape, index, 0, 1)))
                        .toList(),
                index);
    }

    /** Repeats each axis. The leading counts beyond the value's rank add axes. */
    public Value tile(Value value, int[] counts) {
        require(counts.length >= value.rank(), "a count for each axis");
        int[] source = new int[2 * counts.length];
        int[] expanded = new int[source.length];
        int[] result = new int[counts.length];
        for (int axis = 0; axis < counts.length; axis++) {
            int size = axis < counts.length - value.rank() ? 1 : value.size(axis - counts.length);
            source[2 * axis] = 1;
            source[2 * axis + 1] = size;
            expanded[2 * axis] = counts[axis];
            expanded[2 * axis + 1] = size;
            result[axis] = Shapes.countElements(counts[axis], size);
        }
        return reshape(expand(reshape(value, source), expanded), result);
    }

    /** Adds {@code before[i]} and {@code after[i]} elements of {@code fill} to each axis {@code i}. */
    public Value pad(Value value, int[] before, int[] after, float fill) {
        requireFloat(value);
        require(before.length == value.rank() && after.length == value.rank(), "padding for each axis");
        int[] shape = value.shape();
        for (int axis = 0; axis < shape.length; axis++) {
            require(before[axis] >= 0 && after[axis] >= 0, "padding that is not negative");
            shape[axis] = Shapes.toInt((long) shape[axis] + before[axis] + after[axis]);
        }
        return Arrays.equals(shape, value.shape)
                ? value
                : new Value(shape, new Value.Padded(value, before.clone(), fill));
    }

    /** Replaces {@code axis} of {@code table} by the axes of {@code indices}. A call checks each index. */
    public Value gather(Value table, int axis, Value indices) {
        require(indices.dtype() == DType.INT64 || indices.dtype() == DType.INT32, "int32 or int64 indices");
        int[] shape = table.shape;
        View source = toDense(materialize(table))
                .reshape(
                        Shapes.countElements(shape, 0, axis),
                        shape[axis],
                        Shapes.countElements(shape, axis + 1, shape.length));
        View positions = toDense(materialize(indices)).reshape(indices.elementCount());
        int[] result = Shapes.splice(shape, axis, 1, indices.shape);
        return Value.of(addNode(new Operator.Gather(), List.of(source, positions), table.dtype(), result));
    }

    public Value toFloat(Value value) {
        return value.dtype() == DType.FLOAT32 ? value : convert(value, false);
    }

    /** A bool mask, which is true where attention is allowed, as one to add to the scores. */
    public Value toAttentionMask(Value mask) {
        require(mask.dtype() == DType.BOOL, "a bool mask");
        return convert(mask, true);
    }

    static void requireFloat(Value value) {
        require(value.dtype() == DType.FLOAT32, "float32 operands");
    }

    View addNode(Operator operator, List<View> inputs, DType dtype, int... shape) {
        Buffer output = new Buffer(bufferCount++, dtype, shape);
        nodes.add(new Node(operator, inputs, List.of(output), null));
        return output.view();
    }

    /** Adds the nodes that compute {@code value}, unless they exist. */
    View materialize(Value value) {
        View view = value.view;
        if (view == null) {
            view = switch (value.definition) {
                case Value.Scalar(float scalar) -> materialize(addLiteral(Tensor.scalar(scalar)));
                case Value.Permuted(Value source, int[] order) ->
                    materialize(source).permute(order);
                case Value.Padded padded -> addPadding(padded, value.shape);
                case null, default -> addPointwise(value);
            };
            value.view = view;
        }
        return view;
    }

    /** Copies only if no strides describe the new shape. */
    View reshape(View view, int... shape) {
        View reshaped = view.tryReshape(shape);
        return reshaped != null ? reshaped : copy(view).reshape(shape);
    }

    View toDense(View view) {
        return view.isDense() ? view : copy(view);
    }

    View toDenseRows(View view) {
        if (view.hasDenseRows()) {
            return view;
        }
        View compact = view.compact();
        return copy(compact.expand(Shapes.withSize(compact.shape(), view.rank() - 1, view.size(-1))))
                .expand(view.shape());
    }

    /** A dense copy in the arena. */
    View copy(View view) {
        return conversions.computeIfAbsent(List.of(view), _ -> {
            Buffer output = new Buffer(bufferCount++, view.dtype(), view.shape());
            nodes.add(new Node(new Operator.Copy(List.of(output.view())), List.of(view), List.of(output), null));
            return output.view();
        });
    }

    private Value convert(Value value, boolean toAttentionMask) {
        require(value.dtype() != DType.FLOAT64, "a conversion from a dtype other than float64");
        View source = toDense(materialize(value).compact());
        View converted = conversions.computeIfAbsent(
                List.of(source, toAttentionMask),
                _ -> addNode(new Operator.Convert(toAttentionMask), List.of(source), DType.FLOAT32, source.shape()));
        return Value.of(converted.expand(value.shape));
    }

    private View addPadding(Value.Padded padded, int[] shape) {
        View source = materialize(padded.source());
        View fill = materialize(addLiteral(Tensor.scalar(padded.fill())));
        View result = createLike(source, shape);
        List<View> targets = new ArrayList<>();
        View interior = result;
        for (int axis = 0; axis < shape.length; axis++) {
            int start = padded.before()[axis];
            int end = start + source.size(axis);
            if (start > 0) {
                targets.add(interior.slice(axis, 0, start, 1));
            }
            if (end < shape[axis]) {
                targets.add(interior.slice(axis, end, shape[axis] - end, 1));
            }
            interior = interior.slice(axis, start, source.size(axis), 1);
        }
        List<View> sources = new ArrayList<>();
        targets.forEach(border -> sources.add(fill.expand(border.shape())));
        sources.add(source);
        targets.add(interior);
        nodes.add(new Node(new Operator.Copy(targets), sources, List.of(result.buffer()), null));
        return result;
    }

    /** The result has the memory order of the latest among the largest operands, so that it can be its epilogue. */
    private View addPointwise(Value value) {
        PointwiseCollector collector = new PointwiseCollector(this::materialize);
        Expression expression = collector.collect(value, view -> view);
        require(collector.hasValidOperandCount(), "fewer permutations of the operands of one expression");
        View leader = null;
        long leaderRank = -1;
        for (View operand : collector.operands()) {
            long rank = ((long) operand.compact().elementCount() << Integer.SIZE)
                    + operand.buffer().id()
                    + 1;
            if (rank > leaderRank) {
                leader = operand;
                leaderRank = rank;
            }
        }
        boolean follows = leader != null && leader.compact().elementCount() == value.elementCount();
        int[] order = leader != null && follows ? leader.findMemoryOrder() : Shapes.createIdentity(value.rank());
        List<View> inputs = new ArrayList<>();
        for (View operand : collector.operands()) {
            View permuted = operand.permute(order);
            inputs.add(order.length > 0 && permuted.stride(-1) == 0 ? permuted : toDenseRows(permuted));
        }
        Operator operator = new Operator.Pointwise(expression, collector.parameters());
        return addNode(operator, inputs, DType.FLOAT32, Shapes.permute(value.shape, order))
                .permute(Shapes.invert(order));
    }

    /** A view of a new buffer with the memory order of {@code model}, if that has one for all axes that matter. */
    private View createLike(View model, int[] shape) {
        int[] order = model.findMemoryOrder();
        for (int axis = 0; axis < shape.length; axis++) {
            if (model.stride(axis) == 0 && shape[axis] > 1) {
                order = Shapes.createIdentity(shape.length);
            }
        }
        return new Buffer(bufferCount++, model.dtype(), Shapes.permute(shape, order))
                .view()
                .permute(Shapes.invert(order));
    }

    /** Adds a node that maps each row of {@code value} to {@code columnCount} floats, in the rows' memory order. */
    View addRowNode(Operator operator, Value value, int columnCount, List<View> otherInputs) {
        requireFloat(value);
        require(value.rank() > 0, "a tensor with an axis");
        View view = materialize(value);
        int last = view.rank() - 1;
        int[] order = view.findMemoryOrder();
        order = Shapes.splice(Shapes.splice(order, Shapes.invert(order)[last], 1), last, 0, last);
        View rows = view.permute(order);
        List<View> inputs = new ArrayList<>(otherInputs);
        inputs.addFirst(toDenseRows(reshape(rows, view.elementCount() / view.size(last), view.size(last))));
        return addNode(operator, inputs, DType.FLOAT32, Shapes.withSize(rows.shape(), last, columnCount))
                .permute(Shapes.invert(order));
    }
}
