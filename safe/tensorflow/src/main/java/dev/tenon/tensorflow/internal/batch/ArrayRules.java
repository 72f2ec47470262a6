package dev.tenon.tensorflow.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Literal;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.ProductRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.ShapeRules;
import dev.tenon.batch.TensorValue;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules for ops that create, reshape, join, split and index tensors. Shapes are tensors with tracked elements. */
final class ArrayRules {
    private static final Literal NONE = new Literal(null);

    private ArrayRules() {}

    static void addTo(RuleTable<NodeOperands> rules) {
        rules.add("Shape VariableShape", in -> new Sequence(in.first().getSizes()));
        rules.add("Size", in -> CountRules.multiplyAll(in.first().getSizes()));
        rules.add("Rank", in -> Count.of(in.first().rank()));
        rules.add("Fill", in -> TensorValue.filled(in.getVector(0)));
        rules.add("Range", ArrayRules::createRange);
        rules.add(
                "Reshape",
                in -> in.get(0) instanceof Sequence
                                && ArithmeticRules.isTracked(in.get(0))
                                && in.getVector(1).size() == 1
                        ? in.get(0)
                        : ShapeRules.reshape(in.first(), in.getVector(1)));
        rules.add(
                "ExpandDims",
                in -> in.get(0) instanceof Count
                        ? new Sequence(List.of(in.get(0)))
                        : AxisRules.insertAxis(in.first(), in.get(1).asLongs()[0], 1));
        rules.add("Squeeze", in -> {
            List<Long> axes = in.getLongs("squeeze_dims");
            return axes.isEmpty()
                    ? AxisRules.squeeze(
                            in.first(), LongStream.range(0, in.first().rank()).toArray())
                    : AxisRules.reduce(
                            in.first(), axes.stream().mapToLong(Long::longValue).toArray(), false);
        });
        rules.add("Transpose", in -> ShapeRules.permute(in.first(), in.get(1).asLongs()));
        rules.add("BroadcastTo", in -> ShapeRules.expand(in.first(), in.getVector(1)));
        rules.add("Tile", in -> ShapeRules.tile(in.first(), in.getVector(1)));
        rules.add("Pad PadV2 MirrorPad", in -> {
            TensorValue result = in.first();
            for (int axis = 0; axis < result.rank(); axis++) {
                List<AbstractValue> padding = in.get(1).asList().get(axis).asList();
                result = AxisRules.pad(result, axis, padding.get(0), padding.get(1));
            }
            return result;
        });
        rules.add(
                "OneHot",
                in -> AxisRules.resize(
                        AxisRules.insertAxis(in.first(), in.getLong("axis"), 1), in.getLong("axis"), in.get(1)));
        addJoins(rules);
        addSelections(rules);
        addTensorLists(rules);
    }

    private static AbstractValue createRange(NodeOperands in) {
        AbstractValue range = CountRules.createRange(in.get(0), in.get(1), in.get(2));
        if (range instanceof TensorValue vector
                && vector.shape()[0] >= 0
                && vector.shape()[0] <= AbstractValue.MAX_TRACKED_LENGTH) {
            return new Sequence(LongStream.range(0, vector.shape()[0])
                    .<AbstractValue>mapToObj(
                            i -> Count.of(in.get(0).asLong() + i * in.get(2).asLong()))
                    .toList());
        }
        return range;
    }

    private static void addJoins(RuleTable<NodeOperands> rules) {
        rules.add(
                "Pack",
                in -> in.getLong("axis") == 0 && in.getAll().stream().allMatch(ArithmeticRules::isTracked)
                        ? new Sequence(in.getAll())
                        : AxisRules.stack(in.getAll(), in.getLong("axis")));
        rules.add("ConcatV2", in -> {
            List<AbstractValue> parts = in.getRange(0, in.size() - 1);
            long axis = in.get(in.size() - 1).asLong();
            return parts.stream()
                            .allMatch(
                                    part -> part instanceof Sequence && (axis == 0 || ArithmeticRules.isTracked(part)))
                    ? new Sequence(parts.stream()
                            .flatMap(part -> part.asList().stream())
                            .toList())
                    : AxisRules.concat(parts, axis);
        });
        rules.addWithOutputs(
                "Unpack",
                in -> in.get(0) instanceof Sequence(List<AbstractValue> items) && in.getLong("axis") == 0
                        ? items
                        : Collections.nCopies(in.outputCount, AxisRules.removeAxis(in.first(), in.getLong("axis"))));
        rules.addWithOutputs("Split", in -> {
            long axis = in.get(0).asLong();
            AbstractValue size = CountRules.floorDivide(in.getTensor(1).getSize(axis), Count.of(in.outputCount));
            return AxisRules.split(in.getTensor(1), axis, Collections.nCopies(in.outputCount, size));
        });
        rules.addWithOutputs(
                "SplitV", in -> AxisRules.split(in.first(), in.get(2).asLong(), in.getVector(1)));
    }

    private static void addSelections(RuleTable<NodeOperands> rules) {
        rules.add(
                "StridedSlice",
                in -> in.get(0) instanceof Sequence vector
                                && ArithmeticRules.isTracked(vector)
                                && in.getLong("ellipsis_mask") + in.getLong("new_axis_mask") == 0
                                && in.get(3).equals(new Sequence(List.of(Count.of(1))))
                        ? sliceVector(in, vector.items())
                        : sliceTensor(in));
        rules.add("Slice", in -> {
            TensorValue result = in.first();
            for (int axis = 0; axis < result.rank(); axis++) {
                AbstractValue start = in.getVector(1).get(axis);
                AbstractValue size = in.getVector(2).get(axis);
                result = AxisRules.slice(
                        result, axis, start, size.equals(Count.of(-1)) ? NONE : CountRules.add(start, size), 1);
            }
            return result;
        });
        rules.add("GatherV2", in -> gather(in, in.get(2).asLong()));
        rules.add("Gather ResourceGather", in -> gather(in, in.getLong("batch_dims")));
    }

    private static AbstractValue gather(NodeOperands in, long axis) {
        if (in.get(0) instanceof Sequence(List<AbstractValue> items)
                && axis == 0
                && in.get(1).asList().stream().allMatch(Count.class::isInstance)) {
            List<AbstractValue> taken = Arrays.stream(in.get(1).asLongs())
                    .mapToObj(index -> items.get(Math.toIntExact(index)))
                    .toList();
            return in.get(1) instanceof Sequence ? new Sequence(taken) : taken.getFirst();
        }
        return ProductRules.gather(in.first(), in.getTensor(1), axis, (int) in.getLong("batch_dims"));
    }

    private static AbstractValue sliceVector(NodeOperands in, List<AbstractValue> items) {
        int start =
                isSet(in, "begin_mask", 0) ? 0 : AxisRules.clampIndex(in.get(1).asLongs()[0], items.size());
        if (isSet(in, "shrink_axis_mask", 0)) {
            return items.get(start);
        }
        int end = isSet(in, "end_mask", 0)
                ? items.size()
                : AxisRules.clampIndex(in.get(2).asLongs()[0], items.size());
        return new Sequence(items.subList(start, Math.max(start, end)));
    }

    private static TensorValue sliceTensor(NodeOperands in) {
        List<AbstractValue> starts = in.getVector(1);
        TensorValue result = in.first();
        int axis = 0;
        for (int i = 0; i < starts.size(); i++) {
            if (isSet(in, "ellipsis_mask", i)) {
                axis = result.rank()
                        - (int) IntStream.range(i + 1, starts.size())
                                .filter(later -> !isSet(in, "new_axis_mask", later))
                                .count();
            } else if (isSet(in, "new_axis_mask", i)) {
                result = AxisRules.insertAxis(result, axis++, 1);
            } else if (isSet(in, "shrink_axis_mask", i)) {
                require(FlowRules.isShared(starts.get(i)));
                result = AxisRules.removeAxis(result, axis);
            } else {
                AbstractValue start = isSet(in, "begin_mask", i) ? NONE : starts.get(i);
                AbstractValue end =
                        isSet(in, "end_mask", i) ? NONE : in.getVector(2).get(i);
                long step = in.getVector(3).get(i).asLong();
                require(step > 0 || ShapeRules.broadcast(List.of(start, end)).isShared());
                result = step > 0
                        ? AxisRules.slice(result, axis++, start, end, step)
                        : AxisRules.resize(result, axis++, TensorValue.UNKNOWN);
            }
        }
        return result;
    }

    private static boolean isSet(NodeOperands in, String mask, int index) {
        return (in.getLong(mask) >> index & 1) != 0;
    }

    /** A list stands for what holds of each of its elements, as recurrent layers use one for their time steps. */
    private static void addTensorLists(RuleTable<NodeOperands> rules) {
        rules.add("TensorListFromTensor", in -> {
            var _ = in.get(1); // The shape of an element is only checked.
            return AxisRules.removeAxis(in.first(), 0);
        });
        rules.add("TensorListReserve", in -> {
            var _ = in.get(0);
            return new AbstractValue.Unset();
        });
        rules.add(
                "TensorListSetItem",
                in -> FlowRules.merge("TensorListSetItem", List.of(in.get(0)), List.of(in.getTensor(2)))
                        .getFirst());
        rules.add("TensorListGetItem", in -> {
            var _ = in.get(2);
            return in.first();
        });
        rules.add("TensorListStack", in -> {
            var _ = in.get(1);
            return AxisRules.insertAxis(in.first(), 0, in.getLong("num_elements"));
        });
    }
}
