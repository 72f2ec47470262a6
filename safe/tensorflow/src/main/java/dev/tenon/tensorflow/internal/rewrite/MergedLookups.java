package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/** Makes one look-up in one table of the embedding look-ups that a model concatenates. */
final class MergedLookups implements Rewrite {
    /** Merging copies the tables, so for a moment both are held. */
    private static final long MAX_TABLE_VALUES = 16 << 20;

    private static final int MIN_LOOKUPS = 3;

    private final SymbolicShapes symbols = new SymbolicShapes();

    /** Look-ups can merge if these agree. */
    private record Kind(long width, DataType ids, Shape idShape) {}

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        return Columns.mergeRuns(value, MIN_LOOKUPS, part -> kind(part, editor), run -> merge(run, editor), editor);
    }

    /** The gather behind one part of a concatenation, which Keras flattens if the ids come as a column. */
    private static Value gather(Value part) {
        return part.is("Reshape") ? part.input(0) : part;
    }

    private @Nullable Kind kind(Value part, Editor editor) {
        Value gather = gather(part);
        if (!gather.is("GatherV2") || editor.uses(part) > 1 || editor.uses(gather) > 1) {
            return null;
        }
        Value table = gather.input(0);
        Value ids = gather.input(1);
        boolean simple = table.isConstant()
                && editor.uses(table) == 1
                && table.shape().rank() == 2
                && table.shape().size() > 0
                && table.shape().size() <= MAX_TABLE_VALUES
                && gather.input(2).hasInts(0)
                && gather.attr("batch_dims").getI() == 0
                && gather.text("bad_indices_policy").isEmpty()
                && (ids.dtype() == DataType.DT_INT32 || ids.dtype() == DataType.DT_INT64)
                && Columns.isColumn(ids)
                && (part.equals(gather) || symbols.alwaysSucceeds(part))
                && part.shape()
                        .equals(Shape.of(ids.shape().dim(0), table.shape().dim(1)));
        return simple ? new Kind(table.shape().dim(1), ids.dtype(), ids.shape()) : null;
    }

    private static Value merge(List<Value> parts, Editor editor) {
        List<Value> tables = parts.stream().map(part -> gather(part).input(0)).toList();
        List<Value> columns = parts.stream().map(part -> gather(part).input(1)).toList();
        long[] rows = tables.stream().mapToLong(table -> table.shape().dim(0)).toArray();
        long[] starts = new long[rows.length];
        for (int i = 1; i < rows.length; i++) {
            starts[i] = starts[i - 1] + rows[i - 1];
        }
        long width = tables.get(0).shape().dim(1);
        Value table = editor.concat(tables, 0).shaped(Shape.of(starts[rows.length - 1] + rows[rows.length - 1], width));
        Value ids = editor.cast(Columns.join(columns, editor), DataType.DT_INT64);

        Value row = editor.constant(Tensor.of(starts, 1, rows.length));
        Node check = rangeCheck(ids, rows, columns, editor);
        Value positions = editor.node("AddV2", Map.of(), List.of(ids, row), List.of(check))
                .output(0)
                .shaped(ids.shape());
        Value found = editor.op("GatherV2", table, positions, editor.constant(Tensor.scalar(0)));
        return editor.reshape(found.shaped(ids.shape().append(width)), Shape.of(-1, width * rows.length));
    }

    /** An id past the end of its own table would otherwise find a row of the next. */
    private static Node rangeCheck(Value ids, long[] rows, List<Value> columns, Editor editor) {
        // Seen as unsigned, a negative id is too large as well.
        Value unsigned = editor.op("Bitcast", Map.of("type", Attrs.of(DataType.DT_UINT64)), List.of(ids));
        Value limits = editor.constant(Tensor.of(rows, 1, rows.length).reinterpret(DType.UINT64));
        Value inside = editor.op("Less", unsigned.shaped(ids.shape()), limits).shaped(ids.shape());
        Value valid = editor.op("All", inside, editor.ints(0, 1)).shaped(Shape.of());
        String names = columns.stream().map(MergedLookups::origin).collect(Collectors.joining(", "));
        Value message = editor.constant(Tensor.scalar(
                "an id is not in [0, rows) of its embedding table; the rows, then the ids, of " + names + " are"));
        return editor.node(
                "Assert",
                Map.of("summarize", Attrs.of(8L * rows.length)),
                List.of(valid, message, limits, ids),
                List.of());
    }

    /** The name of the input that a column of ids was made from. */
    private static String origin(Value column) {
        Value source = column;
        for (Value next = column;
                next != null;
                next = next.inputs().stream()
                        .filter(MergedLookups::varies)
                        .findFirst()
                        .orElse(null)) {
            source = next;
        }
        return source.node().name();
    }

    private static boolean varies(Value value) {
        return !value.isConstant() && value.dtype() != DataType.DT_RESOURCE;
    }
}
