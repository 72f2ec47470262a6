package dev.tenon.torch.internal.rewrite;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.rewrite.GraphRecorder.Traced;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** Generates small graphs of layers, views, in-place writes and constants. Graphs of one instance share weights. */
final class RandomGraph {
    private static final long MAX_ELEMENT_COUNT = 20_000;
    private static final long CHANNELS_LAST_FORMAT = 2;

    private final Random random;
    private final Handles handles;
    private final Map<List<Long>, Handle> weights = new HashMap<>();

    RandomGraph(Random random, Handles handles) {
        this.random = random;
        this.handles = handles;
    }

    /** A graph with one input, which succeeds on {@code example}. */
    Graph generate(Tensor example, int stepCount) {
        Graph graph = Graph.create();
        GraphRecorder recorder = new GraphRecorder(graph, handles);
        List<Traced> tensors = new ArrayList<>(List.of(recorder.addInput(handles.add(Handle.of(example)))));
        while (tensors.size() <= stepCount) {
            Traced input = random.nextInt(5) > 0 ? tensors.getLast() : pick(tensors);
            try {
                Traced result = appendStep(recorder, input, pick(tensors));
                if (result.rank() > 0
                        && result.example().size() > 0
                        && result.example().size() <= MAX_ELEMENT_COUNT) {
                    tensors.add(result);
                }
            } catch (TenonException _) {
                // The step doesn't suit this shape, so another is drawn.
            }
        }
        graph.block().addOutput(tensors.getLast().value());
        graph.block().addOutput(pick(tensors).value());
        return graph;
    }

    private Traced appendStep(GraphRecorder recorder, Traced input, Traced other) {
        return switch (random.nextInt(12)) {
            case 0, 1, 2 -> appendEpilogue(recorder, appendConvolution(recorder, input), other);
            case 3 -> appendEpilogue(recorder, appendProduct(recorder, input), other);
            case 4, 5 -> appendView(recorder, input, other);
            case 6 -> appendWrite(recorder, random.nextBoolean() ? input : appendView(recorder, input, other));
            case 7 -> appendAccumulator(recorder, input);
            case 8, 9 -> appendSpatial(recorder, input);
            case 10 -> appendCombination(recorder, input, other);
            default -> appendActivation(recorder, input);
        };
    }

    private Traced appendConvolution(GraphRecorder recorder, Traced input) {
        int axisCount = input.rank() == 3 ? pick(List.of(1, 1, 2)) : input.rank() == 4 ? 2 : 1;
        long channelCount = input.size(-axisCount - 1);
        long groupCount = random.nextInt(4) == 0 ? channelCount : 1;
        long filterCount = groupCount > 1 ? channelCount : pick(List.of(channelCount, channelCount, 1L, 6L, 20L));
        long tapCount = pick(List.of(1L, 3L));
        Handle weight = axisCount == 2
                ? getWeight(filterCount, channelCount / groupCount, tapCount, tapCount)
                : getWeight(filterCount, channelCount / groupCount, tapCount);
        Traced result = recorder.call(
                "conv" + axisCount + "d",
                input,
                axisCount == 2 && random.nextInt(10) == 0
                        ? handles.run("aten::clone", weight, CHANNELS_LAST_FORMAT)
                        : weight,
                random.nextBoolean() ? getWeight(filterCount) : null,
                Collections.nCopies(axisCount, pick(List.of(1L, 1L, 1L, 2L))),
                Collections.nCopies(axisCount, tapCount / 2),
                Collections.nCopies(axisCount, 1L),
                groupCount);
        return random.nextBoolean() ? result : appendBatchNorm(recorder, result);
    }

    private Traced appendBatchNorm(GraphRecorder recorder, Traced input) {
        Handle values = getWeight(input.size(1));
        boolean dividesByZero = random.nextInt(12) == 0;
        Handle variance = handles.run(dividesByZero ? "aten::relu" : "aten::exp", values);
        return recorder.call(
                "batch_norm", input, values, values, values, variance, false, 0.1, dividesByZero ? 1e-60 : 1e-5, false);
    }

    private Traced appendProduct(GraphRecorder recorder, Traced input) {
        long inputCount = input.size(-1);
        long outputCount = pick(List.of(inputCount, 5L, 40L));
        return switch (random.nextInt(5)) {
            case 0 -> recorder.call("matmul", input, recorder.call("t", getWeight(outputCount, inputCount)));
            case 1 -> recorder.call("addmm", getWeight(outputCount), input, getWeight(inputCount, outputCount));
            case 2 -> {
                // libtorch's GRU reads out of bounds unless its input has rank 3.
                Traced steps = recorder.call("reshape", input, List.of(input.size(0), -1L, inputCount));
                Traced state = recorder.call("narrow", steps, 0L, 0L, 1L);
                List<Handle> matrices = Collections.nCopies(2, getWeight(3 * inputCount, inputCount));
                yield recorder.call("gru.input", steps, state, matrices, false, 1L, 0.0, false, false, false);
            }
            default -> recorder.call("linear", input, getWeight(outputCount, inputCount), getWeight(outputCount));
        };
    }

    private Traced appendEpilogue(GraphRecorder recorder, Traced layer, Traced other) {
        return switch (random.nextInt(7)) {
            case 0, 1 -> appendActivation(recorder, layer);
            case 2 -> recorder.call(pick(List.of("add.Tensor", "add_.Tensor")), layer, other);
            case 3 -> recorder.call(pick(List.of("add.Tensor", "add_.Tensor")), other, layer);
            default -> layer;
        };
    }

    private Traced appendActivation(GraphRecorder recorder, Traced input) {
        String name =
                pick(List.of("relu", "relu6", "gelu", "silu", "tanh", "sigmoid", "hardswish", "leaky_relu", "elu"));
        return recorder.call(random.nextBoolean() ? name : name + "_", input);
    }

    private Traced appendView(GraphRecorder recorder, Traced input, Traced other) {
        long axis = random.nextInt(input.rank());
        return switch (random.nextInt(13)) {
            case 0 -> recorder.call("transpose.int", input, axis, -1L);
            case 1 -> recorder.call("permute", input, pick(List.of(List.of(0L, 3L, 1L, 2L), List.of(0L, 2L, 3L, 1L))));
            case 2 -> recorder.call("flatten.using_ints", input, axis);
            case 3 -> recorder.call(pick(List.of("view", "reshape")), input, List.of(-1L, input.size(-1)));
            case 4 -> recorder.call("contiguous", input);
            case 5 -> recorder.call("slice.Tensor", input, axis, 1L, null, pick(List.of(1L, 2L)));
            case 6 -> recorder.call("select.int", input, axis, 0L);
            case 7 -> recorder.call("unsqueeze", input, axis);
            case 8 -> recorder.call("type_as", input, other);
            case 9 -> recorder.call("dropout", input, 0.5, false);
            case 10 -> recorder.call("einsum", "...ij->...ji", List.of(input));
            case 11 -> recorder.call("__getitem__.t", recorder.call("chunk", input, 2L, axis), 0L);
            default -> recorder.call("as_strided", input, List.of(2L, 3L), List.of(3L, 1L));
        };
    }

    private Traced appendWrite(GraphRecorder recorder, Traced target) {
        if (random.nextInt(4) > 0) {
            return recorder.call(pick(List.of("add_.Scalar", "mul_.Scalar", "fill_.Scalar")), target, 1.5);
        }
        recorder.callAll("_foreach_add_.Scalar", List.of(target), 1.0);
        return target;
    }

    /** Adds the input to a tensor that depends on constants alone, through an alias of it. */
    private Traced appendAccumulator(GraphRecorder recorder, Traced input) {
        Traced ones = recorder.call("ones", input.example().shape());
        Traced alias = switch (random.nextInt(4)) {
            case 0 -> recorder.call("type_as", ones, input);
            case 1 -> recorder.call("__getitem__.t", recorder.call("broadcast_tensors", List.of(ones, input)), 0L);
            case 2 -> recorder.call("atleast_1d", ones);
            default -> ones;
        };
        recorder.call("add_.Tensor", alias, input);
        return random.nextBoolean() ? ones : alias;
    }

    private Traced appendSpatial(GraphRecorder recorder, Traced input) {
        List<Double> scales = Collections.nCopies(2, pick(List.of(2.0, 2.01, 1.01, 0.7)));
        return switch (random.nextInt(11)) {
            case 0, 1 -> recorder.call("group_norm", input, pick(List.of(1L, input.size(1))));
            case 2 -> recorder.call("upsample_nearest2d.vec", input, null, scales);
            case 3 -> recorder.call("upsample_bilinear2d.vec", input, null, random.nextBoolean(), scales);
            case 4 -> recorder.call(pick(List.of("max_pool2d", "avg_pool2d")), input, List.of(2L, 2L));
            case 5 -> recorder.call("adaptive_avg_pool2d", input, Collections.nCopies(2, pick(List.of(1L, 3L))));
            case 6 -> recorder.call("pad", input, List.of(1L, 0L, 0L, 1L), pick(List.of("constant", "reflect")));
            case 7 -> recorder.call("layer_norm", input, List.of(input.size(-1)));
            case 8 -> recorder.call("mean.dim", input, List.of(-1L), true);
            case 9 -> recorder.call("cummax", input, -1L);
            default -> appendBatchNorm(recorder, input);
        };
    }

    private Traced appendCombination(GraphRecorder recorder, Traced input, Traced other) {
        return switch (random.nextInt(4)) {
            case 0 -> recorder.call("cat", List.of(input, other), 1L);
            case 1 -> recorder.call("stack", List.of(input, other, input, other, input), -1L);
            case 2 -> recorder.call("mul.Tensor", input, recorder.call("sigmoid", other));
            default -> recorder.call("add.Tensor", other, input);
        };
    }

    private Handle getWeight(long... shape) {
        return weights.computeIfAbsent(LongStream.of(shape).boxed().toList(), _ -> {
            double fanIn = LongStream.of(shape).skip(1).reduce(1, Math::multiplyExact);
            return handles.run("aten::mul.Scalar", Rewritten.random(shape), 1 / Math.sqrt(fanIn));
        });
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
