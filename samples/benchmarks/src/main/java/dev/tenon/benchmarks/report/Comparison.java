package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Library;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Some libraries on some models, as the tables of the manual. */
record Comparison(List<String> models, Map<String, Map<Library, Measurement>> results) {
    Measurement get(String model, Library library) {
        return Objects.requireNonNull(
                Objects.requireNonNull(results.get(model), model).get(library), library.id());
    }

    /** The time of {@code reference} over that of {@code library}. */
    double computeSpeedUp(String model, Library library, Library reference) {
        return get(model, reference).callMillis() / get(model, library).callMillis();
    }

    double computeGeometricMean(Library library, Library reference) {
        return Math.exp(models.stream()
                .mapToDouble(model -> Math.log(computeSpeedUp(model, library, reference)))
                .average()
                .orElseThrow());
    }

    /** The times, multiplied by {@code scale}, with each library's speed-up over the first. */
    Table tabulateTimes(List<Library> libraries, double scale) {
        Library reference = libraries.getFirst();
        Table table = createTable("geometric mean");
        for (Library library : libraries) {
            boolean compared = library != reference;
            addRow(
                    table,
                    library.label(),
                    model -> Timing.number(scale * get(model, library).callMillis())
                            + (compared
                                    ? " (" + Table.speedUp(computeSpeedUp(model, library, reference), 1) + ")"
                                    : ""),
                    compared ? Table.speedUp(computeGeometricMean(library, reference), 1) : "");
        }
        return table;
    }

    Table tabulateInt8() {
        Library tenon = Library.TENON_PT2_INT8;
        Library peer = Library.ONNX_RUNTIME_INT8;
        Table table = createTable("geometric mean");
        for (Library library : List.of(tenon, peer)) {
            addRow(
                    table,
                    library.label() + ": ms",
                    model -> Timing.number(get(model, library).callMillis()),
                    "");
            addRow(
                    table,
                    library.label() + ": error",
                    model -> String.format(
                            Locale.ROOT, "%.1f%%", 100 * get(model, library).error()),
                    "");
        }
        for (Library reference : List.of(Library.ONNX_RUNTIME, peer)) {
            addRow(
                    table,
                    "Speed-up over " + reference.label(),
                    model -> Table.speedUp(computeSpeedUp(model, tenon, reference), 1),
                    Table.speedUp(computeGeometricMean(tenon, reference), 1));
        }
        return table;
    }

    Table tabulateStartAndMemory(List<Library> libraries) {
        Table table = createTable();
        for (Library library : libraries) {
            addRow(table, library.label(), model -> {
                Measurement result = get(model, library);
                return String.format(
                        Locale.ROOT,
                        "%,.0f + %,.0f ms, %,.0f MB",
                        result.loadMillis(),
                        result.firstCallMillis(),
                        result.peakMegabytes());
            });
        }
        return table;
    }

    private Table createTable(String... lastHeadings) {
        List<String> headings = new ArrayList<>(List.of(""));
        headings.addAll(models);
        headings.addAll(List.of(lastHeadings));
        return new Table(headings);
    }

    private void addRow(Table table, String label, Function<String, String> formatCell, String... lastCells) {
        List<String> cells = new ArrayList<>(List.of(label));
        models.forEach(model -> cells.add(formatCell.apply(model)));
        cells.addAll(List.of(lastCells));
        table.row(cells);
    }
}
