package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Layers;
import dev.tenon.executor.graph.Reductions;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.Arrays;
import java.util.BitSet;
import org.jetbrains.annotations.Nullable;

/** Sums, softmax and the normalizations. */
final class ReductionRules {
    private ReductionRules() {}

    static void addTo(Rules rules) {
        rules.add("sum", call -> reduce(call, false));
        rules.add("mean", call -> reduce(call, true));
        rules.add("softmax _softmax", call -> {
            requireFloatResult(call);
            Value self = call.self();
            return Reductions.softmax(call.graph(), self, call.getAxis("dim", self.rank()));
        });
        rules.add("batch_norm native_batch_norm _native_batch_norm_legit_no_training", ReductionRules::normalizeBatch);
        rules.add("layer_norm native_layer_norm", call -> {
            Value self = call.self();
            int[] shape = self.shape();
            int start = findNormalizedAxes(call, self);
            Value rows = call.graph().reshape(self, Shapes.splice(shape, start, shape.length - start, -1));
            Value normalized = Reductions.normalize(
                    call.graph(), rows, Reductions.selectAxes(start, start + 1), (float) call.getDouble("eps"));
            return applyTrailingAffine(call, call.graph().reshape(normalized, shape), start);
        });
        rules.add("rms_norm", call -> {
            GraphBuilder graph = call.graph();
            Value self = call.self();
            int start = findNormalizedAxes(call, self);
            Value meanSquare = Reductions.average(
                    graph, Layers.raise(graph, graph.store(self), 2), Reductions.selectAxes(start, self.rank()));
            Value shifted = graph.map(Operation.ADD, meanSquare, Value.of(call.getDouble("eps", Math.ulp(1f))));
            return applyTrailingAffine(
                    call, graph.map(Operation.MULTIPLY, self, Layers.raise(graph, shifted, -0.5)), start);
        });
        rules.add("group_norm", call -> normalizeGroups(call, call.getInt("num_groups")));
        rules.add("instance_norm", call -> {
            require(
                    call.isTrue("use_input_stats") && !call.has("running_mean") && !call.has("running_var"),
                    "no running statistics");
            Value self = call.self();
            require(self.elementCount() > self.size(0) * self.size(1), "more than one value for each channel");
            return normalizeGroups(call, self.size(1));
        });
    }

    private static void requireFloatResult(Call call) {
        require(
                !call.isTrue("half_to_float")
                        && (!call.has("dtype") || call.getLong("dtype") == ScalarTypes.code(DType.FLOAT32)),
                "a float32 result");
    }

    private static Value reduce(Call call, boolean averages) {
        requireFloatResult(call);
        Value self = call.self();
        int[] given = call.has("dim") ? call.getInts("dim") : new int[0];
        BitSet axes = given.length == 0 ? Reductions.selectAxes(0, self.rank()) : new BitSet();
        Arrays.stream(given).forEach(axis -> axes.set(Shapes.normalizeAxis(axis, self.rank())));
        require(given.length == 0 || axes.cardinality() == given.length, "distinct axes");
        Value result =
                averages ? Reductions.average(call.graph(), self, axes) : Reductions.sum(call.graph(), self, axes);
        return call.isTrue("keepdim") ? result : Reductions.removeAxes(call.graph(), result, axes);
    }

    private static Value normalizeBatch(Call call) {
        GraphBuilder graph = call.graph();
        Value self = call.self();
        require(!call.isTrue("training") && self.rank() > 1, "a batch normalization in inference mode");
        // After a division by zero, libtorch's result is NaN or infinite depending on the layout.
        require((float) call.getDouble("eps") > 0, "a batch normalization with a positive epsilon");
        Layers.Statistics statistics = new Layers.Statistics(
                call.getValue("running_mean"),
                call.getValue("running_var"),
                call.findValue("weight"),
                call.findValue("bias"),
                call.getDouble("eps"));
        int[] channelsLast = Shapes.moveAxis(self.rank(), 1, self.rank() - 1);
        return graph.permute(
                Layers.normalizeBatch(graph, graph.permute(self, channelsLast), statistics),
                Shapes.invert(channelsLast));
    }

    /** Returns the first of them. */
    private static int findNormalizedAxes(Call call, Value self) {
        int[] sizes = call.getInts("normalized_shape");
        int start = self.rank() - sizes.length;
        require(
                start >= 0
                        && sizes.length > 0
                        && Arrays.equals(sizes, Arrays.copyOfRange(self.shape(), start, self.rank())),
                "the normalized shape at the end of the input's");
        return start;
    }

    private static Value applyTrailingAffine(Call call, Value value, int start) {
        int[] shape = Arrays.copyOfRange(value.shape(), start, value.rank());
        return Layers.applyAffine(
                call.graph(),
                value,
                findParameter(call, "weight", shape, shape),
                findParameter(call, "bias", shape, shape));
    }

    private static Value normalizeGroups(Call call, int groupCount) {
        GraphBuilder graph = call.graph();
        Value self = call.self();
        require(self.rank() > 1 && groupCount > 0 && self.size(1) % groupCount == 0, "groups of equal sizes");
        int[] channels = {self.size(1)};
        int[] groups = {groupCount, channels[0] / groupCount};
        Value grouped = graph.reshape(graph.store(self), Shapes.splice(self.shape(), 1, 1, groups));
        Value normalized = Reductions.normalize(
                graph, grouped, Reductions.selectAxes(2, grouped.rank()), (float) call.getDouble("eps"));
        int[] shape = new int[self.rank() - 1];
        Arrays.fill(shape, 1);
        shape[0] = channels[0];
        return Layers.applyAffine(
                graph,
                graph.reshape(normalized, self.shape()),
                findParameter(call, "weight", channels, shape),
                findParameter(call, "bias", channels, shape));
    }

    private static @Nullable Value findParameter(Call call, String name, int[] expectedShape, int[] shape) {
        Value parameter = call.findValue(name);
        require(parameter == null || Arrays.equals(parameter.shape(), expectedShape), "one parameter for each feature");
        return parameter == null ? null : call.graph().reshape(parameter, shape);
    }
}
