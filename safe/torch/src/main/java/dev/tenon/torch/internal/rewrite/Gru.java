package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * An {@code aten::gru} with constant float32 weights, and its expansion into linear layers.
 *
 * @param weights for each layer and direction: the input's and the state's matrix, then their biases if there are any
 */
record Gru(List<Handle> weights, boolean biased, long layers, int directions, boolean batchFirst) {
    static @Nullable Gru of(Node node, Handles scratch) {
        Handle list = node.input("params").constant();
        List<Handle> weights = list == null ? List.of() : scratch.tensorsIn(scratch.add(list));
        return Boolean.FALSE.equals(node.input("train").literal())
                        && node.input("has_biases").literal() instanceof Boolean biased
                        && node.input("num_layers").literal() instanceof Long layers
                        && node.input("bidirectional").literal() instanceof Boolean both
                        && node.input("batch_first").literal() instanceof Boolean batchFirst
                        && layers > 0
                        && weights.size() == layers * (both ? 2 : 1) * (biased ? 4 : 2)
                        && weights.stream().allMatch(weight -> weight.dtype() == DType.FLOAT32)
                ? new Gru(weights, biased, layers, both ? 2 : 1, batchFirst)
                : null;
    }

    void replace(Node node) {
        Builder build = Builder.before(node);
        Value steps = batchFirst ? build.call("aten::transpose.int", node.input(0), 0L, 1L) : node.input(0);
        checkShapes(build, steps, node.input(1));
        List<Value> lastStates = new ArrayList<>();
        for (int layer = 0; layer < layers; layer++) {
            List<Value> outputs = new ArrayList<>();
            for (int direction = 0; direction < directions; direction++) {
                int cell = lastStates.size();
                Value first = build.call("aten::select.int", node.input(1), 0L, (long) cell);
                Value states = build.list(TorchType.TENSOR, List.of());
                Value ordered = direction == 0 ? steps : build.call("aten::flip", steps, List.of(0L));
                lastStates.add(run(build, cell, ordered, first, states));
                Value stacked = build.call("aten::stack", states);
                outputs.add(direction == 0 ? stacked : build.call("aten::flip", stacked, List.of(0L)));
            }
            steps = directions == 1 ? outputs.get(0) : build.call("aten::cat", outputs, 2L);
        }
        node.outputs().get(1).replaceWith(build.call("aten::stack", lastStates));
        node.replaceWith(batchFirst ? build.call("aten::transpose.int", steps, 0L, 1L) : steps);
    }

    /** The operators of the loop would broadcast some of what the original refuses. */
    private void checkShapes(Builder build, Value steps, Value state) {
        List<Object> expected = List.of(
                layers * directions,
                build.call("aten::size.int", steps, 1L),
                weights.get(1).shape().get(1));
        Value fits = build.and(
                build.call("aten::eq.int", build.call("aten::dim", steps), 3L),
                side -> side.call("aten::eq.int_list", side.call("aten::size", state), expected));
        build.when(
                build.call("aten::__not__", fits),
                then -> then.raise("a GRU takes steps of rank 3, and a first state of layers by batch by features"));
    }

    /** Returns the last state, and appends every one to {@code states}. */
    private Value run(Builder outer, int cell, Value steps, Value first, Value states) {
        List<Handle> own = weights.subList(cell * (biased ? 4 : 2), weights.size());
        long width = own.get(1).shape().get(1);
        Value inputs = outer.call("aten::linear", steps, own.get(0), biased ? own.get(2) : null);
        Value gateInputs = outer.call("aten::narrow", inputs, 2L, 0L, 2 * width);
        Value newInputs = outer.call("aten::narrow", inputs, 2L, 2 * width, width);
        return outer.repeat(outer.call("aten::size.int", steps, 0L), first, (build, step, state) -> {
            Value hidden = build.call("aten::linear", state, own.get(1), biased ? own.get(3) : null);
            List<Value> parts =
                    build.unpack(build.call("aten::split_with_sizes", hidden, List.of(2 * width, width), 1L), 2);
            Value sums =
                    build.call("aten::add.Tensor", parts.get(0), build.call("aten::select.int", gateInputs, 0L, step));
            List<Value> gates = build.unpack(build.call("aten::chunk", build.call("aten::sigmoid_", sums), 2L, 1L), 2);
            Value candidate = build.call(
                    "aten::addcmul", build.call("aten::select.int", newInputs, 0L, step), gates.get(0), parts.get(1));
            Value proposed = build.call("aten::tanh_", candidate);
            // As libtorch computes it. A lerp makes NaN of an infinite state.
            Value next = build.call(
                    "aten::addcmul", proposed, build.call("aten::sub.Tensor", state, proposed), gates.get(1));
            build.call("aten::append.t", states, next);
            return next;
        });
    }
}
