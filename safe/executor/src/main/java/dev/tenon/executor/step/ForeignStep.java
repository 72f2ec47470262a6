package dev.tenon.executor.step;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.ForeignOperation;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs an operator in the back end's runtime, and checks that its results have the planned shapes. */
final class ForeignStep extends Step {
    private final ForeignOperation operation;

    ForeignStep(Node node, Operator.Foreign foreign) {
        super(node);
        operation = foreign.operation();
    }

    @Override
    public void run(Frame frame) {
        List<Tensor> inputs = new ArrayList<>();
        for (View input : node.inputs()) {
            inputs.add(Memory.read(
                    frame.locate(input), input.dtype(), Shapes.toLongs(input.shape()), input.elementCount()));
        }
        List<Tensor> results;
        try {
            results = operation.run(inputs);
        } catch (TenonException e) {
            throw new RejectedInputException(operation + " failed", true, e);
        }
        if (results.size() != node.outputs().size()) {
            throw new RejectedInputException(
                    "the number of results of " + operation + " depends on values", false, null);
        }
        for (int i = 0; i < results.size(); i++) {
            Tensor result = results.get(i);
            Buffer output = node.outputs().get(i);
            if (result.dtype() != output.dtype()
                    || !Arrays.equals(
                            result.shape(), Shapes.toLongs(output.view().shape()))) {
                throw new RejectedInputException(
                        "the shape of a result of " + operation + " depends on values", false, null);
            }
            Memory.write(result, frame.locate(output));
        }
    }

    @Override
    public String toString() {
        return operation + node.inputs().toString();
    }
}
