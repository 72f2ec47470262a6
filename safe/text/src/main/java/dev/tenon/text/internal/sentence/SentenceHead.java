package dev.tenon.text.internal.sentence;

import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Checkpoint;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.sentence.SentenceConfig.ModuleConfig;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** The modules from token vectors to a text's vector: pooling, and then dense layers, layer norms and normalization. */
public final class SentenceHead {
    private final SentenceConfig config;
    private final Pooling pooling;

    /** A matrix with a row for each text. */
    public record Vectors(Symbol rows, int dimension) {}

    public SentenceHead(SentenceConfig config) {
        this.config = config;
        if (config.modules().isEmpty()) {
            pooling = Pooling.DEFAULT;
        } else if (config.modules().getFirst().kind().equals("Pooling")) {
            pooling = Pooling.read(config.modules().getFirst().readSettings());
        } else {
            throw config.modules()
                    .getFirst()
                    .entry()
                    .createUnsupportedError("type", "the module after the Transformer must be a Pooling");
        }
    }

    /** Whether {@link #apply} needs to know how many tokens a prompt has. */
    public boolean needsPromptLengths() {
        return !pooling.includesPrompt();
    }

    public Vectors apply(TokenBatch batch, HiddenStates hidden, int width, @Nullable Symbol promptLengths) {
        GraphBuilder graph = batch.graph();
        Vectors vectors = new Vectors(
                pooling.apply(batch, hidden, promptLengths),
                width * pooling.modes().size());
        String feature = "sentence_embedding";
        for (ModuleConfig module : config.modules().stream().skip(1).toList()) {
            Settings settings =
                    module.kind().equals("Normalize") || module.kind().equals("Dropout")
                            ? Settings.readOptional(module.directory().resolve("config.json"))
                            : readWeightedModule(module);
            if (!settings.getString("module_input_name", "sentence_embedding").equals(feature)) {
                throw settings.createUnsupportedError(
                        "module_input_name", "each module must read the previous one's output");
            }
            feature = settings.getString("module_output_name", feature);
            if (!feature.equals("sentence_embedding") && !config.hasScoreModules()) {
                throw settings.createUnsupportedError(
                        "module_output_name", "each module must write sentence_embedding");
            }
            vectors = applyModule(graph, module, settings, vectors);
        }
        int dimension = Math.min(vectors.dimension(), config.model().getSize("truncate_dim", vectors.dimension()));
        return dimension == vectors.dimension()
                ? vectors
                : new Vectors(graph.call("aten::narrow", vectors.rows(), 1, 0, dimension), dimension);
    }

    private static Settings readWeightedModule(ModuleConfig module) {
        if (!Set.of("Dense", "LayerNorm").contains(module.kind())) {
            throw module.entry().createUnsupportedError("type", ModelFiles.EXPORT_ADVICE);
        }
        return module.readSettings();
    }

    private static Vectors applyModule(GraphBuilder graph, ModuleConfig module, Settings settings, Vectors input) {
        Symbol rows = input.rows();
        return switch (module.kind()) {
            case "Dense" -> applyDense(new Layers(graph, Checkpoint.open(module.directory())), settings, input);
            case "LayerNorm" -> {
                Layers layers = new Layers(graph, Checkpoint.open(module.directory()));
                yield new Vectors(
                        layers.applyLayerNorm("norm", rows, input.dimension(), 1e-5, true), input.dimension());
            }
            case "Normalize" -> {
                Symbol norms = graph.call("aten::linalg_vector_norm", rows, 2, List.of(1), true);
                yield new Vectors(
                        graph.call("aten::div.Tensor", rows, graph.call("aten::clamp_min", norms, 1e-12)),
                        input.dimension());
            }
            default -> input; // Dropout
        };
    }

    private static Vectors applyDense(Layers layers, Settings settings, Vectors input) {
        int inputSize = input.dimension();
        int outputSize = settings.getSize("out_features", inputSize);
        Symbol product =
                layers.applyLinear("linear", input.rows(), inputSize, outputSize, settings.getBoolean("bias", true));
        Symbol rows = Activation.read(settings, "activation_function", Activation.TANH)
                .apply(layers.graph(), product);
        if (settings.getBoolean("use_residual", false)) {
            rows = layers.add(
                    rows,
                    inputSize == outputSize
                            ? input.rows()
                            : layers.applyLinear("residual", input.rows(), inputSize, outputSize, false));
        }
        return new Vectors(rows, outputSize);
    }
}
