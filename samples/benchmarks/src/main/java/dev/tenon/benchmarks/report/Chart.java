package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Library;
import java.util.List;
import java.util.Locale;

/** Each library's speed relative to ONNX Runtime's, as an SVG bar chart with one panel for each runtime. */
final class Chart {
    private static final int PANEL_WIDTH = 440;
    private static final int TOP = 60;
    private static final int ROW_HEIGHT = 40;
    private static final int BAR_HEIGHT = 14;
    /** Where the bars start, within a panel. */
    private static final int ORIGIN = 120;

    private static final int UNIT_WIDTH = 90;
    private static final int MAX_GRID_LINE = 3;
    private static final List<String> COLORS = List.of("#2f6fb2", "#a8adb4");

    private final StringBuilder svg = new StringBuilder();
    private final Comparison comparison;
    private final int rowCount;

    private Chart(Comparison comparison) {
        this.comparison = comparison;
        rowCount = comparison.models().size() + 1;
    }

    static String draw(Comparison comparison) {
        Chart chart = new Chart(comparison);
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>",
                2 * PANEL_WIDTH, TOP + (chart.rowCount + 1) * ROW_HEIGHT);
        chart.add("<rect width='100%%' height='100%%' fill='white'/>");
        chart.drawPanel(0, "PyTorch", List.of(Library.TENON_PT2, Library.DJL));
        chart.drawPanel(PANEL_WIDTH, "TensorFlow", List.of(Library.TENON_TF, Library.TF_JAVA));
        chart.add("</svg>");
        return chart.svg.toString();
    }

    private void drawPanel(int left, String runtime, List<Library> libraries) {
        add("<g transform='translate(%d)'>", left);
        add(
                "<text x='16' y='24' font-size='15' font-weight='bold'>%s models: speed, with ONNX Runtime = 1</text>",
                runtime);
        for (int speed = 0; speed <= MAX_GRID_LINE; speed++) {
            int x = ORIGIN + speed * UNIT_WIDTH;
            add("<path d='M%d %dv%d' stroke='%s'/>", x, TOP - 6, ROW_HEIGHT * rowCount, speed == 1 ? "#333" : "#ddd");
            add("<text x='%d' y='%d' text-anchor='middle' fill='#666'>%d</text>", x, TOP - 11, speed);
        }
        for (int row = 0; row < rowCount; row++) {
            drawRow(row, libraries);
        }
        int legendTop = TOP + rowCount * ROW_HEIGHT + 8;
        for (int i = 0; i < libraries.size(); i++) {
            int x = ORIGIN + i * 150;
            add(
                    "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>",
                    x, legendTop, BAR_HEIGHT, BAR_HEIGHT, COLORS.get(i));
            add(
                    "<text x='%d' y='%d'>%s</text>",
                    x + BAR_HEIGHT + 6, legendTop + 11, libraries.get(i).label());
        }
        add("</g>");
    }

    private void drawRow(int row, List<Library> libraries) {
        boolean isMean = row == rowCount - 1;
        String label = isMean ? "geometric mean" : comparison.models().get(row);
        int top = TOP + row * ROW_HEIGHT;
        add("<text x='16' y='%d' font-weight='%s'>%s</text>", top + BAR_HEIGHT + 4, isMean ? "bold" : "normal", label);
        for (int i = 0; i < libraries.size(); i++) {
            double speed = isMean
                    ? comparison.computeGeometricMean(libraries.get(i), Library.ONNX_RUNTIME)
                    : comparison.computeSpeedUp(label, libraries.get(i), Library.ONNX_RUNTIME);
            int y = top + i * (BAR_HEIGHT + 1);
            add(
                    "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
                    ORIGIN, y, speed * UNIT_WIDTH, BAR_HEIGHT, COLORS.get(i));
            add(
                    "<text x='%.1f' y='%d'>%.2f</text>",
                    ORIGIN + Math.max(1, speed) * UNIT_WIDTH + 4, y + BAR_HEIGHT - 3, speed);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be one more dependency
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
