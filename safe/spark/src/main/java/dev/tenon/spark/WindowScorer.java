package dev.tenon.spark;

import dev.tenon.ErrorCode;
import dev.tenon.Outputs;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.batch.RowFunction;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;

/** Scores a window of rows, with one call for each group whose arrays have equal lengths: nothing is padded. */
final class WindowScorer implements Consumer<List<RowWindows.PendingRow>> {
    private final InputColumn[] inputs;
    private final InputColumn[] varying;
    private final Set<String> batchedInputs;
    private final List<OutputColumn> outputs;
    private final Supplier<RowFunction> function;
    private final boolean nullsFail;

    /** Rows that can share a call, and each one's new cells. */
    private record Group(List<InternalRow> rows, List<Object[]> results) {}

    WindowScorer(ColumnMapping mapping, Supplier<RowFunction> function, boolean nullsFail) {
        this.inputs = mapping.inputs().toArray(InputColumn[]::new);
        this.varying = mapping.inputs().stream().filter(InputColumn::varies).toArray(InputColumn[]::new);
        this.batchedInputs = mapping.inputs().stream()
                .filter(InputColumn::batched)
                .map(input -> input.port().name())
                .collect(Collectors.toSet());
        this.outputs = mapping.outputs();
        this.function = function;
        this.nullsFail = nullsFail;
    }

    @Override
    public void accept(List<RowWindows.PendingRow> window) {
        Map<List<Object>, Group> groups = new LinkedHashMap<>();
        for (RowWindows.PendingRow pending : window) {
            InternalRow row = pending.input();
            if (isComplete(row)) {
                Group group = groups.computeIfAbsent(layout(row), _ -> new Group(new ArrayList<>(), new ArrayList<>()));
                group.rows().add(row);
                group.results().add(pending.newCells());
            }
        }
        groups.values().forEach(this::score);
    }

    private boolean isComplete(InternalRow row) {
        for (InputColumn input : inputs) {
            if (input.hasNull(row)) {
                if (nullsFail) {
                    throw new IllegalArgumentException(
                            "Column " + Names.quote(input.field().name()) + " has a null, and handleNulls is 'error'");
                }
                return false;
            }
        }
        return true;
    }

    /** What the rows of a group must agree in. */
    private List<Object> layout(InternalRow row) {
        List<Object> layout = new ArrayList<>(varying.length);
        for (InputColumn input : varying) {
            layout.add(input.batched() ? input.lengths(row) : input.value(row));
        }
        return layout;
    }

    private void score(Group group) {
        List<InternalRow> rows = group.rows();
        RowFunction rowFunction = function.get();
        Map<String, Tensor> joined = buildInputs(rows);
        if (rows.size() == 1 || rowFunction.mayJoin(joined, batchedInputs)) {
            Outputs results = rowFunction.function().run(joined);
            String mismatch = rowFunction.findRowCountMismatch(results, rows.size());
            if (mismatch == null) {
                fill(group.results(), results);
                return;
            }
            if (rows.size() == 1) {
                throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "Cannot score a row: " + mismatch);
            }
            rowFunction.reportObstacle(mismatch);
        }
        for (int i = 0; i < rows.size(); i++) {
            score(new Group(rows.subList(i, i + 1), group.results().subList(i, i + 1)));
        }
    }

    private Map<String, Tensor> buildInputs(List<InternalRow> rows) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (InputColumn input : inputs) {
            tensors.put(input.port().name(), TensorBuilder.build(input, rows));
        }
        return tensors;
    }

    private void fill(List<Object[]> results, Outputs chunk) {
        for (int index = 0; index < outputs.size(); index++) {
            OutputColumn output = outputs.get(index);
            IntFunction<Object> cells = output.cells(chunk.get(output.port().name()));
            for (int row = 0; row < results.size(); row++) {
                results.get(row)[index] = cells.apply(row);
            }
        }
    }
}
