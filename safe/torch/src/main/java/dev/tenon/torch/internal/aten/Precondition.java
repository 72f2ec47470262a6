package dev.tenon.torch.internal.aten;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Something that a kernel takes for granted, and crashes or hangs without. Each was found by calling every operator with
 * careless arguments.
 *
 * @param operators the overloads that it applies to, without their namespace
 */
record Precondition(Pattern operators, String requirement, Predicate<Call> holds) {
    private static final List<Precondition> ALL = List.of(
            of("align_tensors", "needs a tensor", call -> !call.list("tensors").isEmpty()),
            of("align_to.ellipsis_idx", "needs distinct names, and a position among them", Precondition::isOrder),
            of("flatten\\.(named_out_dim|using_names|DimnameList)", "needs a dimension", call -> call.rank("self") > 0),
            of(
                    "_?native_batch_norm.*|_batch_norm_(no|with)_update.*|batch_norm_update_stats.*",
                    "needs one weight, bias, mean and variance for each channel",
                    Precondition::fitsChannels),
            of(
                    "(lstm|gru|rnn_tanh|rnn_relu)\\..*",
                    "needs parameters for each layer, and steps to run",
                    Precondition::fitsLayers),
            of("linalg_ldl_solve.*", "needs the pivots that linalg_ldl_factor gave", Precondition::pivotsAreRows),
            of("segment_reduce.*", "needs at least one offset", call -> call.size("offsets") != 0),
            of("gru_cell", "needs weights with 3 rows for each hidden unit", call -> hasGates(call, 3)),
            of("lstm_cell", "needs weights with 4 rows for each hidden unit", call -> hasGates(call, 4)),
            of("lu_unpack.*", "needs one pivot for each row of each matrix", Precondition::fitsPivots),
            of("range\\..*", "needs a whole step for an integer dtype", Precondition::advances),
            of("choose_qparams_optimized", "needs a positive number of bins", call -> call.number("n_bins") > 0),
            of(
                    "sparse_(coo|csr|csc|bsr|bsc|compressed)_tensor.*",
                    "doesn't check its indices, and Java tensors are dense; use index_put or scatter",
                    call -> false),
            of(
                    "quantized_(lstm|gru|rnn_relu|rnn_tanh)_cell|fbgemm_linear_.*",
                    "takes tensors that hold native addresses, which can't come from Java",
                    call -> false),
            of("fused_moving_avg_obs_fake_quant", "only serves training", call -> false));

    /** A call's boxed arguments, by name. */
    record Call(Schema schema, List<@Nullable Object> arguments) {
        @Nullable
        Object get(String name) {
            int position = schema.indexOf(name);
            return position < 0 ? null : arguments.get(position);
        }

        @Nullable
        Tensor tensor(String name) {
            Object value = get(name) instanceof Boxed.Named named ? named.tensor() : get(name);
            return value instanceof Tensor tensor ? tensor : null;
        }

        long @Nullable [] shape(String name) {
            Tensor tensor = tensor(name);
            return tensor == null ? null : tensor.shape();
        }

        /** -1 if there is no such tensor. */
        int rank(String name) {
            long[] shape = shape(name);
            return shape == null ? -1 : shape.length;
        }

        /** -1 if there is no such tensor. */
        long size(String name) {
            long[] shape = shape(name);
            return shape == null ? -1 : Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        }

        /** -1 if there is no such axis. */
        long dim(String name, int axis) {
            long[] shape = shape(name);
            return shape == null || axis >= shape.length ? -1 : shape[axis];
        }

        List<?> list(String name) {
            return get(name) instanceof List<?> list ? list : List.of();
        }

        double number(String name) {
            return get(name) instanceof Number number ? number.doubleValue() : Double.NaN;
        }

        boolean isFalse(String name) {
            return Objects.equals(get(name), false);
        }
    }

    private static Precondition of(String operators, String requirement, Predicate<Call> holds) {
        return new Precondition(Pattern.compile("aten::(" + operators + ")"), requirement, holds);
    }

    static List<Precondition> of(Schema schema) {
        return ALL.stream()
                .filter(precondition ->
                        precondition.operators.matcher(schema.fullName()).matches())
                .toList();
    }

    private static boolean isOrder(Call call) {
        List<?> order = call.list("order");
        double position = call.number("ellipsis_idx");
        return order.stream().distinct().count() == order.size() && position >= 0 && position <= order.size();
    }

    private static boolean fitsChannels(Call call) {
        long channels = call.dim("input", 1);
        boolean hasStatistics = call.size("running_mean") >= 0 && call.size("running_var") >= 0;
        return channels >= 0
                && (hasStatistics || !call.isFalse("training"))
                && Stream.of("weight", "bias", "running_mean", "running_var")
                        .allMatch(name -> call.rank(name) < 0 || (call.rank(name) == 1 && call.size(name) == channels));
    }

    private static boolean fitsLayers(Call call) {
        double cells = call.number("num_layers") * (call.isFalse("bidirectional") ? 1 : 2);
        int perCell = call.isFalse("has_biases") ? 2 : 4;
        int given = call.list("params").size();
        // An LSTM with projections has one more.
        return cells > 0
                && (given == cells * perCell || given == cells * (perCell + 1))
                && call.size("batch_sizes") != 0;
    }

    /** Rows count from 1, and a negative pivot comes twice, for a block of two rows. */
    private static boolean pivotsAreRows(Call call) {
        Tensor pivots = Objects.requireNonNull(call.tensor("pivots"));
        if (!pivots.dtype().isInteger() || pivots.rank() == 0) {
            return false;
        }
        long rows = pivots.dim(pivots.rank() - 1);
        long[] values = pivots.toLongArray();
        for (int i = 0; i < values.length; i += values[i] < 0 ? 2 : 1) {
            boolean paired = values[i] > 0 || ((i + 1) % rows != 0 && values[i + 1] == values[i]);
            if (values[i] == 0 || values[i] < -rows || values[i] > rows || !paired) {
                return false;
            }
        }
        return true;
    }

    private static boolean hasGates(Call call, int gates) {
        long rows = call.dim("w_hh", 1) * gates;
        return rows > 0 && call.dim("w_hh", 0) == rows && call.dim("w_ih", 0) == rows;
    }

    private static boolean fitsPivots(Call call) {
        long[] matrices = Objects.requireNonNull(call.shape("LU_data"));
        if (matrices.length < 2) {
            return false;
        }
        long[] pivots = Arrays.copyOf(matrices, matrices.length - 1);
        pivots[pivots.length - 1] = Math.min(matrices[matrices.length - 2], matrices[matrices.length - 1]);
        return call.isFalse("unpack_pivots") || Arrays.equals(pivots, call.shape("LU_pivots"));
    }

    private static boolean advances(Call call) {
        DType dtype = call.get("dtype") instanceof Long code ? ScalarTypes.dtype(code) : null;
        return dtype == null || !dtype.isInteger() || !(Math.abs(call.number("step")) < 1);
    }
}
