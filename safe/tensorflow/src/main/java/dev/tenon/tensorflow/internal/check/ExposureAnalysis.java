package dev.tenon.tensorflow.internal.check;

import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.OpNames;
import dev.tenon.tensorflow.internal.check.Exposure.ShapeLevel;
import dev.tenon.tensorflow.internal.flat.Order;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;

/** The {@link Exposure} of each node's results, in one graph or function. A node is as exposed as its inputs. */
final class ExposureAnalysis {
    /** Their results have one rank, whatever they were given. */
    private static final Pattern FIXED_RANK =
            Pattern.compile("Conv[23]D|DepthwiseConv2dNative|(Avg|Max)Pool(3D)?|Resize.*");

    private static final Set<String> SHAPE_READERS = OpNames.of("Shape ShapeN Rank Size");

    private final Map<String, NodeDef> nodes = new HashMap<>();
    private final Map<String, Exposure> exposures;

    /** {@code given} has the exposure of the fed nodes, or of a function's arguments. */
    ExposureAnalysis(List<NodeDef> body, Map<String, Exposure> given) {
        exposures = new HashMap<>(given);
        body.forEach(node -> nodes.put(node.getName(), node));
        List<NodeDef> order = Order.of(nodes.keySet(), this::producers).stream()
                .map(nodes::get)
                .filter(Objects::nonNull)
                .toList();
        // The back edge of a TF1 loop takes another round for each level of nesting.
        boolean changed = true;
        while (changed) {
            changed = false;
            for (NodeDef node : order) {
                Exposure before = exposures.get(node.getName());
                changed |= !exposures
                        .merge(node.getName(), derive(node), Exposure::merge)
                        .equals(before);
            }
        }
    }

    Exposure ofTensor(String tensor) {
        return exposures.getOrDefault(Endpoint.parse(tensor).node(), Exposure.NONE);
    }

    Exposure ofInputs(NodeDef node) {
        return node.getInputList().stream()
                .filter(input -> !input.startsWith("^"))
                .map(this::ofTensor)
                .reduce(Exposure.NONE, Exposure::merge);
    }

    /** What a node passes as argument {@code index} of a function that it calls. */
    Exposure ofArgument(NodeDef call, int index) {
        int position = switch (call.getOp()) {
            case "PartitionedCall", "StatefulPartitionedCall" -> index;
            case "If", "StatelessIf", "Case", "StatelessCase" -> index + 1;
            // Any other op, a loop for one, may compute each argument from all its inputs.
            default -> call.getInputCount();
        };
        return position < call.getInputCount() ? ofTensor(call.getInput(position)) : ofInputs(call);
    }

    private Exposure derive(NodeDef node) {
        String op = node.getOp();
        Exposure inputs = ofInputs(node);
        if (SHAPE_READERS.contains(op)) {
            return new Exposure(inputs.shape(), false);
        }
        boolean hasOpenRank = op.equals("DecodeImage")
                || op.equals("ParseTensor")
                || (op.equals("Squeeze")
                        && node.getAttrOrDefault("squeeze_dims", AttrValue.getDefaultInstance())
                                        .getList()
                                        .getICount()
                                == 0);
        if (hasOpenRank && inputs.values()) {
            return inputs.withShape(ShapeLevel.RANK);
        }
        ShapeLevel enforced = findEnforcedLevel(node, inputs);
        return enforced != null
                ? inputs.withShape(enforced)
                : inputs.merge(Exposure.ofRecordedShapes(node.getAttrMap()));
    }

    /** How open an op leaves its result, if it fixes a part of the shape itself. */
    private @Nullable ShapeLevel findEnforcedLevel(NodeDef node, Exposure inputs) {
        NodeDef sizes = node.getInputCount() > 1
                ? nodes.get(Endpoint.parse(node.getInput(1)).node())
                : null;
        boolean hasConstantSizes = sizes != null && sizes.getOp().equals("Const");
        if (node.getOp().equals("Reshape") && node.getInputCount() > 1) {
            return hasConstantSizes && inputs.shape() == ShapeLevel.RANK
                    ? ShapeLevel.SIZES
                    : ofTensor(node.getInput(1)).values() ? ShapeLevel.RANK : null;
        }
        if (node.getOp().startsWith("Resize") && hasConstantSizes) {
            return ShapeLevel.BATCH;
        }
        return inputs.shape() == ShapeLevel.RANK
                        && FIXED_RANK.matcher(node.getOp()).matches()
                ? ShapeLevel.SIZES
                : null;
    }

    private List<String> producers(String name) {
        return nodes.getOrDefault(name, NodeDef.getDefaultInstance()).getInputList().stream()
                .map(input -> Endpoint.parse(input).node())
                .toList();
    }
}
