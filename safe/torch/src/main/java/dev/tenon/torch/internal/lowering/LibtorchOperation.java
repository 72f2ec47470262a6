package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.ForeignOperation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.OperatorTrait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/** An ATen operator without a rule, which a plan calls on copies of its operands. Immutable. */
final class LibtorchOperation implements ForeignOperation {
    /**
     * With the pointwise ones, the operators that a plan may call. They check their own arguments, ignore strides, and
     * take time in proportion to their operands.
     */
    private static final Set<String> ALLOWED =
            Set.of(("__and__ __or__ __xor__ _log_softmax _safe_softmax _to_copy adaptive_avg_pool2d adaptive_max_pool1d"
                            + " adaptive_max_pool2d all amax amin any argmax argmin argsort cat cosine_similarity cumsum diff"
                            + " flip gather index linalg_norm linalg_vector_norm log_softmax logsumexp masked_fill max mean min"
                            + " norm pad pixel_shuffle pixel_unshuffle prod reflection_pad1d reflection_pad2d replication_pad1d"
                            + " replication_pad2d select_scatter slice_scatter sort stack std std_mean sum to topk tril triu"
                            + " type_as unfold upsample_bicubic2d upsample_bilinear2d upsample_nearest2d var var_mean where")
                    .split(" ", -1));

    private final Operator operator;
    private final List<@Nullable Object> arguments;

    /** Stands in the arguments for one of the inputs of {@link #run}. */
    private record Placeholder(int index) {}

    private LibtorchOperation(Operator operator, List<@Nullable Object> arguments) {
        this.operator = operator;
        this.arguments = arguments;
    }

    static boolean isAllowed(String kind) {
        return kind.startsWith("aten::")
                && !OperatorTrait.RANDOM.appliesTo(kind)
                && (OperatorTrait.POINTWISE.appliesTo(kind) || ALLOWED.contains(kind.substring("aten::".length())));
    }

    /** Adds {@code call} to its graph, after running it once on zeros to learn its results' dtypes and shapes. */
    static List<Value> add(Call call) {
        List<Value> inputs = new ArrayList<>();
        LibtorchOperation operation =
                new LibtorchOperation(getOperator(call.schema()), replaceLeaves(call.arguments(), argument -> {
                    if (!(argument instanceof TracedTensor tensor)) {
                        return argument;
                    }
                    if (tensor.constant() instanceof ConstantTensor constant && constant.isPersistent()) {
                        return constant.retain(call.graph());
                    }
                    if (tensor.constant() instanceof ConstantTensor constant && constant.shape().length == 0) {
                        return constant.read(call.graph());
                    }
                    inputs.add(tensor.toValue(call.graph()));
                    return new Placeholder(inputs.size() - 1);
                }));
        if (OperatorTrait.POINTWISE.appliesTo(call.schema().name())
                && call.schema().returns().size() == 1
                && call.schema().returns().getFirst().type().equals(TorchType.TENSOR)) {
            return call.graph().addPointwiseForeign(operation, inputs);
        }
        List<Tensor> examples = operation.run(inputs.stream()
                .map(input -> GraphBuilder.createZeros(input.dtype(), input.shape()))
                .toList());
        require(
                examples.size() == call.schema().returns().size(),
                "tensors as the results of " + call.schema().name());
        return call.graph().addForeign(operation, inputs, examples);
    }

    static Operator getOperator(Schema schema) {
        return Operator.named(schema.fullName());
    }

    /** A copy of {@code items}, and of the lists in it, with {@code replacement} applied to everything else. */
    static List<@Nullable Object> replaceLeaves(List<?> items, UnaryOperator<@Nullable Object> replacement) {
        List<@Nullable Object> replaced = new ArrayList<>(items.size());
        for (Object item : items) {
            replaced.add(item instanceof List<?> list ? replaceLeaves(list, replacement) : replacement.apply(item));
        }
        return replaced;
    }

    @Override
    public List<Tensor> run(List<Tensor> inputs) {
        List<@Nullable Object> bound = replaceLeaves(
                arguments, argument -> argument instanceof Placeholder(int index) ? inputs.get(index) : argument);
        if (operator.schema().returns().size() == 1) {
            return operator.get(bound.toArray()) instanceof Tensor result ? List.of(result) : List.of();
        }
        try (Handles scratch = new Handles()) {
            List<Handle> results = operator.keepAll(bound, 1);
            results.forEach(scratch::add);
            return results.stream()
                    .map(Handle::read)
                    .filter(Tensor.class::isInstance)
                    .map(Tensor.class::cast)
                    .toList();
        }
    }

    @Override
    public String toString() {
        return operator.schema().fullName();
    }
}
