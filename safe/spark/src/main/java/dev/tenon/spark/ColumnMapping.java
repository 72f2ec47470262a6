package dev.tenon.spark;

import dev.tenon.batch.BatchAxis;
import dev.tenon.support.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * A model's inputs and outputs, matched with the columns of one schema.
 *
 * @param oneRowAtATime whether the model was exported with a fixed batch size of 1
 * @param result the schema with the new columns
 */
record ColumnMapping(List<InputColumn> inputs, List<OutputColumn> outputs, boolean oneRowAtATime, StructType result)
        implements Serializable {

    /**
     * @param columns by input, where the column has another name or the input is optional
     * @throws IllegalArgumentException if the model can't score rows of this schema
     */
    static ColumnMapping of(
            Manifest model, Map<String, String> columns, List<OutputColumn> outputs, StructType schema) {
        long rows = model.inputs().stream().anyMatch(input -> input.hasRows(-1)) ? -1 : 1;
        List<InputColumn> inputs = new ArrayList<>();
        for (Port input : model.inputs()) {
            String column = columns.getOrDefault(input.name(), input.name());
            if (!input.optional() || columns.containsKey(input.name()) || find(column, schema).length > 0) {
                int index = findColumn(column, schema, "Input " + Names.quote(input.name()));
                inputs.add(InputColumn.of(input, input.hasRows(rows), schema.fields()[index], index));
            }
        }
        if (inputs.stream().noneMatch(InputColumn::batched)) {
            throw new IllegalArgumentException("No input of function " + Names.quote(model.function())
                    + " has a first axis for rows; export the model with a dynamic batch size, or one of 1");
        }
        StructType result = schema;
        for (OutputColumn output : outputs) {
            check(output, rows, result);
            result = result.add(output.field());
        }
        return new ColumnMapping(List.copyOf(inputs), outputs, rows == 1, result);
    }

    private static void check(OutputColumn output, long rows, StructType schema) {
        Port port = output.port();
        if (!port.hasRows(-1) && !port.hasRows(rows)) {
            throw new IllegalArgumentException("Choose the outputs with setOutput, because "
                    + BatchAxis.doesNotFollow(port.name(), "it is " + port.describe()));
        }
        if (find(output.column(), schema).length > 0) {
            throw new IllegalArgumentException("Column " + Names.quote(output.column())
                    + " already exists; give output " + Names.quote(port.name()) + " another with setOutput");
        }
    }

    /** The index of the one column of that name, which {@code reader} needs. */
    static int findColumn(String column, StructType schema, String reader) {
        int[] found = find(column, schema);
        if (found.length != 1) {
            throw new IllegalArgumentException(
                    found.length > 1
                            ? "There are " + found.length + " columns named " + Names.quote(column)
                            : reader + " has no column: "
                                    + Names.unknown("column", column, Arrays.asList(schema.fieldNames())));
        }
        return found[0];
    }

    static int[] find(String column, StructType schema) {
        String[] names = schema.fieldNames();
        boolean exact = SQLConf.get().caseSensitiveAnalysis();
        return IntStream.range(0, names.length)
                .filter(i -> exact ? names[i].equals(column) : names[i].equalsIgnoreCase(column))
                .toArray();
    }
}
