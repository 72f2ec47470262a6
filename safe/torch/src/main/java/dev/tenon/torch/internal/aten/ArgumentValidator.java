package dev.tenon.torch.internal.aten;

import dev.tenon.raw.torch.Stacks;
import dev.tenon.support.Shapes;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.guard.Guards;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** Refuses, for one overload, the arguments that libtorch doesn't check and that would end the process. */
public final class ArgumentValidator {
    private static final Set<String> SHAPES = Set.of("size", "shape", "output_size", "repeats");

    private final Operator operator;
    private final List<Precondition> preconditions;
    private final int[] shapes;
    private final int roundingMode;
    private final boolean alwaysGuarded;
    private volatile @Nullable Routine guards;

    public ArgumentValidator(Operator operator) {
        Schema schema = operator.schema();
        this.operator = operator;
        preconditions = Precondition.of(schema);
        shapes = IntStream.range(0, schema.arguments().size())
                .filter(i -> SHAPES.contains(schema.arguments().get(i).name()))
                .toArray();
        roundingMode = schema.indexOf("rounding_mode");
        alwaysGuarded = schema.name().startsWith("aten::lcm") || Guards.covers(schema.name());
    }

    public void check(List<@Nullable Object> arguments, int threads) {
        for (Precondition precondition : preconditions) {
            if (!precondition.holds().test(new Precondition.Call(operator.schema(), arguments))) {
                throw new IllegalArgumentException("the operator " + precondition.requirement());
            }
        }
        for (int position : shapes) {
            // A result that is too large to return would first be filled, which can exhaust the computer's memory.
            if (arguments.get(position) instanceof List<?> sizes) {
                Shapes.size(sizes.stream()
                        .mapToLong(size -> size instanceof Long whole && whole != -1 ? whole : 1)
                        .toArray());
            }
        }
        if (alwaysGuarded || (roundingMode >= 0 && "trunc".equals(arguments.get(roundingMode)))) {
            StackWriter stack = new StackWriter(arguments.size());
            for (int i = 0; i < arguments.size(); i++) {
                stack.add(operator.schema().arguments().get(i).type().conform(arguments.get(i)));
            }
            guards().call(stack, Stacks.NAMES_OFF, threads);
        }
    }

    /** The guards that a model's graph gets for this operator, without the operator. */
    private synchronized Routine guards() {
        if (guards == null) {
            try (Graph graph = Graph.create()) {
                List<Value> inputs = operator.schema().arguments().stream()
                        .map(argument -> graph.block().addInput(argument.type()))
                        .toList();
                Node guarded = Builder.atEndOf(graph.block()).node(operator, inputs);
                Guards.add(graph);
                // A check that reads the result needs the operator too.
                if (guarded.outputs().stream().noneMatch(Value::isUsed)) {
                    guarded.destroy();
                }
                guards = graph.compile();
            }
        }
        return guards;
    }
}
