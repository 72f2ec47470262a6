package dev.tenon.cli;

import com.google.gson.GsonBuilder;
import dev.tenon.support.Text;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** The standard streams. All text passes through here, so that no name from a model or file can act on a terminal. */
record Terminal(InputStream stdin, PrintWriter stdout, PrintWriter stderr, boolean interactive) {
    private static final int BAR_WIDTH = 30;
    private static final int MAX_PADDED_WIDTH = 60;

    void line(String text) {
        stdout.println(Text.printable(text));
    }

    void note(String text) {
        stderr.println(Text.printable(text));
    }

    /** An escape that {@link Text#printable} writes is also JSON's own. */
    void json(Object value) {
        new GsonBuilder()
                .setPrettyPrinting()
                .serializeNulls()
                .disableHtmlEscaping()
                .create()
                .toJson(value)
                .lines()
                .forEach(this::line);
    }

    /** Prints rows of equal length as aligned columns. */
    void table(String indent, List<List<String>> rows) {
        int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                int width = Text.printable(row.get(column)).length();
                widths[column] = Math.max(widths[column], Math.min(width, MAX_PADDED_WIDTH));
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(indent);
            for (int column = 0; column < widths.length; column++) {
                String cell = Text.printable(row.get(column));
                line.append(cell).append(" ".repeat(Math.max(0, widths[column] - cell.length()) + 2));
            }
            line(line.toString().stripTrailing());
        }
    }

    void progress(String label, double share) {
        if (interactive) {
            int done = (int) (BAR_WIDTH * share);
            stderr.printf(
                    Locale.ROOT, "\r%-11s[%s%s] %3d%%", label, "#".repeat(done), "-".repeat(BAR_WIDTH - done), (int)
                            (100 * share));
            stderr.flush();
        }
    }

    void clearProgress() {
        if (interactive) {
            stderr.print("\r" + " ".repeat(BAR_WIDTH + 18) + "\r");
            stderr.flush();
        }
    }
}
