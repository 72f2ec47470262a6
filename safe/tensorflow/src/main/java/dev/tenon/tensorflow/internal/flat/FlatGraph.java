package dev.tenon.tensorflow.internal.flat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** All that some outputs depend on. Graphs that compute the same from the same inputs are equal. */
public record FlatGraph(List<Value> outputs) {
    /** Each node after its inputs. */
    public List<Node> nodes() {
        return Order.of(outputs.stream().map(Value::node).toList(), Node::dependencies);
    }

    /** Offers {@code rewrite} every node that isn't constant. */
    public FlatGraph rewrite(NodeFactory factory, Rewrite rewrite) {
        return rebuild(factory, Map.of(), rewrite);
    }

    public FlatGraph replace(NodeFactory factory, Map<Value, Value> replacements) {
        return rebuild(factory, replacements, (value, editor) -> null);
    }

    private FlatGraph rebuild(NodeFactory factory, Map<Value, Value> replacements, Rewrite rewrite) {
        List<Node> order = nodes();
        Map<Value, Integer> oldUses = HashMap.newHashMap(order.size());
        outputs.forEach(value -> oldUses.merge(value, 1, Integer::sum));
        order.forEach(node -> node.inputs().forEach(value -> oldUses.merge(value, 1, Integer::sum)));

        Map<Value, Integer> uses = HashMap.newHashMap(order.size());
        Map<Value, Value> values = HashMap.newHashMap(order.size());
        Map<Node, Node> nodes = HashMap.newHashMap(order.size());
        for (Node old : order) {
            List<Value> inputs = lookUpAll(old.inputs(), values);
            List<Node> controls = lookUpAll(old.controls(), nodes);
            Node node = inputs.equals(old.inputs()) && controls.equals(old.controls())
                    ? old
                    : factory.node(old.name(), old.op(), inputs, controls, old.attrs());
            nodes.put(old, node);
            for (int i = 0; i < old.types().size(); i++) {
                Value before = old.output(i);
                Value kept = node.output(i).shaped(before.shape());
                Value changed = i == 0 && !node.isConstant()
                        ? rewrite.apply(kept, new Editor(factory, old.name(), uses))
                        : null;
                Value after = replacements.getOrDefault(before, changed == null ? kept : changed);
                values.put(before, after.shaped(before.shape()));
                uses.merge(after, oldUses.getOrDefault(before, 0), Integer::sum);
            }
        }
        return new FlatGraph(lookUpAll(outputs, values));
    }

    private static <T> List<T> lookUpAll(List<T> keys, Map<T, T> replacements) {
        if (keys.isEmpty()) {
            return keys;
        }
        List<T> found = new ArrayList<>(keys.size());
        for (T key : keys) {
            found.add(Objects.requireNonNull(replacements.get(key)));
        }
        return found;
    }
}
