package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/**
 * Where a model keeps one position of a sequence, {@code x[:, i]}, takes that position before the ops that treat
 * positions alike, so that they compute no others. Classifiers on a first or last token end this way.
 */
final class SliceHoisting implements Rewrite {
    private static final int MAX_OPS = 200;

    private final SymbolicShapes symbols = new SymbolicShapes();

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (!keepsOnePosition(value)) {
            return null;
        }
        Hoist hoist = new Hoist(value, editor);
        hoist.claim(value.input(0));
        return hoist.region.stream().anyMatch(SliceHoisting::isDense) ? hoist.sliced(value.input(0)) : null;
    }

    private static boolean keepsOnePosition(Value slice) {
        if (!slice.is("StridedSlice") || slice.input(0).shape().rank() != 3) {
            return false;
        }
        long[] strides = slice.input(3).ints();
        long whole = slice.attr("begin_mask").getI() & slice.attr("end_mask").getI();
        return slice.input(1).isConstant()
                && slice.input(2).isConstant()
                && slice.attr("shrink_axis_mask").getI() == 0b10
                && (slice.attr("ellipsis_mask").getI()
                                | slice.attr("new_axis_mask").getI())
                        == 0
                && strides != null
                && (slice.input(3).hasInts(1, 1)
                        ? (whole & 1) == 1
                        : slice.input(3).hasInts(1, 1, 1) && (whole & 0b101) == 0b101);
    }

    /** A dense layer on {@code [batch, positions, width]}, between the reshapes to a matrix and back. */
    private static boolean isDense(Value value) {
        Layer layer = value.is("Reshape") && value.shape().rank() == 3 ? Layer.of(value.input(0)) : null;
        return layer != null
                && layer.kind() == Layer.Kind.DENSE
                && value.shape().dim(1) > 0
                && value.shape().dim(2) == layer.channels();
    }

    /** One slice's move. */
    private final class Hoist {
        /** The values that only the slice needs, in the end. */
        final List<Value> region = new ArrayList<>();

        private final Map<Value, Integer> claims = new HashMap<>();
        private final Map<Value, Value> done = new HashMap<>();
        private final Value slice;
        private final Editor editor;

        Hoist(Value slice, Editor editor) {
            this.slice = slice;
            this.editor = editor;
        }

        void claim(Value value) {
            List<Value> sources = sources(value);
            if (claims.merge(value, 1, Integer::sum) == editor.uses(value)
                    && !sources.isEmpty()
                    && region.size() < MAX_OPS) {
                region.add(value);
                sources.forEach(this::claim);
            }
        }

        /** The inputs whose positions map one to one onto this value's; empty if it mixes positions. */
        private List<Value> sources(Value value) {
            if (value.is("Reshape") && !symbols.alwaysSucceeds(value)) {
                return List.of();
            }
            if (isDense(value) || isDenseMatrix(value)) {
                return List.of(value.input(0));
            }
            if (value.is(LayerNorm.OP, "Relu", "Tanh", "Sigmoid")) {
                return List.of(value.input(0));
            }
            boolean alike = (value.isSum() || value.is("Mul"))
                    && value.shape().dim(1) > 0
                    && value.inputs().stream().allMatch(input -> input.shape().equals(value.shape()));
            return alike && value.shape().rank() == 3
                    ? value.inputs()
                    : isFlattening(value) ? List.of(value.input(0)) : List.of();
        }

        private static boolean isDenseMatrix(Value value) {
            Layer layer = Layer.of(value);
            return layer != null && layer.kind() == Layer.Kind.DENSE;
        }

        /** {@code [batch, positions, width]} as one row for each position. */
        private boolean isFlattening(Value value) {
            return value.is("Reshape")
                    && value.shape().rank() == 2
                    && value.input(0).shape().equals(sequenceOf(value));
        }

        private Shape sequenceOf(Value matrix) {
            return slice.input(0).shape().range(0, 2).append(matrix.shape().dim(-1));
        }

        Value sliced(Value value) {
            Value result = done.get(value);
            if (result == null) {
                result = move(value)
                        .shaped(Shape.of(
                                value.shape().rank() == 3 ? value.shape().dim(0) : -1,
                                value.shape().dim(-1)));
                done.put(value, result);
            }
            return result;
        }

        private Value move(Value value) {
            if (!region.contains(value)) {
                List<Value> inputs = new ArrayList<>(slice.inputs());
                inputs.set(
                        0,
                        value.shape().rank() == 3
                                ? value
                                : editor.reshape(
                                        value,
                                        Shape.of(
                                                -1,
                                                slice.input(0).shape().dim(1),
                                                value.shape().dim(1))));
                return editor.like(slice, inputs);
            }
            if (value.is("Reshape")) {
                return sliced(value.input(0));
            }
            List<Value> sources = sources(value);
            return editor.like(
                    value,
                    value.inputs().stream()
                            .map(input -> sources.contains(input) ? sliced(input) : input)
                            .toList());
        }
    }
}
