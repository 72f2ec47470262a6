package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Offers a {@link Rewrite} every node of a graph.
 *
 * @param rewrites creates one for each graph, since a rewrite may cache what it has proved
 */
record RewritePass(String name, NodeFactory factory, Supplier<Rewrite> rewrites) implements Pass<FlatGraph> {
    @Override
    public PassResult<FlatGraph> apply(FlatGraph graph) {
        Rewrite rewrite = rewrites.get();
        Set<Value> replaced = new HashSet<>();
        FlatGraph rewritten = graph.rewrite(factory, (value, editor) -> {
            Value replacement = rewrite.apply(value, editor);
            if (replacement != null && !replacement.equals(value)) {
                replaced.add(value);
            }
            return replacement;
        });
        return new PassResult<>(rewritten, replaced.size());
    }
}
