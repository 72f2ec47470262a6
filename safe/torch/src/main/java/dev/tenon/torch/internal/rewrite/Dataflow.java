package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** What a rewrite must know before it merges or moves operations. */
final class Dataflow {
    private static final Set<String> SHAPE_QUERIES = Set.of("aten::dim", "aten::size", "aten::numel");

    private Dataflow() {}

    /** The one node that reads a tensor's values, if it is in the tensor's block. Others may read its shape. */
    static @Nullable Node soleReader(Value tensor) {
        List<Node> readers = tensor.uses().stream()
                .map(Value.Use::node)
                .filter(user -> !SHAPE_QUERIES.contains(user.kind()))
                .toList();
        return readers.size() == 1
                        && readers.get(0).owner().equals(tensor.node().owner())
                ? readers.get(0)
                : null;
    }

    /** Whether nothing but its one reader can tell that a tensor is overwritten. */
    static boolean isExclusive(Value tensor) {
        Value value = tensor;
        while (soleReader(value) != null) {
            Node origin = value.node();
            if (Effects.allocatesOutputs(origin)) {
                return true;
            }
            if (!origin.kind().endsWith("_")
                    || Effects.isOpaque(origin)
                    || Effects.storesInFirstInput(origin)
                    || !Effects.writes(origin).equals(List.of(origin.input(0)))) {
                return false;
            }
            value = origin.input(0);
        }
        return false;
    }

    /** The other operand, if {@code node} is a plain sum of two tensors of which {@code operand} is one. */
    static @Nullable Value otherAddend(Node node, Value operand) {
        boolean sum = (node.is("aten::add") || node.is("aten::add_"))
                && node.inputs().size() == 3
                && node.input(0).kind() == TorchType.Kind.TENSOR
                && node.input(1).kind() == TorchType.Kind.TENSOR
                && Long.valueOf(1).equals(node.input(2).literal());
        return sum ? node.input(node.input(0).equals(operand) ? 1 : 0) : null;
    }
}
