package dev.tenon.text.internal.graph;

import dev.tenon.DType;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The layout for prepared plans: rows are [batch, length, width], and every shape follows from the input's. A plan
 * skips the tokens that attention masks and that pooling weights with 0, so it computes no padding either.
 */
public final class PaddedBatch extends TokenBatch {
    private final Symbol positions;
    private final Map<Attention, Symbol> attentionMasks = new HashMap<>();

    /** Takes an int64 grid of ids and a bool grid of the real tokens. */
    public PaddedBatch(GraphBuilder graph, Symbol ids, Symbol mask) {
        super(graph, ids, mask);
        positions = listColumns(graph, ids);
    }

    @Override
    public Symbol arrange(Symbol grid) {
        return grid;
    }

    @Override
    public Symbol positions() {
        return positions;
    }

    @Override
    public Symbol attend(Attention attention, Attention.Heads heads) {
        Symbol result = heads.map(this::swapAxes)
                .attend(graph, attentionMasks.computeIfAbsent(attention, this::createMask), false);
        return graph.call("aten::flatten.using_ints", swapAxes(result), 2);
    }

    private Symbol swapAxes(Symbol heads) {
        return graph.call("aten::transpose.int", heads, 1, 2);
    }

    private Symbol createMask(Attention attention) {
        Symbol isKeyReal = graph.call("aten::unsqueeze", graph.call("aten::unsqueeze", mask, 1), 1);
        if (attention.biasByDistance() != null) {
            Symbol bias = attention.createBias(graph, positions, positions);
            return graph.call("aten::where.ScalarOther", isKeyReal, bias, Double.NEGATIVE_INFINITY);
        }
        return attention.equals(Attention.FULL)
                ? isKeyReal
                : graph.call("aten::logical_and", isKeyReal, attention.findVisibleKeys(graph, positions, positions));
    }

    @Override
    public Symbol sumRows(Symbol rows, Symbol weights) {
        return graph.call(
                "aten::sum.dim_IntList", graph.call("aten::mul.Tensor", rows, addWidthAxis(weights)), List.of(1));
    }

    @Override
    public Symbol findMaximum(Symbol rows, Symbol isIncluded) {
        return graph.call(
                "aten::amax", graph.call("aten::where.ScalarOther", addWidthAxis(isIncluded), rows, -1e9), List.of(1));
    }

    @Override
    public Symbol selectRows(HiddenStates hidden, Symbol isSelected) {
        return sumRows(hidden.getAllRows(), graph.call("aten::to.dtype", isSelected, DType.FLOAT32));
    }

    @Override
    public Symbol toGrid(Symbol rows, int width) {
        return graph.call("aten::where.ScalarOther", addWidthAxis(mask), rows, 0.0);
    }

    private Symbol addWidthAxis(Symbol grid) {
        return graph.call("aten::unsqueeze", grid, 2);
    }
}
