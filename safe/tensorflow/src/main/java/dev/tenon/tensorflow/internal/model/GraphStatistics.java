package dev.tenon.tensorflow.internal.model;

import dev.tenon.DType;
import dev.tenon.spi.ModelStatistics;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.List;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;

/** Counts what a model's entries are made of. The weights are its variables, and its floating-point constants but scalars. */
final class GraphStatistics {
    private GraphStatistics() {}

    static ModelStatistics collect(SavedGraph saved) {
        List<String> roots = saved.runnableEntries().stream()
                .flatMap(entry -> entry.roots().stream())
                .toList();
        ModelStatistics statistics = new ModelStatistics();
        for (NodeDef node : saved.graph()
                .library()
                .expand(saved.graph().needed(roots, List.of()))
                .toList()) {
            if (!Preparation.isAdded(node)) {
                statistics.addOperation(node.getOp());
            }
            DType dtype = DataTypes.dtype(node.getAttrOrDefault("dtype", AttrValue.getDefaultInstance())
                    .getTypeValue());
            if (dtype != null) {
                long count = countParameters(node, dtype);
                statistics.addWeight(count, count * dtype.byteSize());
            }
        }
        return statistics;
    }

    private static long countParameters(NodeDef node, DType dtype) {
        AttrValue absent = AttrValue.getDefaultInstance();
        if (StateUse.isVariable(node)) {
            return Math.max(
                    0,
                    Shape.of(node.getAttrOrDefault("shape", absent).getShape()).size());
        }
        Shape constant =
                Shape.of(node.getAttrOrDefault("value", absent).getTensor().getTensorShape());
        return dtype.isFloatingPoint() && constant.rank() > 0 ? Math.max(0, constant.size()) : 0;
    }
}
