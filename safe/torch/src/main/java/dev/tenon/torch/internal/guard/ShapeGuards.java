package dev.tenon.torch.internal.guard;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Checks the shapes that operators leave to their Python callers, whose checks tracing drops. Given too few features, a
 * traced LSTM would read past its input; given too many, it would overwrite the heap.
 */
final class ShapeGuards {
    private static final long LSTM_GATE_COUNT = 4;

    static final Map<String, Consumer<GuardBuilder>> BY_OPERATOR = Map.of(
            "aten::lstm",
            ShapeGuards::checkLstm,
            "aten::quantized_lstm",
            ShapeGuards::checkLstm,
            "aten::scaled_dot_product_attention",
            ShapeGuards::checkAttention,
            "aten::gru",
            ShapeGuards::checkRecurrent,
            "aten::rnn_tanh",
            ShapeGuards::checkRecurrent,
            "aten::rnn_relu",
            ShapeGuards::checkRecurrent,
            "aten::quantized_gru",
            ShapeGuards::checkRecurrent,
            "aten::native_batch_norm",
            ShapeGuards::checkChannels,
            "aten::lu_unpack",
            ShapeGuards::checkPivotShape);

    private ShapeGuards() {}

    private static void checkRecurrent(GuardBuilder guard) {
        checkSteps(guard);
        Value hidden = guard.input("hx");
        guard.require(
                guard.isEqual(guard.getRank(hidden), 3L),
                "a recurrent layer needs a state of rank 3, but got {}",
                guard.getShape(hidden));
    }

    private static void checkSteps(GuardBuilder guard) {
        if (guard.has("batch_sizes")) {
            Value batchSizes = guard.input("batch_sizes");
            guard.require(
                    guard.not(guard.isEqual(guard.countElements(batchSizes), 0L)),
                    "a packed sequence needs at least one step");
        } else {
            Value input = guard.input("input");
            guard.require(
                    guard.isEqual(guard.getRank(input), 3L),
                    "a recurrent layer needs an input of rank 3, but got {}",
                    guard.getShape(input));
        }
    }

    private static void checkLstm(GuardBuilder guard) {
        checkSteps(guard);
        Value hidden = guard.getItem(guard.input("hx"), 0);
        Value cell = guard.getItem(guard.input("hx"), 1);
        Value directions = guard.call("aten::add.int", guard.call("aten::Int.bool", guard.input("bidirectional")), 1L);
        Value layers = guard.call("aten::mul.int", guard.input("num_layers"), directions);
        for (Value state : List.of(hidden, cell)) {
            guard.require(
                    guard.and(guard.isEqual(guard.getRank(state), 3L), guard.isEqual(guard.getSize(state, 0), layers)),
                    "an LSTM needs states of rank 3 with {} rows, but got {}",
                    layers,
                    guard.getShape(state));
        }
        // The other forms multiply through linear layers, which check for themselves.
        if (guard.node().is("aten::quantized_lstm") || !guard.has("batch_first")) {
            return;
        }
        Value input = guard.input("input");
        Value inputWeights = guard.getItem(guard.input("params"), 0);
        Value features = guard.getSize(inputWeights, 1);
        guard.require(
                guard.isEqual(guard.getSize(input, -1), features),
                "an LSTM needs an input with {} features, but got {}",
                features,
                guard.getShape(input));
        Value batchAxis = guard.call("aten::Int.bool", guard.not(guard.input("batch_first")));
        Value batch = guard.call("aten::size.int", input, batchAxis);
        Value hiddenSize = guard.getSize(guard.getItem(guard.input("params"), 1), 1);
        Value cellSize = guard.call("aten::floordiv.int", guard.getSize(inputWeights, 0), LSTM_GATE_COUNT);
        checkLstmState(guard, hidden, List.of(layers, batch, hiddenSize));
        checkLstmState(guard, cell, List.of(layers, batch, cellSize));
    }

    private static void checkLstmState(GuardBuilder guard, Value state, List<Value> sizes) {
        Value expected = guard.builder().list(TorchType.INT, sizes);
        Value actual = guard.getShape(state);
        guard.require(
                guard.call("aten::eq.int_list", actual, expected),
                "an LSTM needs a state of {}, but got {}",
                expected,
                actual);
    }

    /** A nested tensor has no one size to compare. */
    private static void checkAttention(GuardBuilder guard) {
        guard.when(guard.not(guard.call("prim::is_nested", guard.input("key"))), ShapeGuards::checkRegularAttention);
    }

    private static void checkRegularAttention(GuardBuilder guard) {
        Value keys = guard.getSize(guard.input("key"), -2);
        Value values = guard.getSize(guard.input("value"), -2);
        guard.require(
                guard.isEqual(keys, values), "attention needs a value for each key, but got {} for {}", values, keys);
        guard.when(guard.input("enable_gqa"), grouped -> {
            Value heads = grouped.call(
                    "aten::mul.int",
                    grouped.getSize(guard.input("key"), -3),
                    grouped.getSize(guard.input("value"), -3));
            grouped.require(
                    grouped.not(grouped.isEqual(heads, 0L)), "attention needs keys and values with at least one head");
        });
    }

    private static void checkChannels(GuardBuilder guard) {
        Value channels = guard.getSize(guard.input("input"), 1);
        for (String name : List.of("weight", "bias", "running_mean", "running_var")) {
            guard.whenPresent(
                    name,
                    (present, tensor) -> present.require(
                            present.isEqual(present.countElements(tensor), channels),
                            "a batch norm's " + name + " has {} elements, but its input has {} channels",
                            present.countElements(tensor),
                            channels));
        }
    }

    private static void checkPivotShape(GuardBuilder outer) {
        outer.when(outer.input("unpack_pivots"), guard -> {
            Value matrices = guard.input("LU_data");
            Value rows = guard.call("prim::min.int", guard.getSize(matrices, -2), guard.getSize(matrices, -1));
            Value batch = guard.call("aten::slice.t", guard.getShape(matrices), 0L, -2L);
            Value expected = guard.call("aten::add.t", batch, guard.builder().list(TorchType.INT, List.of(rows)));
            Value actual = guard.getShape(guard.input("LU_pivots"));
            guard.require(
                    guard.call("aten::eq.int_list", actual, expected),
                    "lu_unpack needs pivots of shape {}, but got {}",
                    expected,
                    actual);
        });
    }
}
