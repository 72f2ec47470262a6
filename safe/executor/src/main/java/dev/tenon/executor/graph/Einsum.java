package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds an Einstein sum of two operands to a graph, as one matrix product between permutations. */
public final class Einsum {
    private static final Pattern EQUATION = Pattern.compile("([a-zA-Z.]+),([a-zA-Z.]+)->([a-zA-Z.]+)");
    /** The labels that stand for the axes of an ellipsis, aligned at the end. */
    private static final String ELLIPSIS_LABELS = "0123456789";

    private Einsum() {}

    /** No label may repeat in a term, appear in one operand alone and not in the result, or broadcast. */
    public static Value contract(GraphBuilder graph, String equation, Value first, Value second) {
        Matcher terms = EQUATION.matcher(equation.replace(" ", ""));
        require(terms.matches(), "an einsum equation with two operands and a result");
        int firstExtra = countEllipsisAxes(terms.group(1), first);
        int secondExtra = countEllipsisAxes(terms.group(2), second);
        String left = expandEllipsis(terms.group(1), firstExtra);
        String right = expandEllipsis(terms.group(2), secondExtra);
        String result = expandEllipsis(terms.group(3), Math.max(firstExtra, secondExtra));
        require(left.length() == first.rank() && right.length() == second.rank(), "one einsum label for each axis");
        // With the operand that has the result's earlier axes on the left, the product often needs no permutation.
        String own = filter(result, label -> has(left, label) != has(right, label));
        boolean swaps = first.isWeight() || (!second.isWeight() && !own.isEmpty() && has(right, own.charAt(0)));
        return swaps
                ? multiply(graph, second, right, first, left, result)
                : multiply(graph, first, left, second, right, result);
    }

    private static Value multiply(
            GraphBuilder graph, Value first, String left, Value second, String right, String result) {
        String batch = filter(result, label -> has(left, label) && has(right, label));
        String rows = filter(result, label -> has(left, label) && !has(right, label));
        String columns = filter(result, label -> !has(left, label) && has(right, label));
        String summed = filter(left, label -> has(right, label) && !has(result, label));
        for (String shared : new String[] {batch, summed}) {
            require(
                    Arrays.equals(getSizes(first, left, shared), getSizes(second, right, shared)),
                    "einsum axes of equal sizes");
        }
        int[] batchSizes = getSizes(first, left, batch);
        int[] rowSizes = getSizes(first, left, rows);
        int[] columnSizes = getSizes(second, right, columns);
        int depth = Shapes.countElements(getSizes(first, left, summed));
        int[] leftShape = batch.isEmpty() && second.isWeight()
                ? append(rowSizes, depth)
                : append(batchSizes, Shapes.countElements(rowSizes), depth);
        Value product = Products.multiply(
                graph,
                graph.reshape(arrange(graph, first, left, batch + rows + summed), leftShape),
                graph.reshape(
                        arrange(graph, second, right, batch + summed + columns),
                        append(batchSizes, depth, Shapes.countElements(columnSizes))));
        return arrange(
                graph,
                graph.reshape(product, append(append(batchSizes, rowSizes), columnSizes)),
                batch + rows + columns,
                result);
    }

    private static Value arrange(GraphBuilder graph, Value value, String labels, String order) {
        return graph.permute(value, order.chars().map(labels::indexOf).toArray());
    }

    private static int[] getSizes(Value value, String labels, String selected) {
        return selected.chars().map(label -> value.size(labels.indexOf(label))).toArray();
    }

    private static int[] append(int[] values, int... more) {
        return Shapes.splice(values, values.length, 0, more);
    }

    private static boolean has(String labels, int label) {
        return labels.indexOf(label) >= 0;
    }

    private static String filter(String labels, IntPredicate keeps) {
        StringBuilder kept = new StringBuilder();
        labels.chars().filter(keeps).forEach(kept::appendCodePoint);
        return kept.toString();
    }

    private static int countEllipsisAxes(String term, Value operand) {
        return term.contains("...") ? operand.rank() - term.length() + 3 : 0;
    }

    private static String expandEllipsis(String term, int axisCount) {
        require(axisCount >= 0 && axisCount <= ELLIPSIS_LABELS.length(), "an ellipsis of at most ten axes");
        String labels = term.replace("...", ELLIPSIS_LABELS.substring(ELLIPSIS_LABELS.length() - axisCount));
        require(
                !has(labels, '.') && labels.chars().distinct().count() == labels.length(),
                "distinct einsum labels in a term");
        return labels;
    }
}
