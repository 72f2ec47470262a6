package dev.tenon.batch;

import static dev.tenon.batch.UnprovenException.require;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules for operators that pair the axes of several tensors: products and look-ups. */
public final class ProductRules {
    private static final String ELLIPSIS = "...";

    private ProductRules() {}

    /** A matrix product with NumPy's broadcasting, and its handling of vectors. */
    public static TensorValue multiplyMatrices(TensorValue left, TensorValue right) {
        String row = left.rank() == 1 ? "" : "m";
        String column = right.rank() == 1 ? "" : "n";
        return contract("..." + row + "k,...k" + column + "->..." + row + column, List.of(left, right));
    }

    /** An Einstein sum: a broadcast over all labels, and then a sum over those that the output lacks. */
    public static TensorValue contract(String equation, List<? extends AbstractValue> operands) {
        String[] sides = equation.replace(" ", "").split("->", -1);
        String[] terms = sides[0].split(",", -1);
        require(sides.length == 2 && terms.length == operands.size());
        List<String> inputLabels = new ArrayList<>();
        int ellipsisRank = 0;
        for (int i = 0; i < terms.length; i++) {
            int rank = operands.get(i).asTensor().rank()
                    - terms[i].replace(ELLIPSIS, "").length();
            inputLabels.add(expandEllipsis(terms[i], rank));
            ellipsisRank = Math.max(ellipsisRank, rank);
        }
        String outputLabels = expandEllipsis(sides[1], ellipsisRank);
        int[] labels =
                (outputLabels + String.join("", inputLabels)).chars().distinct().toArray();
        List<TensorValue> aligned = IntStream.range(0, terms.length)
                .mapToObj(i -> align(operands.get(i).asTensor(), inputLabels.get(i), labels))
                .toList();
        return AxisRules.reduce(
                ShapeRules.broadcast(aligned),
                LongStream.range(outputLabels.length(), labels.length).toArray(),
                false);
    }

    /** The axes of an ellipsis get labels that no equation has, counted from its last axis. */
    private static String expandEllipsis(String term, int rank) {
        StringBuilder labels = new StringBuilder();
        for (int i = rank; i > 0; i--) {
            labels.append((char) (0x100 + i));
        }
        return term.replace(ELLIPSIS, labels);
    }

    private static TensorValue align(TensorValue input, String ownLabels, int[] labels) {
        require(ownLabels.length() == input.rank()
                && ownLabels.chars().distinct().count() == input.rank());
        TensorValue result = ShapeRules.permute(
                input,
                Arrays.stream(labels)
                        .mapToLong(ownLabels::indexOf)
                        .filter(axis -> axis >= 0)
                        .toArray());
        for (int axis = 0; axis < labels.length; axis++) {
            result = ownLabels.indexOf(labels[axis]) < 0 ? AxisRules.insertAxis(result, axis, 1) : result;
        }
        return result;
    }

    /** Replaces {@code axis} of {@code table} with the axes of {@code indices}, but for the first {@code pairedCount}. */
    public static TensorValue gather(TensorValue table, TensorValue indices, long axis, int pairedCount) {
        int start = table.resolveFreeAxis(axis);
        require(pairedCount >= 0 && pairedCount <= Math.min(start, indices.rank()));
        TensorValue alignedTable = AxisRules.removeAxis(table, start);
        for (int i = pairedCount; i < indices.rank(); i++) {
            alignedTable = AxisRules.insertAxis(alignedTable, start, 1);
        }
        TensorValue alignedIndices = indices;
        for (int i = pairedCount; i < table.rank() - 1; i++) {
            alignedIndices = AxisRules.insertAxis(alignedIndices, i < start ? pairedCount : -1, 1);
        }
        return ShapeRules.broadcast(List.of(alignedTable, alignedIndices));
    }

    /** Takes along {@code axis}; on every other axis, the position in {@code indices} is that in {@code table}. */
    public static TensorValue gatherAlong(TensorValue table, TensorValue indices, long axis) {
        int gathered = table.resolveFreeAxis(axis);
        require(
                table.isShared()
                        ? indices.isShared() || indices.batchAxis() == gathered
                        : indices.batchAxis() == table.batchAxis() && indices.hasSameRows(table));
        return indices;
    }

    /**
     * NumPy's advanced indexing of adjacent axes from {@code start} on. The batch axis can be among them only if its
     * index is the rows' own positions.
     */
    public static TensorValue index(TensorValue table, int start, List<AbstractValue> indices) {
        List<TensorValue> layouts = new ArrayList<>();
        TensorValue rest = table;
        for (int i = 0; i < indices.size(); i++) {
            if (indices.get(i) instanceof AbstractValue.RowIndex(TensorValue layout)) {
                require(table.batchAxis() == start + i && table.hasSameRows(layout));
                rest = TensorValue.shared(table.shape());
                layouts.add(layout);
            } else {
                layouts.add(indices.get(i).asTensor());
            }
        }
        rest = AxisRules.reduce(
                rest, LongStream.range(start + 1, start + indices.size()).toArray(), false);
        return gather(rest, ShapeRules.broadcast(layouts), start, 0);
    }
}
