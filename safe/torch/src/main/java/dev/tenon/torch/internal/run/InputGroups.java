package dev.tenon.torch.internal.run;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.StackInputs;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * A second form of a function, which takes each group of inputs that it would stack as one tensor. A ranker's many
 * small features cost more to hand over one by one than to compute with. Thread-safe until it is closed.
 */
final class InputGroups implements AutoCloseable {
    /** Past this many values in an input, the extra copy costs more than it saves. */
    private static final int MAX_SIZE = 1024;

    private final Engine engine;

    /** Positions among the parameters. */
    private final int[][] groups;

    private final int[] others;

    private InputGroups(Engine engine, Program program, List<List<Integer>> found) {
        this.engine = engine;
        int stateCount = program.state().size();
        groups = found.stream()
                .map(group ->
                        group.stream().mapToInt(input -> input - stateCount).toArray())
                .toArray(int[][]::new);
        others = IntStream.range(0, program.parameters().size())
                .filter(i -> found.stream().noneMatch(group -> group.contains(stateCount + i)))
                .toArray();
    }

    /** Null unless the function takes plain tensors, and only stacks some of them. */
    static @Nullable InputGroups of(Program program, Graph rewritten, boolean convolves) {
        List<Value> inputs = rewritten.block().inputs();
        List<Value> parameters = inputs.subList(program.state().size(), inputs.size());
        if (parameters.stream().anyMatch(value -> value.kind() != TorchType.Kind.TENSOR)) {
            return null;
        }
        List<List<Integer>> groups = StackInputs.find(rewritten, parameters);
        if (groups.isEmpty()) {
            return null;
        }
        Graph graph = rewritten.copy();
        try {
            StackInputs.apply(graph, groups);
            return new InputGroups(new Engine(graph, program.signature().changesState(), convolves), program, groups);
        } catch (Throwable e) {
            graph.close();
            throw e;
        }
    }

    Engine engine() {
        return engine;
    }

    int count() {
        return Arrays.stream(groups).mapToInt(group -> group.length).sum();
    }

    /** Null if these values need the general form. */
    @Nullable
    StackWriter write(Tensor[] values, List<Handle> state) {
        for (Tensor value : values) {
            if (value == null || value.dtype() == DType.STRING) {
                return null;
            }
        }
        StackWriter stack = new StackWriter(state.size() + others.length + groups.length);
        for (Handle value : state) {
            stack.add(value);
        }
        for (int other : others) {
            stack.add(values[other]);
        }
        for (int[] group : groups) {
            Tensor stacked = stack(values, group);
            if (stacked == null) {
                return null;
            }
            stack.add(stacked);
        }
        return stack;
    }

    private static @Nullable Tensor stack(Tensor[] values, int[] group) {
        Tensor first = values[group[0]];
        long[] shape = Tensors.shape(first);
        if (first.size() > MAX_SIZE || shape.length == Shapes.MAX_RANK) {
            return null;
        }
        int length = Tensors.storage(first).length();
        Storage data = Tensors.allocate(first.dtype(), first.size() * group.length);
        for (int i = 0; i < group.length; i++) {
            Tensor member = values[group[i]];
            if (member.dtype() != first.dtype() || !Arrays.equals(Tensors.shape(member), shape)) {
                return null;
            }
            System.arraycopy(Tensors.data(member), 0, data.array(), i * length, length);
        }
        long[] stacked = new long[1 + shape.length];
        stacked[0] = group.length;
        System.arraycopy(shape, 0, stacked, 1, shape.length);
        return Tensors.adopt(first.dtype(), stacked, data);
    }

    @Override
    public void close() {
        engine.close();
    }
}
