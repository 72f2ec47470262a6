package dev.tenon.torch.internal.vision;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Map;

/**
 * Turns into local variables the attributes in which torchvision's detectors cache what a call derives from its inputs: the
 * anchors in the input's dtype, and the scales of the feature maps. Each call then gives what the first call gives in
 * Python, and the model has no state.
 */
public final class DetectorCaches {
    private static final Map<String, List<String>> ATTRIBUTES_BY_CLASS = Map.of(
            "__torch__.torchvision.models.detection.anchor_utils.AnchorGenerator", List.of("cell_anchors"),
            "__torch__.torchvision.ops.poolers.MultiScaleRoIAlign", List.of("scales", "map_levels"));

    private final Value module;
    private final String attribute;

    private DetectorCaches(Value module, String attribute) {
        this.module = module;
        this.attribute = attribute;
    }

    /** Call it on an inlined graph that still reads the module's attributes. */
    public static void localize(Graph graph) {
        List<Value> modules = graph.nodes("prim::SetAttr").stream()
                .map(node -> node.input(0))
                .distinct()
                .toList();
        for (Value module : modules) {
            for (String attribute : ATTRIBUTES_BY_CLASS.getOrDefault(module.getClassName(), List.of())) {
                new DetectorCaches(module, attribute).localizeAttribute();
            }
        }
    }

    private void localizeAttribute() {
        List<Node> reads = module.uses().stream()
                .map(Value.Use::node)
                .filter(node -> isAccess(node, "prim::GetAttr"))
                .toList();
        if (reads.isEmpty()) {
            return;
        }
        Block block = module.node().owner();
        Builder build = module.node().is("prim::Param") ? Builder.atStartOf(block) : Builder.after(module.node());
        Node initialRead = build.standingIn(reads.getFirst()).bare("prim::GetAttr", List.of(module));
        initialRead.addOutput(TorchType.ANY).copyTypeFrom(reads.getFirst().output());
        forwardAssignments(block, initialRead.output(), initialRead);
    }

    /** Returns the attribute's value at the end of the block. What a loop assigns is not used after that iteration. */
    private Value forwardAssignments(Block block, Value initial, Node initialRead) {
        Value current = initial;
        for (Node node : block.nodes()) {
            if (isAccess(node, "prim::SetAttr")) {
                current = node.input(1);
                node.destroy();
            } else if (isAccess(node, "prim::GetAttr") && !node.equals(initialRead)) {
                node.replaceWith(current);
            } else {
                Value before = current;
                List<Value> results = node.blocks().stream()
                        .map(inner -> forwardAssignments(inner, before, initialRead))
                        .toList();
                if (node.is("prim::If") && !results.stream().allMatch(before::equals)) {
                    node.blocks().get(0).addOutput(results.get(0));
                    node.blocks().get(1).addOutput(results.get(1));
                    current = node.addOutput(TorchType.ANY);
                    current.copyTypeFrom(initialRead.output());
                }
            }
        }
        return current;
    }

    private boolean isAccess(Node node, String kind) {
        return node.is(kind) && node.input(0).equals(module) && node.attribute().equals(attribute);
    }
}
