package dev.tenon.text.internal.graph;

import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The layout for libtorch: rows are [tokens, width], with the real tokens of one text after those of another. */
public final class PackedBatch extends TokenBatch {
    /** A sliding window is computed for this many queries at a time, so that its cost is linear in a text's length. */
    private static final int WINDOW_BLOCK_SIZE = 128;
    /** The modes of {@code embedding_bag}. */
    private static final int SUM = 0;

    private static final int MAXIMUM = 2;

    /** For each token, its index in the flattened grid. */
    private final Symbol flatIndices;

    private final Symbol positions;
    /** For each text, its number of tokens. */
    private final Symbol lengths;
    /** For each text, the index of its first token. */
    private final Symbol starts;

    /** The tokens from {@code start} up to {@code end}, which are integers. */
    private record Range(Symbol start, Symbol end) {}

    /** Takes an int64 grid of ids and a bool grid of the real tokens. */
    public PackedBatch(GraphBuilder graph, Symbol ids, Symbol givenMask) {
        super(graph, ids, fillEmptyRows(graph, givenMask));
        flatIndices = findIndices(graph.call("aten::flatten.using_ints", mask));
        positions = graph.call("aten::take", graph.call("aten::expand_as", listColumns(graph, ids), ids), flatIndices);
        lengths = graph.call("aten::sum.dim_IntList", mask, List.of(1));
        starts = graph.call("aten::sub.Tensor", graph.call("aten::cumsum", lengths, 0), lengths);
    }

    /** A row without tokens has no defined result in Python. It keeps its first column, so that no text is empty. */
    private static Symbol fillEmptyRows(GraphBuilder graph, Symbol mask) {
        Symbol isRowEmpty = graph.call("aten::logical_not", graph.call("aten::any.dim", mask, 1, true));
        Symbol isFirstColumn = graph.call("aten::eq.Scalar", listColumns(graph, mask), 0);
        return graph.call("aten::logical_or", mask, graph.call("aten::logical_and", isRowEmpty, isFirstColumn));
    }

    private Symbol findIndices(Symbol booleans) {
        return graph.call("aten::flatten.using_ints", graph.call("aten::nonzero", booleans));
    }

    @Override
    public Symbol arrange(Symbol grid) {
        return graph.call("aten::take", grid, flatIndices);
    }

    @Override
    public Symbol positions() {
        return positions;
    }

    @Override
    public Symbol sumRows(Symbol rows, Symbol weights) {
        return reduce(rows, SUM, arrange(weights));
    }

    @Override
    public Symbol findMaximum(Symbol rows, Symbol isIncluded) {
        Symbol column = graph.call("aten::unsqueeze", arrange(isIncluded), 1);
        return reduce(graph.call("aten::where.ScalarOther", column, rows, -1e9), MAXIMUM, null);
    }

    private Symbol reduce(Symbol rows, int mode, @Nullable Symbol weights) {
        Symbol indices = graph.call("aten::arange", graph.call("aten::size.int", rows, 0));
        return graph.call("aten::embedding_bag", rows, indices, starts, false, mode, false, weights);
    }

    @Override
    public Symbol selectRows(HiddenStates hidden, Symbol isSelected) {
        Symbol indices = findIndices(arrange(isSelected));
        return hidden.computeRows(rows -> graph.call("aten::index_select", rows, 0, indices));
    }

    @Override
    public Symbol toGrid(Symbol rows, int width) {
        Symbol zeros = graph.call("aten::new_zeros", rows, List.of(graph.call("aten::numel", ids), width));
        Symbol flat = graph.call("aten::index_copy", zeros, 0, flatIndices, rows);
        return graph.call("aten::unflatten.int", flat, 0, graph.call("aten::size", ids));
    }

    /** A loop over the texts. */
    @Override
    public Symbol attend(Attention attention, Attention.Heads heads) {
        Attention.Heads transposed =
                heads.map(tensor -> graph.call("aten::unsqueeze", graph.call("aten::transpose.int", tensor, 0, 1), 0));
        Symbol result = graph.concatenate(graph.call("aten::size.int", starts, 0), 1, textIndex -> {
            Symbol start = readElement(starts, textIndex);
            Range text = new Range(start, graph.call("aten::add.int", start, readElement(lengths, textIndex)));
            return attention.hasWindow()
                    ? attendInBlocks(attention, transposed, text)
                    : attendRange(attention, transposed, text, text);
        });
        return graph.call("aten::flatten.using_ints", graph.call("aten::squeeze.dim", result, 0), 1);
    }

    private Symbol attendInBlocks(Attention attention, Attention.Heads heads, Range text) {
        Symbol blockCount = graph.call("aten::__range_length", text.start(), text.end(), WINDOW_BLOCK_SIZE);
        return graph.concatenate(blockCount, 1, blockIndex -> {
            Symbol start = graph.call("aten::__derive_index", blockIndex, text.start(), WINDOW_BLOCK_SIZE);
            Symbol end = graph.call("prim::min.int", graph.call("aten::add.int", start, WINDOW_BLOCK_SIZE), text.end());
            Range keys = new Range(
                    graph.call(
                            "prim::max.int", graph.call("aten::sub.int", start, attention.maxDistance()), text.start()),
                    graph.call(
                            "prim::min.int",
                            graph.call("aten::add.int", end, attention.getMaxDistanceAhead()),
                            text.end()));
            return attendRange(attention, heads, new Range(start, end), keys);
        });
    }

    /** Takes [1, heads, tokens, headSize], and returns [1, queries, heads, headSize]. */
    private Symbol attendRange(Attention attention, Attention.Heads heads, Range queries, Range keys) {
        Symbol attentionMask = null;
        if (attention.biasByDistance() != null) {
            attentionMask = attention.createBias(graph, slice(positions, 0, queries), slice(positions, 0, keys));
        } else if (attention.hasWindow()) {
            attentionMask = attention.findVisibleKeys(graph, slice(positions, 0, queries), slice(positions, 0, keys));
        }
        Attention.Heads sliced = new Attention.Heads(
                slice(heads.queries(), 2, queries), slice(heads.keys(), 2, keys), slice(heads.values(), 2, keys));
        return graph.call(
                "aten::transpose.int",
                sliced.attend(graph, attentionMask, attention.isCausal() && attentionMask == null),
                1,
                2);
    }

    private Symbol slice(Symbol tensor, int axis, Range range) {
        return graph.call("aten::slice.Tensor", tensor, axis, range.start(), range.end());
    }

    private Symbol readElement(Symbol vector, Symbol index) {
        return graph.call("aten::Int.Tensor", graph.call("aten::select.int", vector, 0, index));
    }
}
