package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;
import static dev.tenon.torch.internal.lowering.LibtorchOperation.replaceLeaves;

import dev.tenon.DType;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.OperatorTrait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** One walk through a {@link Listing}, for one set of input shapes. Closing it frees the constants that it computed. */
final class Interpreter implements AutoCloseable {
    private final GraphBuilder graph;
    private final List<@Nullable Object> slots;
    private final Handles temporaries = new Handles();
    private final InvariantResults invariants;

    /** The results of the instructions that depend on the weights alone, which all plans share, and their handles. */
    record InvariantResults(Map<Instruction, List<@Nullable Object>> byInstruction, Handles handles) {}

    Interpreter(Listing listing, GraphBuilder graph, InvariantResults invariants) {
        this.graph = graph;
        this.invariants = invariants;
        slots = new ArrayList<>(Collections.nCopies(listing.slotCount(), null));
        listing.constants()
                .forEach((slot, constant) -> slots.set(
                        slot, trace(Collections.singletonList(constant)).getFirst()));
    }

    /** Whether a plan can contain the instruction if its arguments are computed. */
    static boolean covers(Instruction instruction) {
        String kind = instruction.schema != null && writesFirstArgument(instruction.schema)
                ? toFunctionalName(instruction.kind)
                : instruction.kind;
        return Containers.covers(instruction) || Rules.find(kind) != null || LibtorchOperation.isAllowed(kind);
    }

    /** The items of a list of tensors, which are added to {@code owner}. */
    static List<Handle> unpack(Handle list, Handles owner) {
        long length =
                (Long) Objects.requireNonNull(Operator.named("aten::len.t").get(list));
        List<Handle> items = new ArrayList<>();
        for (long i = 0; i < length; i++) {
            items.add(owner.add(Operator.named("aten::__getitem__.t").keep(list, i)));
        }
        return items;
    }

    /** Returns the results of {@code body}, with its parameters in the first slots. */
    List<@Nullable Object> run(Instruction.Body body, List<?> parameters) {
        Collections.copy(slots, parameters);
        for (Instruction instruction : body.instructions()) {
            List<@Nullable Object> arguments = new ArrayList<>(instruction.inputs.length);
            for (int input : instruction.inputs) {
                arguments.add(slots.get(input));
            }
            List<?> results = evaluate(instruction, arguments);
            require(
                    !instruction.kind.endsWith("Unpack") || results.size() == instruction.outputs.length,
                    "a list of the expected length");
            for (int i = 0; i < instruction.outputs.length; i++) {
                slots.set(instruction.outputs[i], i < results.size() ? results.get(i) : Boxed.Opaque.VALUE);
            }
        }
        List<@Nullable Object> results = new ArrayList<>();
        body.outputs().forEach(output -> results.add(slots.get(output)));
        return results;
    }

    private List<?> evaluate(Instruction instruction, List<@Nullable Object> arguments) {
        String kind = instruction.kind;
        if (kind.equals("prim::If")) {
            require(arguments.getFirst() instanceof Boolean, "a known condition");
            return run(instruction.branches.get(Boolean.TRUE.equals(arguments.getFirst()) ? 0 : 1), List.of());
        }
        if (Containers.covers(instruction)) {
            return Containers.evaluate(kind, arguments);
        }
        Schema schema = instruction.schema;
        if (schema == null || schema.arguments().size() != arguments.size() || kind.equals("prim::RaiseException")) {
            throw new UnsupportedGraphException("the executor lacks " + kind);
        }
        if (Metadata.isQuery(kind) && arguments.getFirst() instanceof TracedTensor tensor) {
            return List.of(Metadata.answer(kind, tensor, arguments.size() > 1 ? arguments.get(1) : null));
        }
        if (Metadata.isFactory(kind)
                && arguments.getFirst() instanceof TracedTensor tensor
                && tensor.constant() == null) {
            arguments.set(
                    0, GraphBuilder.createZeros(tensor.dtype(), kind.endsWith("_like") ? tensor.shape() : new int[0]));
        }
        List<TracedTensor> tensors = listTensors(arguments);
        require(
                tensors.stream().noneMatch(TracedTensor::isStale),
                "no read of a tensor after a write through a view of it");
        Call call = new Call(graph, schema, arguments);
        boolean allConstant = tensors.stream().allMatch(tensor -> tensor.constant() != null);
        if (writesFirstArgument(schema) && !(allConstant && call.first().isWritableConstant())) {
            return List.of(overwrite(call));
        }
        for (int i = 0; i < arguments.size(); i++) {
            boolean writes = Effects.writes(schema, i, flag -> !call.isTrue(flag)) && arguments.get(i) != null;
            require(!writes || (i == 0 && writesFirstArgument(schema)), "writes to an operator's first argument alone");
        }
        // The rule of an operator that may be random, such as attention, refuses the calls that are.
        boolean folds = allConstant && !keepsWeight(instruction, call) && !OperatorTrait.RANDOM.appliesTo(kind);
        List<?> results = folds ? fold(instruction, call, tensors) : lower(call);
        recordAliases(call, results);
        return results;
    }

    /** A view of a weight whose arguments depend on the shapes, such as a cast to an input's dtype, stays a weight. */
    private static boolean keepsWeight(Instruction instruction, Call call) {
        return !instruction.isInvariant
                && Rules.isView(instruction.kind)
                && call.arguments().getFirst() instanceof TracedTensor tensor
                && tensor.constant() instanceof ConstantTensor constant
                && constant.isPersistent()
                && constant.dtype() == DType.FLOAT32
                && constant.shape().length > 0;
    }

    private List<?> lower(Call call) {
        String kind = call.schema().name();
        Function<Call, Object> rule = Rules.find(kind);
        if (rule != null) {
            try {
                Object result = rule.apply(call);
                return trace(result instanceof Rules.Results(List<Value> values) ? values : List.of(result));
            } catch (UnsupportedGraphException e) {
                if (!LibtorchOperation.isAllowed(kind)) {
                    throw new UnsupportedGraphException(kind + ": " + e.getMessage());
                }
            }
        }
        require(LibtorchOperation.isAllowed(kind), "a graph without " + kind + " on computed values");
        return trace(LibtorchOperation.add(call));
    }

    /** Runs an operator such as {@code aten::add_} as {@code aten::add}, whose result becomes the tensor's value. */
    private TracedTensor overwrite(Call call) {
        Schema schema = call.schema();
        TracedTensor target = call.first();
        Operator functional = Operator.find(
                toFunctionalName(schema.name()) + (schema.overload().isEmpty() ? "" : "." + schema.overload()));
        if (functional == null
                || target.isReadOnly()
                || !listArgumentTypes(functional.schema()).equals(listArgumentTypes(schema))) {
            throw new UnsupportedGraphException("the executor lacks this use of " + schema.fullName());
        }
        Value result = call.cast(
                        lower(new Call(graph, functional.schema(), call.arguments()))
                                .getFirst(),
                        TracedTensor.class)
                .toValue(graph);
        require(
                result.dtype() == target.dtype() && Arrays.equals(result.shape(), target.shape()),
                "a write that keeps the shape and dtype");
        target.overwrite(result);
        return target;
    }

    /** Computes an operator on constants now. */
    private List<?> fold(Instruction instruction, Call call, List<TracedTensor> tensors) {
        Schema schema = call.schema();
        List<@Nullable Object> known = invariants.byInstruction.get(instruction);
        if (known != null) {
            return trace(known);
        }
        require(Effects.isKnown(schema), "a graph without " + schema.name());
        // A factory's result may be written later, so it is never shared.
        boolean persistent = instruction.isInvariant
                && !tensors.isEmpty()
                && tensors.stream()
                        .allMatch(tensor ->
                                Objects.requireNonNull(tensor.constant()).isPersistent());
        Handles owner = persistent ? invariants.handles : temporaries;
        List<@Nullable Object> arguments = replaceLeaves(
                call.arguments(),
                argument -> argument instanceof TracedTensor tensor
                        ? Objects.requireNonNull(tensor.constant()).retain(graph)
                        : argument);
        List<Handle> handles = LibtorchOperation.getOperator(schema).keepAll(arguments, 1);
        handles.forEach(owner::add);
        List<@Nullable Object> results = new ArrayList<>();
        for (Handle handle : handles) {
            TorchType type = schema.returns().get(results.size()).type();
            if (handle.isTensor()) {
                results.add(new ConstantTensor(handle, persistent));
            } else if (type.equals(TorchType.listOf(TorchType.TENSOR))) {
                results.add(unpack(handle, owner).stream()
                        .map(item -> new ConstantTensor(item, persistent))
                        .toList());
            } else {
                Object value = handle.read();
                results.add(value instanceof Boxed.ListOf list ? list.items() : value);
                require(
                        !(value instanceof Boxed.Tuple || value instanceof Boxed.Dict),
                        "no tuple or dict from an operator");
            }
        }
        if (persistent) {
            invariants.byInstruction.put(instruction, results);
        }
        return trace(results);
    }

    private static void recordAliases(Call call, List<?> results) {
        for (int i = 0; i < call.arguments().size(); i++) {
            Object argument = call.arguments().get(i);
            if (Effects.mayAlias(call.schema(), i, argument instanceof List<?> list ? list.size() : -1)) {
                for (TracedTensor source : listTensors(Collections.singletonList(argument))) {
                    listTensors(results).forEach(result -> result.shareMemoryWith(source));
                }
            }
        }
    }

    private static List<@Nullable Object> trace(List<?> items) {
        return replaceLeaves(items, item -> switch (item) {
            case ConstantTensor constant -> new TracedTensor(constant);
            case Value value -> new TracedTensor(value);
            case null, default -> item;
        });
    }

    private static List<TracedTensor> listTensors(List<?> items) {
        List<TracedTensor> tensors = new ArrayList<>();
        for (Object item : items) {
            switch (item) {
                case TracedTensor tensor -> tensors.add(tensor);
                case List<?> list -> tensors.addAll(listTensors(list));
                case Boxed.Opaque _, Boxed.Tuple _, Boxed.Dict _ ->
                    throw new UnsupportedGraphException("the executor lacks an operator's argument");
                case null, default -> {}
            }
        }
        return tensors;
    }

    private static boolean writesFirstArgument(Schema schema) {
        return !schema.arguments().isEmpty()
                && schema.arguments().getFirst().written()
                && schema.arguments().getFirst().type().equals(TorchType.TENSOR);
    }

    private static List<TorchType> listArgumentTypes(Schema schema) {
        return schema.arguments().stream().map(argument -> argument.type()).toList();
    }

    private static String toFunctionalName(String kind) {
        return kind.endsWith("_") && !kind.endsWith("__") ? kind.substring(0, kind.length() - 1) : kind + " in place";
    }

    @Override
    public void close() {
        temporaries.close();
    }
}
