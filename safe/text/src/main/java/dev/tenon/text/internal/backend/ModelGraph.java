package dev.tenon.text.internal.backend;

import static java.util.Objects.requireNonNull;

import dev.tenon.Backend;
import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.TensorSpec;
import dev.tenon.text.internal.architecture.Architecture;
import dev.tenon.text.internal.architecture.ModelConfig;
import dev.tenon.text.internal.graph.Activation;
import dev.tenon.text.internal.graph.Checkpoint;
import dev.tenon.text.internal.graph.HiddenStates;
import dev.tenon.text.internal.graph.Layers;
import dev.tenon.text.internal.graph.PackedBatch;
import dev.tenon.text.internal.graph.PaddedBatch;
import dev.tenon.text.internal.graph.TokenBatch;
import dev.tenon.text.internal.sentence.SentenceConfig;
import dev.tenon.text.internal.sentence.SentenceHead;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Builds the function of a directory, with only the layers and weights that the selected outputs need. */
final class ModelGraph {
    private static final long ANY_SIZE = -1;
    /** The longest input for which a mask of length x length is stored. */
    private static final int MAX_SQUARE_MASK_LENGTH = 1024;

    private final GraphBuilder graph;
    private final SentenceConfig sentenceConfig;
    private final ModelConfig config;
    private final Architecture architecture;
    private final Layers root;
    private final List<TensorSpec> inputs = new ArrayList<>();
    private final Map<String, Symbol> inputValues = new HashMap<>();
    private final Map<String, TensorSpec> outputSpecs = new HashMap<>();

    private ModelGraph(GraphBuilder graph, SentenceConfig sentenceConfig, ModelConfig config, Checkpoint checkpoint) {
        this.graph = graph;
        this.sentenceConfig = sentenceConfig;
        this.config = config;
        architecture = config.architecture();
        root = new Layers(graph, checkpoint);
    }

    static Backend.LoadedModel load(Path directory, LoadOptions options) {
        SentenceConfig sentenceConfig = SentenceConfig.read(directory);
        ModelConfig config = ModelConfig.read(sentenceConfig.transformerDirectory());
        Checkpoint checkpoint = Checkpoint.open(sentenceConfig.transformerDirectory());
        try (GraphBuilder graph = new GraphBuilder()) {
            return new ModelGraph(graph, sentenceConfig, config, checkpoint).build(options);
        }
    }

    private Backend.LoadedModel build(LoadOptions options) {
        List<String> outputNames = options.outputs().isEmpty() ? listDefaultOutputs() : options.outputs();
        Symbol ids = addInput(TensorNames.INPUT_IDS, 2, false);
        Symbol mask = graph.call(
                "aten::ne.Scalar",
                addOptionalInput(TensorNames.ATTENTION_MASK, 2, () -> graph.call("aten::ones_like", ids)),
                0);
        Symbol typeIds = architecture.dimensions().typeCount() > 0
                ? addOptionalInput(TensorNames.TOKEN_TYPE_IDS, 2, () -> graph.call("aten::zeros_like", ids))
                : null;
        Function<TokenBatch, List<Symbol>> computeOutputs = batch -> {
            HiddenStates hidden = architecture.encode(root, batch, typeIds);
            return outputNames.stream()
                    .map(name -> computeOutput(name, batch, hidden))
                    .toList();
        };
        Supplier<List<Symbol>> padded = () -> computeOutputs.apply(new PaddedBatch(graph, ids, mask));
        Supplier<List<Symbol>> packed = () -> computeOutputs.apply(new PackedBatch(graph, ids, mask));
        List<Symbol> results;
        if (!prefersPreparedPlans(outputNames, options)) {
            results = packed.get();
        } else if (architecture.hasFullAttention()) {
            results = padded.get();
        } else {
            results = graph.branch(
                    graph.call("aten::le.int", graph.call("aten::size.int", ids, 1), MAX_SQUARE_MASK_LENGTH),
                    padded,
                    packed);
        }
        for (int i = 0; i < results.size(); i++) {
            graph.addOutput(requireNonNull(outputSpecs.get(outputNames.get(i))), results.get(i));
        }
        return graph.build(new InputValidator(List.copyOf(inputs), architecture.dimensions()), options);
    }

    /**
     * A prepared plan skips padding only below an output that pools it away, and stores a window or a causal mask for
     * every pair of tokens. Otherwise the packed layout does less, but libtorch has no int8 kernels for it.
     */
    private boolean prefersPreparedPlans(List<String> outputNames, LoadOptions options) {
        boolean hasTokenOutput = outputNames.contains(TensorNames.LAST_HIDDEN_STATE)
                || config.head() == ModelConfig.Head.TOKEN_CLASSIFICATION;
        return GraphBuilder.preparesPlans(options)
                && (options.int8() || (architecture.hasFullAttention() && !hasTokenOutput));
    }

    /** What the model's class returns in transformers, and what the directory's modules add. */
    private List<String> listDefaultOutputs() {
        List<String> names = new ArrayList<>();
        names.add(config.head() == ModelConfig.Head.NONE ? TensorNames.LAST_HIDDEN_STATE : TensorNames.LOGITS);
        if (config.head() == ModelConfig.Head.NONE && architecture.findPoolerParent(root) != null) {
            names.add(TensorNames.POOLER_OUTPUT);
        }
        if (!sentenceConfig.modules().isEmpty()) {
            names.add(sentenceConfig.hasScoreModules() ? TensorNames.SCORES : TensorNames.SENTENCE_EMBEDDING);
        }
        return names;
    }

    /** Both sides of a branch get the same input. */
    private Symbol addInput(String name, int rank, boolean isOptional) {
        return inputValues.computeIfAbsent(name, _ -> {
            inputs.add(new TensorSpec(
                    name, DType.INT64, Collections.nCopies(rank, ANY_SIZE), TensorSpec.Kind.TENSOR, isOptional));
            return graph.addInput(inputs.getLast());
        });
    }

    private Symbol addOptionalInput(String name, int rank, Supplier<Symbol> buildDefault) {
        return graph.getOrElse(addInput(name, rank, true), buildDefault);
    }

    private Symbol computeOutput(String name, TokenBatch batch, HiddenStates hidden) {
        int width = architecture.dimensions().width();
        return switch (name) {
            case TensorNames.LAST_HIDDEN_STATE -> declareTokenOutput(name, batch, hidden.getAllRows(), width);
            case TensorNames.POOLER_OUTPUT -> {
                Layers parent = architecture.findPoolerParent(root);
                if (parent == null) {
                    throw new IllegalArgumentException("outputs contains " + name + ", but the weights have no pooler");
                }
                Symbol pooled = architecture.poolFirstTokens(parent, "pooler.dense", Activation.TANH, batch, hidden);
                yield declareTextOutput(name, new SentenceHead.Vectors(pooled, width));
            }
            case TensorNames.SENTENCE_EMBEDDING -> {
                if (sentenceConfig.hasScoreModules()) {
                    throw sentenceConfig
                            .model()
                            .createUnsupportedError("model_type", "load this directory as a Reranker");
                }
                yield declareTextOutput(name, applySentenceHead(batch, hidden));
            }
            case TensorNames.SCORES -> {
                SentenceHead.Vectors logits = sentenceConfig.hasScoreModules()
                        ? applySentenceHead(batch, hidden)
                        : classifyTexts(batch, hidden);
                Activation activation = sentenceConfig.readScoreActivation(config.settings(), logits.dimension());
                yield declareTextOutput(
                        name, new SentenceHead.Vectors(activation.apply(graph, logits.rows()), logits.dimension()));
            }
            default -> {
                if (config.head() == ModelConfig.Head.TOKEN_CLASSIFICATION) {
                    yield declareTokenOutput(
                            name,
                            batch,
                            architecture.classifyTokens(root, hidden.getAllRows(), config.countLabels()),
                            config.countLabels());
                } else {
                    yield declareTextOutput(name, classifyTexts(batch, hidden));
                }
            }
        };
    }

    private SentenceHead.Vectors classifyTexts(TokenBatch batch, HiddenStates hidden) {
        config.requireSequenceClassification();
        return new SentenceHead.Vectors(
                architecture.classifyTexts(root, batch, hidden, config.countLabels()), config.countLabels());
    }

    private SentenceHead.Vectors applySentenceHead(TokenBatch batch, HiddenStates hidden) {
        SentenceHead head = new SentenceHead(sentenceConfig);
        Symbol promptLengths = head.needsPromptLengths()
                ? addOptionalInput(
                        TensorNames.PROMPT_LENGTH, 1, () -> graph.call("aten::zeros", List.of(1), DType.INT64))
                : null;
        return head.apply(batch, hidden, architecture.dimensions().width(), promptLengths);
    }

    private Symbol declareTokenOutput(String name, TokenBatch batch, Symbol rows, int width) {
        outputSpecs.put(name, new TensorSpec(name, DType.FLOAT32, List.of(ANY_SIZE, ANY_SIZE, (long) width)));
        return batch.toGrid(rows, width);
    }

    private Symbol declareTextOutput(String name, SentenceHead.Vectors vectors) {
        outputSpecs.put(name, new TensorSpec(name, DType.FLOAT32, List.of(ANY_SIZE, (long) vectors.dimension())));
        return vectors.rows();
    }
}
