package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.torch.graph.Symbol;
import org.jetbrains.annotations.Nullable;

/** A family of models with the settings of one {@code config.json}. Creating one loads nothing native. */
public interface Architecture {
    /**
     * The sizes that a caller depends on.
     *
     * @param typeCount the number of token types; 0 if the model takes no type ids
     * @param maxLength the most tokens in one text
     */
    record Dimensions(int vocabularySize, int typeCount, int width, int maxLength) {}

    Dimensions dimensions();

    /** Whether every token attends to its whole text, with no window and no causal mask. */
    default boolean hasFullAttention() {
        return true;
    }

    /**
     * Adds the embeddings and the layers.
     *
     * @param root here and below, all the weights of the checkpoint
     * @param typeIds int64[batch, length]; null if the model has no token types
     */
    HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds);

    /** Adds the head of {@code ForSequenceClassification}, and returns a row of logits for each text. */
    Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount);

    /** Adds the head of {@code ForTokenClassification}, and returns a row of logits for each token. */
    default Symbol classifyTokens(Layers root, Symbol hidden, int labelCount) {
        return root.applyLinear("classifier", hidden, dimensions().width(), labelCount, true);
    }

    /** The module that has the layer {@code pooler.dense}, or null if the checkpoint has no pooler. */
    default @Nullable Layers findPoolerParent(Layers root) {
        return null;
    }

    /** The dense layer on each text's first token that BERT calls the pooler, and others use in their heads. */
    default Symbol poolFirstTokens(
            Layers parent, String name, Activation activation, TokenBatch batch, HiddenStates hidden) {
        int width = dimensions().width();
        return activation.apply(
                parent.graph(),
                parent.applyLinear(name, batch.selectRows(hidden, batch.findFirstTokens()), width, width, true));
    }
}
