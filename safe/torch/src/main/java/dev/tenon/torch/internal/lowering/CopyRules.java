package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.List;

/** The operators that copy elements into a new tensor. */
final class CopyRules {
    private CopyRules() {}

    static void addTo(Rules rules) {
        rules.add("cat concat concatenate", CopyRules::concatenate);
        rules.add(
                "stack",
                call -> call.graph()
                        .stack(
                                call.getTensors("tensors").stream()
                                        .map(tensor -> tensor.toValue(call.graph()))
                                        .toList(),
                                call.getLong("dim")));
        rules.add("pad constant_pad_nd", CopyRules::pad);
        rules.add("roll", CopyRules::roll);
        rules.add("repeat", call -> call.graph().tile(call.self(), call.getInts("repeats")));
        rules.add("embedding", call -> {
            require(call.first().shape().length == 2, "an embedding table of rank 2");
            return call.graph().gather(call.self(), 0, call.getValue("indices"));
        });
        rules.add("index_select", call -> {
            Value self = call.self();
            Value index = call.getValue("index");
            require(index.rank() == 1, "a vector of indices");
            return call.graph().gather(self, call.getAxis("dim", self.rank()), index);
        });
    }

    /** libtorch ignores a part of shape [0], whatever the others' rank. */
    private static Value concatenate(Call call) {
        List<TracedTensor> tensors = call.getTensors("tensors");
        require(tensors.stream().map(TracedTensor::dtype).distinct().count() == 1, "parts of one dtype");
        List<Value> parts = tensors.stream()
                .filter(tensor -> !Arrays.equals(tensor.shape(), new int[] {0}))
                .map(tensor -> tensor.toValue(call.graph()))
                .toList();
        require(!parts.isEmpty(), "a part that is not empty");
        return call.graph()
                .concatenate(parts, call.getAxis("dim", parts.getFirst().rank()));
    }

    private static Value pad(Call call) {
        Value self = call.self();
        int[] sizes = call.getInts("pad");
        require(!call.has("mode") || call.get("mode", String.class).equals("constant"), "constant padding");
        require(sizes.length % 2 == 0 && sizes.length <= 2 * self.rank(), "two sizes for each padded axis");
        int[] before = new int[self.rank()];
        int[] after = new int[self.rank()];
        for (int i = 0; i < sizes.length / 2; i++) {
            before[self.rank() - 1 - i] = sizes[2 * i];
            after[self.rank() - 1 - i] = sizes[2 * i + 1];
        }
        return call.graph().pad(self, before, after, (float) call.getDouble("value", 0));
    }

    private static Value roll(Call call) {
        GraphBuilder graph = call.graph();
        Value result = call.self();
        int[] shifts = call.getInts("shifts");
        int[] axes = call.getInts("dims");
        require(shifts.length == axes.length && axes.length > 0, "an axis for each shift");
        for (int i = 0; i < axes.length; i++) {
            int axis = Shapes.normalizeAxis(axes[i], result.rank());
            int size = result.size(axis);
            int shift = Math.floorMod(shifts[i], size);
            if (shift > 0) {
                result = graph.concatenate(
                        List.of(
                                graph.slice(result, axis, size - shift, shift, 1),
                                graph.slice(result, axis, 0, size - shift, 1)),
                        axis);
            }
        }
        return result;
    }
}
