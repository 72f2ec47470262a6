package dev.tenon.tensorflow.internal.model;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Order;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** A GraphDef's nodes by name, and what depends on what. */
final class GraphIndex {
    /** Up to this version, an empty placeholder shape meant any shape. */
    private static final int LAST_WITHOUT_SCALAR_PLACEHOLDERS = 21;

    private final GraphDef graph;
    private final Library library;
    private final Map<String, NodeDef> nodes = new LinkedHashMap<>();

    GraphIndex(GraphDef graph) {
        this.graph = graph;
        this.library = new Library(graph);
        for (NodeDef node : graph.getNodeList()) {
            if (nodes.put(node.getName(), node) != null) {
                throw corrupt("has two nodes named " + Names.quote(node.getName()));
            }
        }
    }

    GraphDef definition() {
        return graph;
    }

    Library library() {
        return library;
    }

    Set<String> names() {
        return nodes.keySet();
    }

    /** The node behind a reference such as {@code top:1}. */
    NodeDef node(String reference) {
        NodeDef node = nodes.get(Endpoint.parse(reference).node());
        if (node == null) {
            throw corrupt("refers to a missing node, " + Names.quote(reference));
        }
        return node;
    }

    /** The nodes that must run to compute {@code roots} when {@code feeds} are given. */
    List<NodeDef> needed(Collection<String> roots, Collection<String> feeds) {
        Set<Endpoint> fed = feeds.stream().map(Endpoint::parse).collect(Collectors.toSet());
        return Order.of(producers(roots, fed), name -> producers(node(name).getInputList(), fed)).stream()
                .map(this::node)
                .toList();
    }

    private static List<String> producers(Collection<String> references, Set<Endpoint> fed) {
        List<String> names = new ArrayList<>(references.size());
        for (String reference : references) {
            Endpoint end = Endpoint.parse(reference);
            if (!fed.contains(end)) {
                names.add(end.node());
            }
        }
        return names;
    }

    /** The types of a node's outputs; none if its op is unknown. */
    List<DataType> outputTypes(NodeDef node) {
        OpDef op = library.find(node.getOp());
        try {
            return op == null
                    ? List.of()
                    : Library.types(op.getOutputArgList(), Library.withDefaults(op, node.getAttrMap()));
        } catch (IllegalArgumentException e) {
            throw corrupt("has a node " + Names.quote(node.getName()) + " whose " + e.getMessage());
        }
    }

    /** The shape that the graph itself records for a tensor. */
    Shape declaredShape(String tensor) {
        NodeDef node = node(tensor);
        int index = Endpoint.parse(tensor).index();
        var recorded = node.getAttrOrDefault("_output_shapes", AttrValue.getDefaultInstance())
                .getList();
        Shape shape =
                index >= 0 && index < recorded.getShapeCount() ? Shape.of(recorded.getShape(index)) : Shape.UNKNOWN;
        if (node.getOp().startsWith("Placeholder") && node.containsAttr("shape")) {
            Shape attribute = Shape.of(node.getAttrOrThrow("shape").getShape());
            boolean vague =
                    attribute.rank() == 0 && graph.getVersions().getProducer() <= LAST_WITHOUT_SCALAR_PLACEHOLDERS;
            return vague ? shape : shape.merge(attribute);
        }
        return shape;
    }

    private static TenonException corrupt(String detail) {
        return new TenonException(ErrorCode.CORRUPT_FILE, "the graph is corrupt: it " + detail);
    }
}
