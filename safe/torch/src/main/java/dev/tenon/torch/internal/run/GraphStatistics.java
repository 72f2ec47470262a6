package dev.tenon.torch.internal.run;

import dev.tenon.spi.ModelStatistics;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;

/** Counts a model's operations and weights. Shared weights count once, if all are alive while they are added. */
public final class GraphStatistics {
    final ModelStatistics totals = new ModelStatistics();

    public void add(Program program) {
        add(program.graph());
        program.state().forEach(this::add);
    }

    public void add(Graph graph) {
        for (Node node : graph.nodes()) {
            if (!node.is("prim::Constant")) {
                totals.addOperation(node.kind());
            } else if (node.output().type().mayHoldTensors()) {
                try (Handle constant = node.output().constant()) {
                    if (constant != null) {
                        add(constant);
                    }
                }
            }
        }
    }

    public void add(Handle value) {
        try (Handles handles = new Handles()) {
            for (Handle tensor : handles.tensorsIn(value)) {
                // A tensor of rank 0 is a number in the code, or a counter.
                if (tensor.isStrided() && !tensor.shape().isEmpty()) {
                    totals.addWeight(tensor.dataAddress(), tensor.size(), tensor.byteSize());
                }
            }
        }
    }
}
