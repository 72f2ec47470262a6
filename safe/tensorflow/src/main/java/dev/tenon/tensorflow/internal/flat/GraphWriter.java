package dev.tenon.tensorflow.internal.flat;

import dev.tenon.raw.tensorflow.TF_Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Writes a flat graph as a GraphDef, and says what a session must feed, fetch and run first. */
public final class GraphWriter {
    private final Map<Node, String> names = new HashMap<>();
    private final Set<String> taken = new HashSet<>();
    private final List<NodeDef> defs = new ArrayList<>();
    private final Map<String, Leaf.Input> inputs = new LinkedHashMap<>();
    private final Map<String, TF_Tensor> weights = new LinkedHashMap<>();
    private final Map<String, TF_Tensor> setUpWeights = new LinkedHashMap<>();
    private final List<String> setUp = new ArrayList<>();
    private final List<String> fetches = new ArrayList<>();
    private final NodeFactory factory;

    public GraphWriter(FlatGraph graph, NodeFactory factory) {
        this.factory = factory;
        List<Node> nodes = graph.nodes();
        nodes.forEach(node -> write(node, weights));
        for (Value output : graph.outputs()) {
            // A session refuses to fetch what it is fed.
            Value fetched =
                    output.node().leaf() == null ? output : new Editor(factory, "output").op("Identity", output);
            write(fetched.node(), weights);
            fetches.add(reference(fetched));
        }
        for (Node node : nodes) {
            if (node.leaf() instanceof Leaf.Resource resource) {
                writeSetUp(node, resource);
            }
        }
    }

    public GraphDef graphDef() {
        return factory.library().graphOf(defs);
    }

    /** The placeholders for the caller's inputs. */
    public Map<String, Leaf.Input> inputs() {
        return inputs;
    }

    /** The placeholders for large constants. */
    public Map<String, TF_Tensor> weights() {
        return weights;
    }

    public List<String> fetches() {
        return fetches;
    }

    /** The nodes that fill variables and tables, to be run once with {@link #setUpWeights} fed. */
    public List<String> setUp() {
        return setUp;
    }

    public Map<String, TF_Tensor> setUpWeights() {
        return setUpWeights;
    }

    public String reference(Value value) {
        return names.get(value.node()) + ":" + value.index();
    }

    private void writeSetUp(Node handle, Leaf.Resource resource) {
        List<Value> inputs = new ArrayList<>(List.of(handle.output(0)));
        for (Value content : resource.contents()) {
            write(content.node(), setUpWeights);
            inputs.add(content);
        }
        String op = handle.op().equals("VarHandleOp") ? "AssignVariableOp" : "LookupTableImportV2";
        setUp.add(write(new Editor(factory, handle.name()).node(op, Map.of(), inputs, List.of()), setUpWeights));
    }

    private String write(Node node, Map<String, TF_Tensor> fed) {
        String name = names.get(node);
        if (name == null) {
            // A session joins the names of all feeds into a key on every call.
            name = uniqueName(
                    node.leaf() instanceof Leaf.Weight || node.leaf() instanceof Leaf.Input ? "in" : node.name());
            names.put(node, name);
            defs.add(define(node, name));
        }
        if (node.leaf() instanceof Leaf.Weight weight) {
            fed.put(name, weight.tensor());
        } else if (node.leaf() instanceof Leaf.Input input) {
            inputs.put(name, input);
        }
        return name;
    }

    private NodeDef define(Node node, String name) {
        NodeDef.Builder def =
                NodeDef.newBuilder().setName(name).setOp(node.op()).putAllAttr(node.attrs());
        node.inputs().forEach(input -> def.addInput(reference(input)));
        node.controls().forEach(control -> def.addInput("^" + names.get(control)));
        if (node.leaf() instanceof Leaf.Small small) {
            def.putAttr("value", Attrs.of(small.tensor()));
        } else if (node.leaf() instanceof Leaf.Resource) {
            def.putAttr("shared_name", Attrs.of(name));
        }
        return def.build();
    }

    /** A function's nodes may start with an underscore, but a graph's may not. */
    private String uniqueName(String wanted) {
        String name = wanted.isEmpty() || !Character.isLetterOrDigit(wanted.charAt(0)) ? "node" + wanted : wanted;
        while (!taken.add(name)) {
            name += "." + defs.size();
        }
        return name;
    }
}
