package dev.tenon.executor.graph;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns a tree of values that are not materialized into one expression, with its operands and parameters. */
final class PointwiseCollector {
    /** With those that an epilogue adds, these limits keep an expression within the registers of a kernel. */
    private static final int MAX_OPERANDS = 7;

    private static final int MAX_OPERATIONS = 16;
    private static final int MAX_PARAMETERS = 24;
    private static final int MAX_TREE_SIZE = 200;

    private final Function<Value, View> materializer;
    private final List<View> operands = new ArrayList<>();
    private final List<Float> parameters = new ArrayList<>();

    PointwiseCollector(Function<Value, View> materializer) {
        this.materializer = materializer;
    }

    /** Whether one kernel can compute {@code value} from values that are materialized. */
    static boolean isWithinLimits(Value value) {
        Set<Value> visited = new HashSet<>();
        int treeSize = visit(value, visited);
        int operationCount = 0;
        int parameterCount = 0;
        int operandCount = 0;
        for (Value part : visited) {
            if (part.definition instanceof Value.Scalar) {
                parameterCount++;
            } else if (!part.isInlinable()) {
                operandCount++;
            } else if (part.definition instanceof Value.Mapped) {
                operationCount++;
            }
        }
        return treeSize <= MAX_TREE_SIZE
                && operationCount <= MAX_OPERATIONS
                && parameterCount <= MAX_PARAMETERS
                && operandCount <= MAX_OPERANDS;
    }

    List<View> operands() {
        return operands;
    }

    List<Float> parameters() {
        return List.copyOf(parameters);
    }

    /** Whether the operands, which one value under several permutations multiplies, are within the limit. */
    boolean hasValidOperandCount() {
        return operands.size() <= MAX_OPERANDS;
    }

    /** {@code toResult} gives a view of {@code value} the axes of the tree's root. */
    Expression collect(Value value, UnaryOperator<View> toResult) {
        if (value.definition instanceof Value.Scalar(float scalar)) {
            return new Expression.Parameter(intern(parameters, scalar));
        }
        if (value.isInlinable()
                && value.definition instanceof Value.Mapped(Operation operation, List<Value> arguments)) {
            List<Expression> collected = new ArrayList<>();
            for (Value argument : arguments) {
                collected.add(collect(argument, view -> toResult.apply(view.expand(value.shape))));
            }
            return new Expression.Apply(operation, collected);
        }
        if (value.isInlinable() && value.definition instanceof Value.Permuted(Value source, int[] order)) {
            return collect(source, view -> toResult.apply(view.permute(order)));
        }
        return new Expression.Input(intern(operands, toResult.apply(materializer.apply(value))));
    }

    private static int visit(Value value, Set<Value> visited) {
        visited.add(value);
        int treeSize = 1;
        if (value.isInlinable() && value.definition instanceof Value.Mapped(Operation _, List<Value> arguments)) {
            for (Value argument : arguments) {
                treeSize += visit(argument, visited);
            }
        } else if (value.isInlinable() && value.definition instanceof Value.Permuted(Value source, int[] _)) {
            treeSize += visit(source, visited);
        }
        return treeSize;
    }

    private static <T> int intern(List<T> items, T item) {
        if (!items.contains(item)) {
            items.add(item);
        }
        return items.indexOf(item);
    }
}
