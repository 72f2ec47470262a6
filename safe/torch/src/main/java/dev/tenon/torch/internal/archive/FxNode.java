package dev.tenon.torch.internal.archive;

import dev.tenon.support.Names;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * One call in an exported graph.
 *
 * @param target such as {@code torch.ops.aten.add.Tensor} or {@code _operator.mul}
 * @param inputs the arguments that were given; the rest take their defaults
 */
public record FxNode(String target, List<Input> inputs, List<Operand> outputs, Origin metadata) {
    /** An argument under its name in the operator's schema; a higher-order operator's have no names. */
    public record Input(String name, Operand arg) {
        public Input {
            Objects.requireNonNull(name);
            Objects.requireNonNull(arg);
        }
    }

    /**
     * Where a node came from. Either part may be empty.
     *
     * @param module the class of the innermost module, such as {@code torch.nn.modules.dropout.Dropout}
     * @param place the innermost line of the author's code, such as {@code model.py:12: return x + y}
     */
    public record Origin(String module, String place) {}

    public FxNode {
        Objects.requireNonNull(target);
        Objects.requireNonNull(metadata);
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
    }

    /** The argument of that name, if it was given. */
    public @Nullable Operand argument(String name) {
        for (Input input : inputs) {
            if (input.name().equals(name)) {
                return input.arg();
            }
        }
        return null;
    }

    /** The argument at a position, which must have been given. */
    public Operand argument(int position) {
        if (position >= inputs.size()) {
            throw Refusals.corrupt(Names.quote(target) + " lacks an argument");
        }
        return inputs.get(position).arg();
    }

    /** The value of an argument that was given as a literal; otherwise null. */
    public @Nullable Object literal(String name) {
        return argument(name) instanceof Operand.Literal literal ? literal.value() : null;
    }

    public List<Operand> arguments() {
        return inputs.stream().map(Input::arg).toList();
    }

    public List<FxGraph> subgraphs() {
        return inputs.stream()
                .map(Input::arg)
                .filter(Operand.Subgraph.class::isInstance)
                .map(operand -> ((Operand.Subgraph) operand).graph())
                .toList();
    }
}
