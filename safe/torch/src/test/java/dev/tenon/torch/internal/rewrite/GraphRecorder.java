package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** Runs operators on example tensors, and appends those that succeed to a graph. It owns neither. */
record GraphRecorder(Graph graph, Handles examples) {
    /** A value of the graph, and what it holds for the example input. */
    record Traced(Value value, Handle example) {
        long size(int axis) {
            List<Long> shape = example.shape();
            return shape.isEmpty() ? 1 : shape.get(Math.floorMod(axis, shape.size()));
        }

        int rank() {
            return example.shape().size();
        }
    }

    Traced addInput(Handle example) {
        return new Traced(graph.block().addInput(TorchType.TENSOR), examples.run("aten::clone", example));
    }

    /** The first result. Throws, and appends nothing, if the operator refuses the examples. */
    Traced call(String name, @Nullable Object... arguments) {
        return callAll(name, arguments).getFirst();
    }

    List<Traced> callAll(String name, @Nullable Object... arguments) {
        Operator operator = Operator.named("aten::" + name);
        List<Handle> results = operator.keepAll(unwrap(Arrays.asList(arguments), Traced::example), 1);
        results.forEach(examples::add);
        List<Value> outputs = Builder.atEndOf(graph.block())
                .node(operator, unwrap(Arrays.asList(arguments), Traced::value))
                .outputs();
        return outputs.stream()
                .map(output -> new Traced(output, results.get(output.index())))
                .toList();
    }

    private static List<@Nullable Object> unwrap(List<?> arguments, Function<Traced, Object> part) {
        List<@Nullable Object> unwrapped = new ArrayList<>();
        for (Object argument : arguments) {
            unwrapped.add(
                    switch (argument) {
                        case Traced traced -> part.apply(traced);
                        case List<?> items -> unwrap(items, part);
                        case null, default -> argument;
                    });
        }
        return unwrapped;
    }
}
