package dev.tenon.text.internal.graph;

import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/**
 * Which tokens of its text a token attends to.
 *
 * @param isCausal whether a token attends only to itself and to earlier ones
 * @param maxDistance the greatest distance between positions that attend to each other
 * @param biasByDistance float32[heads, 2 * n + 1]: the bias for a key from n before the query to n after it, whose
 *     first and last columns hold for greater distances too; it excludes the other two settings
 */
public record Attention(
        boolean isCausal, int maxDistance, @Nullable Symbol biasByDistance) {
    public static final int UNLIMITED = Integer.MAX_VALUE;
    public static final Attention FULL = new Attention(false, UNLIMITED, null);

    /** Rows of [heads, headSize]. Keys and values may have fewer heads, each shared by a group of queries. */
    public record Heads(Symbol queries, Symbol keys, Symbol values) {
        /** Views of the columns of a joined projection. */
        public static Heads split(GraphBuilder graph, Symbol joined, int queryHeadCount, int keyHeadCount) {
            Symbol heads =
                    graph.call("aten::unflatten.int", joined, -1, List.of(queryHeadCount + 2 * keyHeadCount, -1));
            return new Heads(
                    graph.call("aten::narrow", heads, -2, 0, queryHeadCount),
                    graph.call("aten::narrow", heads, -2, queryHeadCount, keyHeadCount),
                    graph.call("aten::narrow", heads, -2, queryHeadCount + keyHeadCount, keyHeadCount));
        }

        Heads map(UnaryOperator<Symbol> function) {
            return new Heads(function.apply(queries), function.apply(keys), function.apply(values));
        }

        /** On [batch, heads, tokens, headSize]. */
        Symbol attend(GraphBuilder graph, @Nullable Symbol mask, boolean isCausal) {
            return graph.call(
                    "aten::scaled_dot_product_attention", queries, keys, values, mask, 0.0, isCausal, null, true);
        }
    }

    boolean hasWindow() {
        return maxDistance != UNLIMITED;
    }

    int getMaxDistanceAhead() {
        return isCausal ? 0 : maxDistance;
    }

    /** bool[queries, keys], from two vectors of positions. */
    Symbol findVisibleKeys(GraphBuilder graph, Symbol queryPositions, Symbol keyPositions) {
        Symbol column = graph.call("aten::unsqueeze", queryPositions, 1);
        return graph.call(
                "aten::logical_and",
                graph.call("aten::ge.Tensor", keyPositions, graph.call("aten::sub.Scalar", column, maxDistance)),
                graph.call(
                        "aten::le.Tensor",
                        keyPositions,
                        graph.call("aten::add.Scalar", column, getMaxDistanceAhead())));
    }

    /** float32[1, heads, queries, keys], from two vectors of positions. */
    Symbol createBias(GraphBuilder graph, Symbol queryPositions, Symbol keyPositions) {
        Symbol distances =
                graph.call("aten::sub.Tensor", keyPositions, graph.call("aten::unsqueeze", queryPositions, 1));
        Symbol limit = graph.call("aten::floordiv.int", graph.call("aten::size.int", biasByDistance, 1), 2);
        Symbol clamped = graph.call("aten::clamp", distances, graph.call("aten::neg.int", limit), limit);
        Symbol columns = graph.call("aten::flatten.using_ints", graph.call("aten::add.Scalar", clamped, limit));
        Symbol bias = graph.call("aten::index_select", biasByDistance, 1, columns);
        return graph.call(
                "aten::unsqueeze", graph.call("aten::unflatten.int", bias, 1, graph.call("aten::size", distances)), 0);
    }
}
