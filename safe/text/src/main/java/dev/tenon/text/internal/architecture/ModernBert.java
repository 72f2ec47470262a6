package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.RotaryEmbedding;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import org.jetbrains.annotations.Nullable;

/** ModernBERT: pre-norm layers with rotary positions and gated feed-forward layers, most with a sliding window. */
final class ModernBert implements Architecture {
    private static final String EMBEDDINGS = "embeddings.tok_embeddings";

    private final Settings config;
    private final Dimensions dimensions;
    private final int width;
    private final int headCount;

    ModernBert(Settings config) {
        this.config = config;
        width = config.getSize("hidden_size", 768);
        headCount = ModelConfig.readHeadCount(config, "num_attention_heads", 12, width);
        dimensions = new Dimensions(
                config.getSize("vocab_size", 50368), 0, width, config.getSize("max_position_embeddings", 8192));
    }

    @Override
    public Dimensions dimensions() {
        return dimensions;
    }

    @Override
    public boolean hasFullAttention() {
        return false;
    }

    @Override
    public HiddenStates encode(Layers root, TokenBatch batch, @Nullable Symbol typeIds) {
        Layers base = root.findBaseModel("model", EMBEDDINGS);
        Symbol tokenVectors = base.applyEmbedding(EMBEDDINGS, batch.arrangeIds(), dimensions.vocabularySize(), width);
        Symbol embeddings = applyNorm(base, "embeddings.norm", tokenVectors);
        double globalTheta = config.getDouble("global_rope_theta", 160_000);
        // In transformers 4, an explicit null means the global value.
        double localTheta =
                config.getDouble("local_rope_theta", config.keys().contains("local_rope_theta") ? globalTheta : 10_000);
        RotaryEmbedding globalRotary = createRotary(batch, "full_attention", globalTheta);
        RotaryEmbedding localRotary = createRotary(batch, "sliding_attention", localTheta);
        Attention localAttention = new Attention(false, config.getSize("local_attention", 128) / 2, null);
        int layerCount = config.getSize("num_hidden_layers", 22);
        int globalInterval = config.getSize("global_attn_every_n_layers", 3);
        HiddenStates hidden = HiddenStates.applyLayers(embeddings, layerCount, (index, input) -> {
            Layers layer = base.getChild("layers." + index);
            Symbol normalized = index == 0 ? input : applyNorm(layer, "attn_norm", input);
            Symbol context = ModelConfig.isSlidingLayer(config, index, index % globalInterval != 0)
                    ? attend(layer, batch, normalized, localRotary, localAttention)
                    : attend(layer, batch, normalized, globalRotary, Attention.FULL);
            return new HiddenStates(input, context, (residual, attended) -> finishLayer(layer, residual, attended));
        });
        return hidden.mapRows(rows -> applyNorm(base, "final_norm", rows));
    }

    private RotaryEmbedding createRotary(TokenBatch batch, String layerType, double defaultTheta) {
        Settings parameters = config.getSection("rope_parameters").getSection(layerType);
        return new RotaryEmbedding(
                batch, width / headCount, RotaryEmbedding.readTheta(config, parameters, defaultTheta));
    }

    private Symbol attend(Layers layer, TokenBatch batch, Symbol input, RotaryEmbedding rotary, Attention attention) {
        Symbol joined =
                layer.applyLinear("attn.Wqkv", input, width, 3L * width, config.getBoolean("attention_bias", false));
        Attention.Heads heads = Attention.Heads.split(layer.graph(), joined, headCount, headCount);
        return batch.attend(
                attention,
                new Attention.Heads(rotary.apply(heads.queries()), rotary.apply(heads.keys()), heads.values()));
    }

    private Symbol finishLayer(Layers layer, Symbol residual, Symbol context) {
        int innerWidth = config.getSize("intermediate_size", 1152);
        boolean hasBias = config.getBoolean("mlp_bias", false);
        Symbol middle = layer.add(
                layer.applyLinear("attn.Wo", context, width, width, config.getBoolean("attention_bias", false)),
                residual);
        Symbol inner =
                layer.applyLinear("mlp.Wi", applyNorm(layer, "mlp_norm", middle), width, 2L * innerWidth, hasBias);
        Symbol gated =
                layer.applyGate(inner, innerWidth, Activation.read(config, "hidden_activation", Activation.GELU));
        return layer.add(layer.applyLinear("mlp.Wo", gated, innerWidth, width, hasBias), middle);
    }

    private Symbol applyNorm(Layers parent, String name, Symbol input) {
        return parent.applyLayerNorm(
                name, input, width, config.getDouble("norm_eps", 1e-5), config.getBoolean("norm_bias", false));
    }

    @Override
    public Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount) {
        Symbol pooled = switch (config.getString("classifier_pooling", "cls")) {
            case "cls" -> batch.selectRows(hidden, batch.findFirstTokens());
            case "mean" -> batch.averageRows(hidden.getAllRows(), batch.mask(), false);
            default -> throw config.createInvalidError("classifier_pooling", "must be cls or mean");
        };
        return classifyTokens(root, pooled, labelCount);
    }

    @Override
    public Symbol classifyTokens(Layers root, Symbol hidden, int labelCount) {
        Symbol dense =
                root.applyLinear("head.dense", hidden, width, width, config.getBoolean("classifier_bias", false));
        Symbol activated = Activation.read(config, "classifier_activation", Activation.GELU)
                .apply(root.graph(), dense);
        return root.applyLinear("classifier", applyNorm(root, "head.norm", activated), width, labelCount, true);
    }
}
