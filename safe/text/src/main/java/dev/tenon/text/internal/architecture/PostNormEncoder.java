package dev.tenon.text.internal.architecture;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Attention;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.Layers.Projection;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The encoder of the original Transformer, with a layer norm after each residual sum. BERT's relatives share it. */
record PostNormEncoder(
        int width, int layerCount, int headCount, int innerWidth, Activation activation, double epsilon) {
    /** The names of a layer's modules. */
    record LayerNames(
            String layers,
            List<String> queryKeyValue,
            String attentionOutput,
            String attentionNorm,
            String expansion,
            String contraction,
            String outputNorm) {}

    static final LayerNames BERT_NAMES = new LayerNames(
            "encoder.layer",
            List.of("attention.self.query", "attention.self.key", "attention.self.value"),
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm");

    static final String WORD_EMBEDDINGS = "embeddings.word_embeddings";
    static final String POSITION_EMBEDDINGS = "embeddings.position_embeddings";

    /** Reads the keys that BERT, RoBERTa and MPNet have in common. */
    static PostNormEncoder read(Settings config) {
        if (!config.getString("position_embedding_type", "absolute").equals("absolute")) {
            throw config.createUnsupportedError("position_embedding_type", ModelFiles.EXPORT_ADVICE);
        }
        int width = config.getSize("hidden_size", 768);
        return new PostNormEncoder(
                width,
                config.getSize("num_hidden_layers", 12),
                ModelConfig.readHeadCount(config, "num_attention_heads", 12, width),
                config.getSize("intermediate_size", 3072),
                Activation.read(config, "hidden_act", Activation.GELU),
                config.getDouble("layer_norm_eps", 1e-12));
    }

    /** The normalized sum of the word, type and position embeddings. */
    Symbol embed(
            Layers base,
            TokenBatch batch,
            @Nullable Symbol typeIds,
            Architecture.Dimensions dimensions,
            Symbol positions,
            int positionCount) {
        Symbol sum = base.applyEmbedding(WORD_EMBEDDINGS, batch.arrangeIds(), dimensions.vocabularySize(), width);
        if (typeIds != null) {
            String name = "embeddings.token_type_embeddings";
            sum = base.add(sum, base.applyEmbedding(name, batch.arrange(typeIds), dimensions.typeCount(), width));
        }
        sum = base.add(sum, base.applyEmbedding(POSITION_EMBEDDINGS, positions, positionCount, width));
        return base.applyLayerNorm("embeddings.LayerNorm", sum, width, epsilon, true);
    }

    HiddenStates encode(Layers base, TokenBatch batch, LayerNames names, Symbol embeddings, Attention attention) {
        return HiddenStates.applyLayers(
                embeddings,
                layerCount,
                (index, input) ->
                        applyLayer(base.getChild(names.layers() + "." + index), batch, names, input, attention));
    }

    private HiddenStates applyLayer(
            Layers layer, TokenBatch batch, LayerNames names, Symbol input, Attention attention) {
        List<Projection> projections = names.queryKeyValue().stream()
                .map(name -> new Projection(name, width))
                .toList();
        Symbol joined = layer.applyJoinedLinear(projections, input, width, true);
        Symbol context = batch.attend(attention, Attention.Heads.split(layer.graph(), joined, headCount, headCount));
        return new HiddenStates(input, context, (residual, attended) -> {
            Symbol projected = layer.applyLinear(names.attentionOutput(), attended, width, width, true);
            Symbol middle =
                    layer.applyLayerNorm(names.attentionNorm(), layer.add(projected, residual), width, epsilon, true);
            Symbol inner = layer.applyLinear(names.expansion(), middle, width, innerWidth, true);
            Symbol output = layer.applyLinear(
                    names.contraction(), activation.apply(layer.graph(), inner), innerWidth, width, true);
            return layer.applyLayerNorm(names.outputNorm(), layer.add(output, middle), width, epsilon, true);
        });
    }

    static Layers findBaseModel(Layers root, String name) {
        return root.findBaseModel(name, WORD_EMBEDDINGS);
    }

    static @Nullable Layers findPoolerParent(Layers root, String baseName) {
        Layers base = findBaseModel(root, baseName);
        return base.hasLayer("pooler.dense") ? base : null;
    }
}
