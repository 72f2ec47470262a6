package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.Layers.Projection;
import dev.tenon.text.internal.graph.RotaryEmbedding;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Qwen3: a causal decoder with RMS norms, rotary positions, grouped keys and gated feed-forward layers. */
final class Qwen3 implements Architecture {
    private static final String EMBEDDINGS = "embed_tokens";

    private final Settings config;
    private final Dimensions dimensions;
    private final int width;
    private final int headCount;
    private final int keyHeadCount;
    private final int headSize;

    Qwen3(Settings config) {
        this.config = config;
        width = config.getSize("hidden_size", 4096);
        headCount = config.getSize("num_attention_heads", 32);
        keyHeadCount = ModelConfig.readHeadCount(config, "num_key_value_heads", headCount, headCount);
        headSize = config.getSize("head_dim", 128);
        dimensions = new Dimensions(
                config.getSize("vocab_size", 151936), 0, width, config.getSize("max_position_embeddings", 32768));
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
        Symbol embeddings = base.applyEmbedding(EMBEDDINGS, batch.arrangeIds(), dimensions.vocabularySize(), width);
        double theta = RotaryEmbedding.readTheta(
                config, config.getSection("rope_parameters"), config.getDouble("rope_theta", 10_000));
        RotaryEmbedding rotary = new RotaryEmbedding(batch, headSize, theta);
        int layerCount = config.getSize("num_hidden_layers", 32);
        HiddenStates hidden = HiddenStates.applyLayers(embeddings, layerCount, (index, input) -> {
            Layers layer = base.getChild("layers." + index);
            Symbol context = attend(
                    layer, batch, applyNorm(layer, "input_layernorm", input, width), rotary, createAttention(index));
            return new HiddenStates(input, context, (residual, attended) -> finishLayer(layer, residual, attended));
        });
        return hidden.mapRows(rows -> applyNorm(base, "norm", rows, width));
    }

    private Attention createAttention(int layerIndex) {
        boolean isCausal = config.getBoolean("is_causal", true);
        boolean hasWindow = config.getBoolean("use_sliding_window", false) && config.has("sliding_window");
        if (!ModelConfig.isSlidingLayer(
                config, layerIndex, hasWindow && layerIndex >= config.getInt("max_window_layers", 28))) {
            return new Attention(isCausal, Attention.UNLIMITED, null);
        }
        if (!hasWindow || !isCausal) {
            throw config.createUnsupportedError(hasWindow ? "is_causal" : "layer_types", ModelFiles.EXPORT_ADVICE);
        }
        return new Attention(true, config.getSize("sliding_window", 4096) - 1, null);
    }

    private Symbol attend(Layers layer, TokenBatch batch, Symbol input, RotaryEmbedding rotary, Attention attention) {
        List<Projection> projections = List.of(
                new Projection("self_attn.q_proj", (long) headCount * headSize),
                new Projection("self_attn.k_proj", (long) keyHeadCount * headSize),
                new Projection("self_attn.v_proj", (long) keyHeadCount * headSize));
        Symbol joined = layer.applyJoinedLinear(projections, input, width, config.getBoolean("attention_bias", false));
        Attention.Heads heads = Attention.Heads.split(layer.graph(), joined, headCount, keyHeadCount);
        return batch.attend(
                attention,
                new Attention.Heads(
                        rotary.apply(applyNorm(layer, "self_attn.q_norm", heads.queries(), headSize)),
                        rotary.apply(applyNorm(layer, "self_attn.k_norm", heads.keys(), headSize)),
                        heads.values()));
    }

    private Symbol finishLayer(Layers layer, Symbol residual, Symbol context) {
        int innerWidth = config.getSize("intermediate_size", 22016);
        boolean hasBias = config.getBoolean("attention_bias", false);
        Symbol middle = layer.add(
                layer.applyLinear("self_attn.o_proj", context, (long) headCount * headSize, width, hasBias), residual);
        List<Projection> projections =
                List.of(new Projection("mlp.gate_proj", innerWidth), new Projection("mlp.up_proj", innerWidth));
        Symbol inner = layer.applyJoinedLinear(
                projections, applyNorm(layer, "post_attention_layernorm", middle, width), width, false);
        Symbol gated = layer.applyGate(inner, innerWidth, Activation.read(config, "hidden_act", Activation.SILU));
        return layer.add(layer.applyLinear("mlp.down_proj", gated, innerWidth, width, false), middle);
    }

    private Symbol applyNorm(Layers parent, String name, Symbol input, int size) {
        return parent.applyRmsNorm(name, input, size, config.getDouble("rms_norm_eps", 1e-6));
    }

    @Override
    public Symbol classifyTexts(Layers root, TokenBatch batch, HiddenStates hidden, int labelCount) {
        Symbol lastTokens = batch.findLastTokens(batch.findTokensExcept(config.getInt("pad_token_id", -1)));
        return root.applyLinear("score", batch.selectRows(hidden, lastTokens), width, labelCount, false);
    }

    @Override
    public Symbol classifyTokens(Layers root, Symbol hidden, int labelCount) {
        return root.applyLinear(
                "score", hidden, width, labelCount, config.getBoolean("token_classification_bias", true));
    }
}
