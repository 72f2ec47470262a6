package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** DistilBERT: BERT without token types, under other names. */
final class DistilBert implements Architecture {
    private static final PostNormEncoder.LayerNames NAMES = new PostNormEncoder.LayerNames(
            "transformer.layer",
            List.of("attention.q_lin", "attention.k_lin", "attention.v_lin"),
            "attention.out_lin",
            "sa_layer_norm",
            "ffn.lin1",
            "ffn.lin2",
            "output_layer_norm");

    private final PostNormEncoder encoder;
    private final Dimensions dimensions;

    DistilBert(Settings config) {
        int width = config.getSize("dim", 768);
        encoder = new PostNormEncoder(
                width,
                config.getSize("n_layers", 6),
                ModelConfig.readHeadCount(config, "n_heads", 12, width),
                config.getSize("hidden_dim", 3072),
                Activation.read(config, "activation", Activation.GELU),
                1e-12);
        dimensions = new Dimensions(
                config.getSize("vocab_size", 30522), 0, width, config.getSize("max_position_embeddings", 512));
    }

    @Override
    public Dimensions dimensions() {
        return dimensions;
    }

    /** Sinusoidal position embeddings are saved like learned ones. */
    @Override
    public HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds) {
        Layers base = PostNormEncoder.findBaseModel(root, "distilbert");
        Symbol embeddings = encoder.embed(base, batch, typeIds, dimensions, batch.positions(), dimensions.maxLength());
        return encoder.encode(base, batch, NAMES, embeddings, Attention.FULL);
    }

    @Override
    public Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount) {
        Symbol pooled = poolFirstTokens(root, "pre_classifier", Activation.RELU, batch, hidden);
        return root.applyLinear("classifier", pooled, encoder.width(), labelCount, true);
    }
}
