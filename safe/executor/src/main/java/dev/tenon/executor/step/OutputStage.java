package dev.tenon.executor.step;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The last pass over a block of a step's output matrix: the step's own elementwise work, and the node's epilogue. */
final class OutputStage {
    private final Buffer output;
    private final long rowBytes;
    private final int ownInputCount;
    private final View[] operands;
    private final float[] parameters;
    private final @Nullable RowKernel kernel;

    /** For a step whose result is already in the output. */
    OutputStage(Node node, int columnCount) {
        this(node, columnCount, new Expression.Input(0), 1, 0);
    }

    /** For a step whose result is {@code result}, an expression of {@code inputCount} operands that the step sets. */
    OutputStage(Node node, int columnCount, Expression result, int inputCount, int broadcastMask) {
        Node.Epilogue epilogue = node.epilogue();
        output = node.output();
        rowBytes = (long) columnCount * Float.BYTES;
        ownInputCount = inputCount;
        operands = epilogue == null ? new View[0] : epilogue.operands().toArray(View[]::new);
        List<Float> values = epilogue == null ? List.of() : epilogue.pointwise().parameters();
        parameters = new float[values.size()];
        for (int i = 0; i < parameters.length; i++) {
            parameters[i] = values.get(i);
        }
        int mask = broadcastMask;
        for (int i = 0; i < operands.length; i++) {
            mask |= operands[i].stride(1) == 0 ? 1 << (inputCount + i) : 0;
        }
        Expression expression = epilogue == null
                ? result
                : epilogue.pointwise()
                        .expression()
                        .replaceInputs(i -> i == 0 ? result : new Expression.Input(inputCount + i - 1));
        kernel = epilogue == null && result instanceof Expression.Input
                ? null
                : RowKernel.map(expression, inputCount + operands.length, mask);
    }

    long locate(Frame frame, int row, int column) {
        return frame.locate(output) + row * rowBytes + (long) column * Float.BYTES;
    }

    /** Finishes a block, with the output's own elements as operand 0. */
    void applyInPlace(Frame frame, KernelArguments arguments, int row, int rowCount, int column, int columnCount) {
        arguments.setOperand(0, locate(frame, row, column), rowBytes);
        apply(frame, arguments, row, rowCount, column, columnCount);
    }

    void apply(Frame frame, KernelArguments arguments, int row, int rowCount, int column, int columnCount) {
        if (kernel == null) {
            return;
        }
        for (int i = 0; i < operands.length; i++) {
            View operand = operands[i];
            long address = frame.locate(operand) + row * operand.byteStride(0) + column * operand.byteStride(1);
            arguments.setOperand(ownInputCount + i, address, operand.byteStride(0));
        }
        arguments.setOperand(ownInputCount + operands.length, locate(frame, row, column), rowBytes);
        for (int i = 0; i < parameters.length; i++) {
            arguments.setParameter(i, parameters[i]);
        }
        kernel.call(arguments, rowCount, columnCount);
    }
}
