package dev.tenon.benchmarks.report;

import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** A Markdown table. */
final class Table {
    private final StringBuilder text = new StringBuilder();

    Table(List<String> headings) {
        row(headings);
        row(Collections.nCopies(headings.size(), "---"));
    }

    void row(List<?> cells) {
        cells.forEach(cell -> text.append("| ").append(cell).append(' '));
        text.append("|\n");
    }

    /** How many times faster Tenon is; in bold where it is slower. */
    static String speedUp(double peer, double tenon) {
        String ratio = String.format(Locale.ROOT, "%.2fx", peer / tenon);
        return peer < tenon ? "**" + ratio + "**" : ratio;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
