package dev.tenon.torch.internal.ir;

/**
 * Removes the nodes that no result depends on and that have no side effect. Every write stays: libtorch's own pass drops
 * those that reach a result through an alias that no schema declares.
 */
final class DeadCode {
    private DeadCode() {}

    static void remove(Block block) {
        for (Node node : block.nodes().reversed()) {
            if (node.outputs().stream().noneMatch(Value::isUsed) && isRemovable(node)) {
                node.destroy();
            } else {
                node.blocks().forEach(DeadCode::remove);
            }
        }
    }

    private static boolean isRemovable(Node node) {
        return !Effects.hasSideEffects(node)
                && node.blocks().stream()
                        .flatMap(block -> block.nodes().stream())
                        .allMatch(DeadCode::isRemovable);
    }
}
