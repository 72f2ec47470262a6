package dev.tenon.tensorflow.internal.flat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Walks graphs without recursion, since a chain of nodes can be longer than the stack is deep. */
public final class Order {
    private Order() {}

    /** All that the roots depend on, each after its dependencies unless it is on a cycle with them. */
    public static <T> List<T> of(Collection<T> roots, Function<T, Collection<T>> dependencies) {
        List<T> order = new ArrayList<>();
        Set<T> seen = new HashSet<>();
        Deque<Map.Entry<T, Iterator<T>>> path = new ArrayDeque<>();
        for (T root : roots) {
            if (seen.add(root)) {
                path.push(Map.entry(root, dependencies.apply(root).iterator()));
            }
            while (!path.isEmpty()) {
                Iterator<T> pending = path.element().getValue();
                if (!pending.hasNext()) {
                    order.add(path.pop().getKey());
                    continue;
                }
                T next = pending.next();
                if (seen.add(next)) {
                    path.push(Map.entry(next, dependencies.apply(next).iterator()));
                }
            }
        }
        return order;
    }
}
