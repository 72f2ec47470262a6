package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Reductions;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.tensorflow.proto.DataType;

/** The ops that select, rearrange or copy elements. */
final class ShapeRules {
    private ShapeRules() {}

    static void addTo(Rules rules) {
        rules.add("Reshape", call -> call.graph().reshape(call.getValue(0), call.getVector(1)));
        rules.add("ExpandDims", call -> {
            Value value = call.getValue(0);
            return call.graph().reshape(value, Shapes.splice(value.shape(), call.getAxis(1, value.rank() + 1), 0, 1));
        });
        rules.add("Squeeze", ShapeRules::squeeze);
        rules.add("Transpose", call -> call.graph().permute(call.getValue(0), call.getVector(1)));
        rules.add("BroadcastTo", call -> call.graph().expand(call.getValue(0), call.getVector(1)));
        rules.add("Fill", call -> {
            require(call.getValue(1).rank() == 0, "a scalar to fill with");
            return call.graph().expand(call.getValue(1), call.getVector(0));
        });
        rules.add("Tile", call -> {
            require(call.getVector(1).length == call.getValue(0).rank(), "a count for each axis");
            return call.graph().tile(call.getValue(0), call.getVector(1));
        });
        rules.add("StridedSlice", ShapeRules::sliceWithMasks);
        rules.add("Slice", ShapeRules::slice);
        rules.add("ConcatV2", call -> {
            List<Value> parts = call.getValues(call.operands().size() - 1);
            return call.graph()
                    .concatenate(
                            parts, call.getAxis(parts.size(), parts.getFirst().rank()));
        });
        rules.add(
                "Pack",
                call -> call.graph()
                        .stack(
                                call.getValues(call.operands().size()),
                                call.getAttribute("axis").getI()));
        rules.addMultiple("Unpack", call -> {
            Value value = call.getValue(0);
            int axis = Shapes.normalizeAxis(call.getAttribute("axis").getI(), value.rank());
            require(value.size(axis) == call.node().types().size(), "one output for each index");
            return IntStream.range(0, value.size(axis))
                    .mapToObj(i -> call.graph().select(value, axis, i))
                    .toList();
        });
        rules.addMultiple("Split", call -> {
            Value value = call.getValue(1);
            int axis = call.getAxis(0, value.rank());
            int count = call.node().types().size();
            int length = value.size(axis) / count;
            require(length * count == value.size(axis), "parts of equal sizes");
            return IntStream.range(0, count)
                    .mapToObj(i -> call.graph().slice(value, axis, i * length, length, 1))
                    .toList();
        });
        rules.add("Pad PadV2", ShapeRules::pad);
        rules.add("GatherV2", call -> {
            require(call.getAttribute("batch_dims").getI() == 0, "a gather without batch axes");
            Value table = call.getValue(0);
            return call.graph().gather(table, call.getAxis(2, table.rank()), call.getValue(1));
        });
        rules.add("Cast", call -> {
            require(
                    call.getAttribute("DstT").getType() == DataType.DT_FLOAT
                            && !call.getAttribute("Truncate").getB(),
                    "a cast to float32");
            return call.graph().toFloat(call.getValue(0));
        });
    }

    private static Value squeeze(Call call) {
        Value value = call.getValue(0);
        int[] given = call.getInts("squeeze_dims");
        BitSet axes = new BitSet();
        Arrays.stream(given).forEach(axis -> axes.set(Shapes.normalizeAxis(axis, value.rank())));
        IntStream.range(0, value.rank())
                .filter(axis -> given.length == 0 && value.size(axis) == 1)
                .forEach(axes::set);
        return Reductions.removeAxes(call.graph(), value, axes);
    }

    private static Value slice(Call call) {
        Value value = call.getValue(0);
        int[] starts = call.getVector(1);
        int[] sizes = call.getVector(2);
        require(starts.length == value.rank() && sizes.length == value.rank(), "a range for each axis");
        for (int axis = 0; axis < starts.length; axis++) {
            value = call.graph()
                    .slice(
                            value,
                            axis,
                            starts[axis],
                            sizes[axis] == -1 ? value.size(axis) - starts[axis] : sizes[axis],
                            1);
        }
        return value;
    }

    private static Value sliceWithMasks(Call call) {
        GraphBuilder graph = call.graph();
        Value value = call.getValue(0);
        long[] starts = call.getLongs(1, 1);
        long[] ends = call.getLongs(2, 1);
        int[] steps = call.getVector(3);
        long ellipsis = call.getAttribute("ellipsis_mask").getI();
        require(
                starts.length == steps.length
                        && ends.length == steps.length
                        && steps.length < Integer.SIZE
                        && Long.bitCount(ellipsis) <= 1,
                "a valid slice");
        int axis = 0;
        for (int i = 0; i < steps.length; i++) {
            if (hasBit(call, "ellipsis_mask", i)) {
                int end = value.rank()
                        - (int) IntStream.range(i + 1, steps.length)
                                .filter(later -> !hasBit(call, "new_axis_mask", later))
                                .count();
                require(end >= axis, "no more ranges than axes");
                axis = end;
            } else if (hasBit(call, "new_axis_mask", i)) {
                value = graph.reshape(value, Shapes.splice(value.shape(), axis++, 0, 1));
            } else {
                require(axis < value.rank() && steps[i] > 0, "a positive step on an existing axis");
                int size = value.size(axis);
                if (hasBit(call, "shrink_axis_mask", i)) {
                    require(!hasBit(call, "begin_mask", i), "an index for an axis that is removed");
                    value = graph.select(value, axis, Shapes.normalizeAxis(starts[i], size));
                } else {
                    int start = hasBit(call, "begin_mask", i) ? 0 : Shapes.clampIndex(starts[i], size);
                    int end = hasBit(call, "end_mask", i) ? size : Shapes.clampIndex(ends[i], size);
                    value = graph.slice(value, axis++, start, Math.ceilDiv(end - start, steps[i]), steps[i]);
                }
            }
        }
        return value;
    }

    private static boolean hasBit(Call call, String mask, int index) {
        return ((call.getAttribute(mask).getI() >> index) & 1) != 0;
    }

    private static Value pad(Call call) {
        Value value = call.getValue(0);
        int[] sizes = Shapes.toInts(call.getLongs(1, 2));
        require(Arrays.equals(call.operands().get(1).shape(), new int[] {value.rank(), 2}), "two sizes for each axis");
        int[] before =
                IntStream.range(0, value.rank()).map(axis -> sizes[2 * axis]).toArray();
        int[] after = IntStream.range(0, value.rank())
                .map(axis -> sizes[2 * axis + 1])
                .toArray();
        return call.graph().pad(value, before, after, call.operands().size() > 2 ? (float) call.getScalar(2) : 0);
    }
}
