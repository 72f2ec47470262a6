package dev.tenon.text.internal.graph;

import dev.tenon.ErrorCode;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.torch.graph.FileTensor;
import dev.tenon.torch.graph.GraphBuilder;
import dev.tenon.torch.graph.Symbol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adds the layers whose weights lie under one prefix of a checkpoint. An input has its features on the last axis. */
public final class Layers {
    private final GraphBuilder graph;
    private final Checkpoint checkpoint;
    private final String prefix;
    /** By the full names of their parts, so that a layer that is added twice has one copy of its weights. */
    private final Map<List<String>, Symbol> constants;

    public Layers(GraphBuilder graph, Checkpoint checkpoint) {
        this(graph, checkpoint, "", new HashMap<>());
    }

    private Layers(GraphBuilder graph, Checkpoint checkpoint, String prefix, Map<List<String>, Symbol> constants) {
        this.graph = graph;
        this.checkpoint = checkpoint;
        this.prefix = prefix;
        this.constants = constants;
    }

    /** A linear layer that is one of several on the same input. */
    public record Projection(String name, long outputSize) {}

    public GraphBuilder graph() {
        return graph;
    }

    /** The layers of the submodule {@code name}. */
    public Layers getChild(String name) {
        return new Layers(graph, checkpoint, prefix + name + ".", constants);
    }

    /** The base model: this if it was saved bare and so has {@code firstLayer}, or else the submodule {@code name}. */
    public Layers findBaseModel(String name, String firstLayer) {
        return hasLayer(firstLayer) ? this : getChild(name);
    }

    public boolean hasLayer(String name) {
        return checkpoint.contains(prefix + name + ".weight");
    }

    /** The matrix of the layer {@code name}. */
    public Symbol readMatrix(String name, long rowCount, long columnCount) {
        return readConstant(List.of(new Projection(name, rowCount)), "weight", List.of(columnCount));
    }

    public Symbol applyEmbedding(String name, Symbol indices, int rowCount, int width) {
        return graph.call("aten::embedding", readMatrix(name, rowCount, width), indices);
    }

    public Symbol applyLinear(String name, Symbol input, long inputSize, long outputSize, boolean hasBias) {
        return applyJoinedLinear(List.of(new Projection(name, outputSize)), input, inputSize, hasBias);
    }

    /** Computes several linear layers as one product, whose columns are their outputs in order. */
    public Symbol applyJoinedLinear(List<Projection> projections, Symbol input, long inputSize, boolean hasBias) {
        Symbol weight = readConstant(projections, "weight", List.of(inputSize));
        return graph.call("aten::linear", input, weight, hasBias ? readConstant(projections, "bias", List.of()) : null);
    }

    public Symbol applyLayerNorm(String name, Symbol input, int width, double epsilon, boolean hasBias) {
        Symbol weight = readVector(name, "weight", width);
        Symbol bias = hasBias ? readVector(name, "bias", width) : null;
        return graph.call("aten::layer_norm", input, List.of(width), weight, bias, epsilon);
    }

    public Symbol applyRmsNorm(String name, Symbol input, int width, double epsilon) {
        return graph.call("aten::rms_norm", input, List.of(width), readVector(name, "weight", width), epsilon);
    }

    /** Multiplies the activation of the first {@code width} columns of {@code input} by the rest. */
    public Symbol applyGate(Symbol input, int width, Activation activation) {
        Symbol gate = activation.apply(graph, graph.call("aten::narrow", input, -1, 0, width));
        return graph.call("aten::mul.Tensor", gate, graph.call("aten::narrow", input, -1, width, width));
    }

    public Symbol add(Symbol first, Symbol second) {
        return graph.call("aten::add.Tensor", first, second);
    }

    private Symbol readVector(String name, String parameter, int size) {
        return readConstant(List.of(new Projection(name, size)), parameter, List.of());
    }

    private Symbol readConstant(List<Projection> layers, String parameter, List<Long> rowShape) {
        List<String> names = new ArrayList<>();
        List<FileTensor> parts = new ArrayList<>();
        for (Projection layer : layers) {
            names.add(prefix + layer.name() + "." + parameter);
            List<Long> shape = Stream.concat(Stream.of(layer.outputSize()), rowShape.stream())
                    .toList();
            parts.add(checkpoint.get(names.getLast(), shape));
        }
        return constants.computeIfAbsent(names, _ -> {
            try {
                return graph.readConstant(parts);
            } catch (IOException e) {
                throw ModelFiles.createError(
                        ErrorCode.IO_ERROR, parts.getFirst().file(), "it can't be read: " + e);
            }
        });
    }
}
