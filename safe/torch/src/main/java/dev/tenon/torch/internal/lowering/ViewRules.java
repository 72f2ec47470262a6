package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** The operators that select or rearrange a tensor's elements. */
final class ViewRules {
    private ViewRules() {}

    static void addTo(Rules rules) {
        rules.add("contiguous clone detach alias lift_fresh_copy", Call::self);
        rules.add("view _unsafe_view", call -> reshape(call, call.getInts("size")));
        rules.add("reshape", call -> reshape(call, call.getInts("shape")));
        rules.add("view_as reshape_as", call -> reshape(call, getOther(call).shape()));
        rules.add("flatten", ViewRules::flatten);
        rules.add("unflatten", ViewRules::unflatten);
        rules.add("squeeze", ViewRules::squeeze);
        rules.add("unsqueeze", call -> {
            int[] shape = call.first().shape();
            return reshape(call, Shapes.splice(shape, call.getAxis("dim", shape.length + 1), 0, 1));
        });
        rules.add("permute", call -> {
            int[] order = call.getInts("dims");
            Arrays.setAll(order, i -> Shapes.normalizeAxis(order[i], order.length));
            return call.graph().permute(call.self(), order);
        });
        rules.add("transpose", call -> call.graph().transpose(call.self(), call.getInt("dim0"), call.getInt("dim1")));
        rules.add("t", call -> {
            require(call.first().shape().length <= 2, "a matrix to transpose");
            return call.graph().transpose(call.self(), 0, -1);
        });
        rules.add("movedim", call -> {
            Value self = call.self();
            int rank = self.rank();
            return call.graph()
                    .permute(
                            self,
                            Shapes.moveAxis(rank, call.getAxis("source", rank), call.getAxis("destination", rank)));
        });
        rules.add("expand broadcast_to", ViewRules::expand);
        rules.add(
                "expand_as",
                call -> call.graph().expand(call.self(), getOther(call).shape()));
        rules.add("slice", ViewRules::slice);
        rules.add("select", call -> {
            Value self = call.self();
            int axis = call.getAxis("dim", self.rank());
            return call.graph().select(self, axis, Shapes.normalizeAxis(call.getLong("index"), self.size(axis)));
        });
        rules.add("narrow", call -> {
            Value self = call.self();
            int axis = call.getAxis("dim", self.rank());
            return call.graph()
                    .slice(
                            self,
                            axis,
                            Shapes.normalizeAxis(call.getLong("start"), self.size(axis)),
                            call.getInt("length"),
                            1);
        });
        rules.add("split split_with_sizes chunk", ViewRules::split);
        rules.add("unbind", call -> {
            Value self = call.self();
            int axis = call.getAxis("dim", self.rank());
            return IntStream.range(0, self.size(axis))
                    .mapToObj(i -> call.graph().select(self, axis, i))
                    .toList();
        });
        rules.add("to _to_copy type_as", ViewRules::convert);
    }

    private static TracedTensor getOther(Call call) {
        return call.get("other", TracedTensor.class);
    }

    private static Value reshape(Call call, int[] shape) {
        return call.graph().reshape(call.self(), shape);
    }

    private static Value flatten(Call call) {
        int[] shape = call.first().shape();
        int start = call.getAxis("start_dim", shape.length);
        int count = call.getAxis("end_dim", shape.length) + 1 - start;
        require(count > 0 && !call.has("out_dim"), "axes in order, without names");
        return reshape(call, Shapes.splice(shape, start, count, -1));
    }

    private static Value unflatten(Call call) {
        int[] shape = call.first().shape();
        return reshape(call, Shapes.splice(shape, call.getAxis("dim", shape.length), 1, call.getInts("sizes")));
    }

    private static Value squeeze(Call call) {
        int[] shape = call.first().shape();
        BitSet axes = new BitSet();
        for (int axis : call.has("dim") ? call.getInts("dim") : Shapes.createIdentity(shape.length)) {
            axes.set(Shapes.normalizeAxis(axis, shape.length));
        }
        return reshape(
                call,
                IntStream.range(0, shape.length)
                        .filter(axis -> shape[axis] != 1 || !axes.get(axis))
                        .map(axis -> shape[axis])
                        .toArray());
    }

    private static Value expand(Call call) {
        Value self = call.self();
        int[] shape = call.getInts("size");
        Arrays.setAll(shape, axis -> shape[axis] == -1 ? self.size(axis - shape.length) : shape[axis]);
        return call.graph().expand(self, shape);
    }

    private static Value slice(Call call) {
        Value self = call.self();
        int axis = call.getAxis("dim", self.rank());
        int size = self.size(axis);
        int start = call.has("start") ? Shapes.clampIndex(call.getLong("start"), size) : 0;
        int end = call.has("end") ? Shapes.clampIndex(call.getLong("end"), size) : size;
        int step = call.getInt("step");
        require(step > 0, "a positive step");
        return call.graph().slice(self, axis, start, Math.ceilDiv(end - start, step), step);
    }

    private static List<Value> split(Call call) {
        Value self = call.self();
        int axis = call.getAxis("dim", self.rank());
        int size = self.size(axis);
        String name = call.schema().arguments().get(1).name();
        int[] sizes = call.getInts(name);
        if (call.get(name, Object.class) instanceof Long) {
            require(sizes[0] > 0, "a positive size to split by");
            int length = call.has("chunks") ? Math.ceilDiv(size, sizes[0]) : sizes[0];
            sizes = IntStream.range(0, Math.ceilDiv(size, length))
                    .map(i -> Math.min(length, size - i * length))
                    .toArray();
        }
        List<Value> parts = new ArrayList<>();
        int start = 0;
        for (int length : sizes) {
            parts.add(call.graph().slice(self, axis, start, length, 1));
            start += length;
        }
        require(start == size, "parts that add up to the axis");
        return parts;
    }

    private static Value convert(Call call) {
        require(!call.has("layout") || call.getLong("layout") == 0, "the strided layout");
        require(!call.has("device") || call.get("device", Object.class) == Boxed.Device.CPU, "the CPU");
        Value self = call.self();
        DType target = call.has("other") ? getOther(call).dtype() : self.dtype();
        if (call.has("dtype")) {
            target = ScalarTypes.dtype(call.getLong("dtype"));
        }
        require(target == self.dtype() || target == DType.FLOAT32, "a conversion to float32");
        return target == self.dtype() ? self : call.graph().toFloat(self);
    }
}
