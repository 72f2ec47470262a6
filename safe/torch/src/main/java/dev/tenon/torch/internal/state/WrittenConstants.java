package dev.tenon.torch.internal.state;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The constants that a model writes to, such as the buffers of an export or a plain tensor attribute of a trace. As
 * inputs of the graph they are hidden from the rewrites, and each session can pass its own.
 */
public final class WrittenConstants {
    private final Set<Long> storageKeys = new HashSet<>();

    /** Adds the constants among {@code written}, and with them every other view of their storage. */
    public void addAll(Set<Value> written) {
        try (Handles scratch = new Handles()) {
            for (Value value : written) {
                Handle constant = value.constant();
                if (constant != null) {
                    scratch.tensorsIn(scratch.add(constant))
                            .forEach(tensor -> storageKeys.add(Values.getMemoryKey(tensor)));
                }
            }
        }
    }

    /** Replaces them with new inputs at {@code inputIndex}, and returns their values for the caller to close. */
    public List<Handle> liftToInputs(Graph graph, int inputIndex) {
        List<Handle> lifted = new ArrayList<>();
        if (storageKeys.isEmpty()) {
            return lifted;
        }
        Block block = graph.block();
        List<Value> oldInputs = block.inputs();
        try (Handles scratch = new Handles()) {
            for (Node node : graph.nodes("prim::Constant")) {
                Handle constant =
                        node.output().type().mayHoldTensors() ? node.output().constant() : null;
                if (constant != null
                        && scratch.tensorsIn(scratch.add(constant)).stream()
                                .anyMatch(tensor -> storageKeys.contains(Values.getMemoryKey(tensor)))) {
                    lifted.add(Handle.of(constant));
                    node.replaceWith(block.addInput(node.output().type()));
                }
            }
        }
        // Inputs can only be appended, so those that must follow the new ones are appended again.
        for (Value old : oldInputs.subList(inputIndex, oldInputs.size())) {
            Value moved = block.addInput(TorchType.ANY);
            Jit.copyType(moved.raw(), old.raw());
            old.replaceWith(moved);
        }
        for (int i = oldInputs.size() - 1; i >= inputIndex; i--) {
            block.removeInput(i);
        }
        return lifted;
    }
}
