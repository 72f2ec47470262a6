package dev.tenon.text.internal.graph;

import dev.tenon.torch.graph.Symbol;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/**
 * The result of an encoder. After its last attention a token no longer affects the others, so the rest of the last
 * layer need only be computed for the tokens that an output reads.
 */
public final class HiddenStates {
    private final Symbol residual;
    private final Symbol context;
    private final BinaryOperator<Symbol> finishLayer;
    private @Nullable Symbol allRows;

    /**
     * @param residual the last layer's input
     * @param context the result of its attention
     * @param finishLayer computes the hidden states from the same rows of both
     */
    public HiddenStates(Symbol residual, Symbol context, BinaryOperator<Symbol> finishLayer) {
        this.residual = residual;
        this.context = context;
        this.finishLayer = finishLayer;
    }

    /** Adds one layer of an encoder. */
    public interface LayerBuilder {
        HiddenStates apply(int index, Symbol input);
    }

    /** The result of the last of {@code layerCount} layers, each of which reads all rows of the one before. */
    public static HiddenStates applyLayers(Symbol embeddings, int layerCount, LayerBuilder layerBuilder) {
        HiddenStates hidden = layerBuilder.apply(0, embeddings);
        for (int index = 1; index < layerCount; index++) {
            hidden = layerBuilder.apply(index, hidden.getAllRows());
        }
        return hidden;
    }

    /** A row for each token. */
    public Symbol getAllRows() {
        if (allRows == null) {
            allRows = finishLayer.apply(residual, context);
        }
        return allRows;
    }

    /** These states with a function of each row applied. */
    public HiddenStates mapRows(UnaryOperator<Symbol> function) {
        return new HiddenStates(
                residual, context, (input, attended) -> function.apply(finishLayer.apply(input, attended)));
    }

    /** The rows that {@code select} takes from a matrix. */
    Symbol computeRows(UnaryOperator<Symbol> select) {
        return allRows != null
                ? select.apply(allRows)
                : finishLayer.apply(select.apply(residual), select.apply(context));
    }
}
