package dev.tenon.torch.internal.ir;

import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jetbrains.annotations.Nullable;

/**
 * What one operator writes, and what its results share memory with. A result may share memory with every argument unless
 * an allowlist says otherwise. The methods that take a {@link Schema} serve graphs that are not yet libtorch's.
 */
public final class Effects {
    /** libtorch's own operators, and those that Tenon defines. */
    private static final Set<String> KNOWN_NAMESPACES = Set.of(
            "aten", "prim", "quantized", "_quantized", "mkldnn", "mkl", "onednn", "prepacked", "sparse", "tenon");

    /** The overload name of Tenon's implementations of other libraries' operators, which all allocate their results. */
    public static final String TENON_OVERLOAD = "tenon";

    /** Nodes that the interpreter runs itself, and that only move references. */
    private static final Set<String> STRUCTURAL = Set.of(
            "prim::Constant",
            "prim::If",
            "prim::Loop",
            "prim::ListConstruct",
            "prim::ListUnpack",
            "prim::TupleConstruct",
            "prim::TupleUnpack",
            "prim::TupleIndex",
            "prim::TupleSlice",
            "prim::DictConstruct",
            "prim::CreateObject",
            "prim::GetAttr",
            "prim::SetAttr",
            "prim::ModuleContainerIndex",
            "prim::isinstance",
            "prim::unchecked_cast",
            "prim::tolist",
            "prim::Print",
            "prim::Uninitialized",
            "aten::warn");

    /** Composite operators whose result may be their first argument or a view of it, but never another argument. */
    private static final Set<String> ALIASES_FIRST_ARGUMENT = Set.of(
            "aten::type_as",
            "aten::dropout",
            "aten::feature_dropout",
            "aten::alpha_dropout",
            "aten::feature_alpha_dropout",
            "aten::native_dropout",
            "aten::align_as");

    /** These make their first argument a view of another. */
    private static final Set<String> REBINDING = Set.of("aten::set_", "aten::set_data");

    private Effects() {}

    /** Whether an operator's writes are all known. A custom operator may write more than its schema declares. */
    public static boolean isKnown(Schema schema) {
        return schema.overload().equals(TENON_OVERLOAD)
                || KNOWN_NAMESPACES.contains(
                        schema.name().substring(0, schema.name().indexOf(':')));
    }

    /**
     * Whether an operator writes to an argument, or to the tensors in it.
     *
     * @param isFalse whether the argument with a given name is the constant false
     */
    public static boolean writes(Schema schema, int index, Predicate<String> isFalse) {
        Argument argument = schema.arguments().get(index);
        if (argument.written()) {
            return true;
        }
        // Normalizations update their running statistics without declaring it.
        if (!argument.name().equals("running_mean") && !argument.name().equals("running_var")) {
            return schema.name().equals("aten::set_data") && index == 0;
        }
        for (String flag : List.of("training", "train", "use_input_stats")) {
            if (schema.indexOf(flag) >= 0) {
                return !schema.name().endsWith("_functional") && !isFalse.test(flag);
            }
        }
        return schema.name().endsWith("_stats") || schema.name().endsWith("_stats_with_counts");
    }

    /**
     * Whether a result of an operator may be, view or contain an argument or its items.
     *
     * @param itemCount the length of the argument if it is a list of known length, or else -1
     */
    public static boolean mayAlias(Schema schema, int index, int itemCount) {
        Argument argument = schema.arguments().get(index);
        if (!isMutable(argument.type()) || schema.returns().stream().noneMatch(result -> isMutable(result.type()))) {
            return false;
        }
        if (!isKnown(schema) || isGeneric(argument.type()) || REBINDING.contains(schema.name())) {
            return true;
        }
        if (schema.returns().stream().anyMatch(Argument::aliased)) {
            return argument.aliased();
        }
        if (ALIASES_FIRST_ARGUMENT.contains(schema.name())) {
            return index == 0;
        }
        boolean multiplies = schema.name().equals("aten::einsum") && itemCount > 1;
        return argument.type().mayHoldTensors()
                && schema.returns().stream().anyMatch(result -> result.type().mayHoldTensors())
                && !multiplies
                && !isAllocating(schema);
    }

    private static boolean isAllocating(Schema schema) {
        return OperatorTrait.ALLOCATING.appliesTo(schema.name())
                || schema.overload().equals(TENON_OVERLOAD)
                || schema.name().startsWith("tenon::");
    }

    /** Whether the node may run any code: a custom operator, or a call that was not inlined. */
    public static boolean isOpaque(Node node) {
        if (STRUCTURAL.contains(node.kind())) {
            return false;
        }
        Schema schema = node.schema();
        return schema == null || !isKnown(schema);
    }

    /** The tensors, lists and dicts that a node is known to change in place. See also {@link #isOpaque}. */
    public static List<Value> writes(Node node) {
        Schema schema = findSchema(node);
        if (schema == null) {
            return List.of();
        }
        List<Value> written = new ArrayList<>();
        for (int i = 0; i < schema.arguments().size(); i++) {
            if (writes(schema, i, flag -> Boolean.FALSE.equals(node.input(flag).literal()))
                    && !node.input(i).isNone()) {
                written.add(node.input(i));
            }
        }
        return written;
    }

    /** Whether a write changes the values in tensors, and not which items a container has. */
    public static boolean writesTensors(Node node, Value written) {
        TorchType type = written.type().required();
        Schema schema = findSchema(node);
        return type.kind() == TorchType.Kind.TENSOR
                || (schema != null && type.mayHoldTensors() && schema.text().contains("!)[]"));
    }

    /** Whether the node keeps references to its other inputs in its first. */
    public static boolean storesInFirstInput(Node node) {
        return node.is("prim::SetAttr")
                || REBINDING.contains(node.kind())
                || writes(node).stream().anyMatch(written -> !writesTensors(node, written));
    }

    /** The inputs that the outputs of a node without blocks may be, view or contain. */
    public static List<Value> sharedWithOutputs(Node node) {
        Schema schema = findSchema(node);
        List<Value> inputs = node.inputs();
        if (schema == null || inputs.size() != schema.arguments().size()) {
            return inputs;
        }
        List<Value> shared = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            Node producer = inputs.get(i).node();
            boolean fixedLength =
                    producer.is("prim::ListConstruct") && inputs.get(i).uses().size() == 1;
            if (mayAlias(schema, i, fixedLength ? producer.inputs().size() : -1)) {
                shared.add(inputs.get(i));
            }
        }
        return shared;
    }

    /** Whether the outputs of a node are new, and it writes to nothing. */
    public static boolean allocatesOutputs(Node node) {
        return findSchema(node) instanceof Schema schema
                && isKnown(schema)
                && isAllocating(schema)
                && writes(node).isEmpty()
                && sharedWithOutputs(node).isEmpty();
    }

    /** Whether running the node can be observed other than through its outputs. Its blocks are not considered. */
    public static boolean hasSideEffects(Node node) {
        return isOpaque(node)
                || node.raw().hasSideEffects()
                || !writes(node).isEmpty()
                // A node without a result is a check or an assignment.
                || (node.outputs().isEmpty() && node.blocks().isEmpty());
    }

    /** Whether a value of this type is, or holds, something that can be changed in place. */
    public static boolean isMutable(TorchType type) {
        return switch (type.kind()) {
            case LIST, DICT -> true;
            case TUPLE, OPTIONAL, UNION -> type.elements().stream().anyMatch(Effects::isMutable);
            default -> type.mayHoldTensors();
        };
    }

    /** Whether a type in a schema stands for values of any type. */
    public static boolean isGeneric(TorchType type) {
        return type.kind() == TorchType.Kind.VARIABLE
                || type.kind() == TorchType.Kind.ANY
                || type.elements().stream().anyMatch(Effects::isGeneric);
    }

    /** Null also for a node that only moves references, whatever libtorch has registered for it. */
    public static @Nullable Schema findSchema(Node node) {
        return STRUCTURAL.contains(node.kind()) ? null : node.schema();
    }
}
