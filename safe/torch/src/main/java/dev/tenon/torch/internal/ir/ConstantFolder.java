package dev.tenon.torch.internal.ir;

import dev.tenon.TenonException;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Evaluates the nodes whose inputs are constant, and inlines the branches whose conditions are. It stands in for
 * libtorch's pass, which trusts schemas, and so shares between calls a tensor that is written through an undeclared alias.
 */
final class ConstantFolder {
    /** Whether a value is the same on every call if the inputs of its node are. */
    private final Predicate<Value> isImmutable;

    private boolean removedBranch;

    private ConstantFolder(Predicate<Value> isImmutable) {
        this.isImmutable = isImmutable;
    }

    static void fold(Graph graph, boolean tensorsToo) {
        ConstantFolder folder;
        // A removed branch may have held the only write to a value.
        do {
            AliasAnalysis aliases = tensorsToo ? new AliasAnalysis(graph) : null;
            folder = new ConstantFolder(
                    value -> !Effects.isMutable(value.type()) || (aliases != null && !aliases.isWritten(value)));
            folder.foldBlock(graph.block());
            graph.removeDeadCode();
        } while (tensorsToo && folder.removedBranch);
    }

    /** Returns false if the block always fails. What follows a failed check may be unsafe to evaluate. */
    private boolean foldBlock(Block block) {
        for (Node node : block.nodes()) {
            if (node.is("prim::RaiseException") || !foldNode(node)) {
                return false;
            }
        }
        return true;
    }

    private boolean foldNode(Node node) {
        if (node.is("prim::If") && node.input(0).literal() instanceof Boolean condition) {
            Block taken = node.blocks().get(condition ? 0 : 1);
            boolean completes = foldBlock(taken);
            taken.nodes().forEach(inner -> inner.raw().moveBefore(node.raw()));
            removeBranch(node, taken.outputs());
            return completes;
        }
        if (node.is("prim::Loop")
                && (Boolean.FALSE.equals(node.input(1).literal())
                        || (node.input(0).literal() instanceof Long count && count <= 0))) {
            removeBranch(node, node.inputs().subList(2, node.inputs().size()));
        } else if (node.is("prim::TupleUnpack") && node.input(0).node().is("prim::TupleConstruct")) {
            // Analyses don't tell the items of a tuple apart.
            replaceOutputs(node, node.input(0).node().inputs());
        } else if (isFoldable(node)) {
            replaceWithConstants(node);
        } else {
            node.blocks().forEach(this::foldBlock);
        }
        return true;
    }

    private void removeBranch(Node node, List<Value> results) {
        replaceOutputs(node, results);
        removedBranch = true;
    }

    private static void replaceOutputs(Node node, List<Value> results) {
        node.outputs().forEach(output -> output.replaceWith(results.get(output.index())));
        node.destroy();
    }

    private boolean isFoldable(Node node) {
        List<Value> inputs = node.inputs();
        // An operator without arguments reads a mode of the thread or of the process.
        return (!inputs.isEmpty() || node.is("prim::ListConstruct"))
                && inputs.stream().allMatch(Value::isConstant)
                && node.blocks().isEmpty()
                && !Effects.hasSideEffects(node)
                && !OperatorTrait.RANDOM.appliesTo(node.kind())
                && Stream.concat(inputs.stream(), node.outputs().stream())
                        .allMatch(value -> isPlainData(value.type()) && isImmutable.test(value));
    }

    private static boolean isPlainData(TorchType type) {
        return switch (type.kind()) {
            case OBJECT, OTHER, GENERATOR -> false;
            default -> type.elements().stream().allMatch(ConstantFolder::isPlainData);
        };
    }

    private static void replaceWithConstants(Node node) {
        try (Handles scratch = new Handles()) {
            List<Handle> results = evaluate(node, scratch);
            for (int i = 0; i < results.size(); i++) {
                replaceWithConstant(node.outputs().get(i), results.get(i));
            }
        }
        if (node.outputs().stream().noneMatch(Value::isUsed)) {
            node.remove();
        }
    }

    private static void replaceWithConstant(Value output, Handle result) {
        boolean acceptsNone = output.kind() == TorchType.Kind.OPTIONAL || output.kind() == TorchType.Kind.NONE;
        if (output.isUsed()
                && (acceptsNone || !result.isNone())
                && Builder.before(output.node()).tryConstant(result) instanceof Value constant) {
            if (result.isNone()) {
                constant.copyTypeFrom(output);
            }
            output.replaceWith(constant);
        }
    }

    /** Returns no results if the node fails: it stays, and fails the calls that reach it. */
    private static List<Handle> evaluate(Node node, Handles scratch) {
        try (Graph single = Graph.create()) {
            List<Value> parameters = new ArrayList<>();
            StackWriter stack = new StackWriter(node.inputs().size());
            for (Value input : node.inputs()) {
                parameters.add(single.block().addInput(TorchType.ANY));
                parameters.getLast().copyTypeFrom(input);
                Handle argument = input.constant();
                if (argument == null) {
                    return List.of();
                }
                stack.add(scratch.add(argument));
            }
            Node copy = Builder.atEndOf(single.block()).standingIn(node).bare(node.kind(), parameters);
            for (Value output : node.outputs()) {
                Value result = copy.addOutput(TorchType.ANY);
                result.copyTypeFrom(output);
                single.block().addOutput(result);
            }
            try (Routine routine = single.compile()) {
                return routine.call(stack, Stacks.KEEP, 1).handles().stream()
                        .map(scratch::add)
                        .toList();
            }
        } catch (TenonException _) {
            return List.of();
        }
    }
}
