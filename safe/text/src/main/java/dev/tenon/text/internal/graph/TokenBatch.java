package dev.tenon.text.internal.graph;

import dev.tenon.DType;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * A padded batch, and the layout in which its tokens pass through the layers. A "grid" is a tensor of [batch, length].
 * "Rows" have the width as their last axis, and the layout's axes before it.
 */
public abstract sealed class TokenBatch permits PackedBatch, PaddedBatch {
    final GraphBuilder graph;
    final Symbol ids;
    /** A bool grid of the real tokens. */
    final Symbol mask;

    private @Nullable Symbol ordinals;

    TokenBatch(GraphBuilder graph, Symbol ids, Symbol mask) {
        this.graph = graph;
        this.ids = ids;
        this.mask = mask;
    }

    /** The elements of a grid, with the layout's axes. */
    public abstract Symbol arrange(Symbol grid);

    /** Each token's column in the grid, with axes that broadcast to the layout's. */
    public abstract Symbol positions();

    /** Returns rows of [heads * headSize]. */
    public abstract Symbol attend(Attention attention, Attention.Heads heads);

    /** For each text, the sum of its rows times a float32 grid that is 0 for padding. */
    public abstract Symbol sumRows(Symbol rows, Symbol weights);

    /** For each text, the maximum of the rows that a bool grid includes; -1e9 if there are none. */
    public abstract Symbol findMaximum(Symbol rows, Symbol isIncluded);

    /** For each text, the hidden state of the one token that a bool grid selects. */
    public abstract Symbol selectRows(HiddenStates hidden, Symbol isSelected);

    /** The rows as [batch, length, width], with zeros for padding. */
    public abstract Symbol toGrid(Symbol rows, int width);

    public final GraphBuilder graph() {
        return graph;
    }

    public final Symbol mask() {
        return mask;
    }

    /** Each token's id, with the layout's axes. */
    public final Symbol arrangeIds() {
        return arrange(ids);
    }

    /** RoBERTa's positions, with the layout's axes: counted from {@code padId + 1}, and {@code padId} for that token. */
    public final Symbol computePositionsAfterPad(int padId) {
        Symbol isCounted = graph.call("aten::ne.Scalar", ids, padId);
        Symbol counts = graph.call("aten::mul.Tensor", graph.call("aten::cumsum", isCounted, 1), isCounted);
        return arrange(graph.call("aten::add.Scalar", counts, padId));
    }

    /** A grid of each token's index in its text, counted from 1; 0 for padding. */
    public final Symbol getOrdinals() {
        if (ordinals == null) {
            ordinals = graph.call("aten::mul.Tensor", graph.call("aten::cumsum", mask, 1), mask);
        }
        return ordinals;
    }

    /** A bool grid of each text's first token. */
    public final Symbol findFirstTokens() {
        return graph.call("aten::eq.Scalar", getOrdinals(), 1);
    }

    /** A bool grid of each text's last token that a bool grid includes, or else of its first token. */
    public final Symbol findLastTokens(Symbol isIncluded) {
        Symbol last =
                graph.call("aten::amax", graph.call("aten::mul.Tensor", getOrdinals(), isIncluded), List.of(1), true);
        return graph.call("aten::eq.Tensor", getOrdinals(), graph.call("aten::clamp_min", last, 1));
    }

    /** A bool grid of the tokens whose id is not {@code id}. */
    public final Symbol findTokensExcept(int id) {
        return graph.call("aten::ne.Scalar", ids, id);
    }

    /**
     * For each text, its weighted sum of rows divided by the sum of the weights, or by the square root of that.
     *
     * @param weights a bool or integer grid that is 0 for padding
     */
    public final Symbol averageRows(Symbol rows, Symbol weights, boolean dividesByRoot) {
        Symbol floatWeights = graph.call("aten::to.dtype", weights, DType.FLOAT32);
        Symbol totals = graph.call(
                "aten::clamp_min", graph.call("aten::sum.dim_IntList", floatWeights, List.of(1), true), 1e-9);
        return graph.call(
                "aten::div.Tensor",
                sumRows(rows, floatWeights),
                dividesByRoot ? graph.call("aten::sqrt", totals) : totals);
    }

    static Symbol listColumns(GraphBuilder graph, Symbol grid) {
        return graph.call("aten::arange", graph.call("aten::size.int", grid, 1));
    }
}
