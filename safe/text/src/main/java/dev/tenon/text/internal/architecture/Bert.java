package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import org.jetbrains.annotations.Nullable;

/** BERT, and the models with its layout, such as MiniLM, BGE and E5. */
final class Bert implements Architecture {
    private static final String BASE_NAME = "bert";

    private final PostNormEncoder encoder;
    private final Dimensions dimensions;

    Bert(Settings config) {
        encoder = PostNormEncoder.read(config);
        dimensions = new Dimensions(
                config.getSize("vocab_size", 30522),
                config.getSize("type_vocab_size", 2),
                encoder.width(),
                config.getSize("max_position_embeddings", 512));
    }

    @Override
    public Dimensions dimensions() {
        return dimensions;
    }

    @Override
    public HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds) {
        Layers base = PostNormEncoder.findBaseModel(root, BASE_NAME);
        Symbol embeddings = encoder.embed(base, batch, typeIds, dimensions, batch.positions(), dimensions.maxLength());
        return encoder.encode(base, batch, PostNormEncoder.BERT_NAMES, embeddings, Attention.FULL);
    }

    @Override
    public Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount) {
        Layers base = PostNormEncoder.findBaseModel(root, BASE_NAME);
        Symbol pooled = poolFirstTokens(base, "pooler.dense", Activation.TANH, batch, hidden);
        return root.applyLinear("classifier", pooled, encoder.width(), labelCount, true);
    }

    @Override
    public @Nullable Layers findPoolerParent(Layers root) {
        return PostNormEncoder.findPoolerParent(root, BASE_NAME);
    }
}
