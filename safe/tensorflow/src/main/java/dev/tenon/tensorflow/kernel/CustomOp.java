package dev.tenon.tensorflow.kernel;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.support.Checks;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.AttrKind;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.kernel.KernelRegistry;
import dev.tenon.tensorflow.internal.kernel.NodeKernel;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * The definition of an op with a CPU kernel on the JVM. Immutable: each method returns a longer definition, and {@link
 * #register} ends it. A bad definition is an {@link IllegalArgumentException}.
 */
public final class CustomOp {
    private final OpDef definition;

    private CustomOp(OpDef definition) {
        this.definition = definition;
    }

    /** Starts an op. Its name is in CamelCase, and those of its inputs and outputs in snake_case. */
    public static @NotNull CustomOp named(@NotNull String name) {
        return new CustomOp(OpDef.newBuilder()
                .setName(Checks.requireNonNull(name, "name"))
                .setIsStateful(true)
                .build());
    }

    /** Adds an input of one type. */
    public @NotNull CustomOp input(@NotNull String name, @NotNull DType dtype) {
        return change(op -> op.addInputArg(argument(name, dtype)));
    }

    /** Adds an input whose type is a {@link #typeAttribute}, or a list of inputs whose types are a list attribute. */
    public @NotNull CustomOp input(@NotNull String name, @NotNull String typeAttribute) {
        return change(op -> op.addInputArg(argument(name, typeAttribute)));
    }

    /** Adds an output of one type. */
    public @NotNull CustomOp output(@NotNull String name, @NotNull DType dtype) {
        return change(op -> op.addOutputArg(argument(name, dtype)));
    }

    /** Adds an output whose type is a {@link #typeAttribute}, or a list of outputs whose types are a list attribute. */
    public @NotNull CustomOp output(@NotNull String name, @NotNull String typeAttribute) {
        return change(op -> op.addOutputArg(argument(name, typeAttribute)));
    }

    /** Adds an attribute that names a type: one of those given, or any if none is. */
    public @NotNull CustomOp typeAttribute(@NotNull String name, @NotNull DType @NotNull ... allowed) {
        OpDef.AttrDef.Builder attribute = attribute(name, AttrKind.TYPE, false, null);
        if (Checks.requireNonNull(allowed, "allowed").length > 0) {
            attribute.setAllowedValues(encode(AttrKind.TYPE, true, allowed));
        }
        return change(op -> op.addAttr(attribute));
    }

    /** Adds an attribute that every use of the op must set. */
    public @NotNull CustomOp attribute(@NotNull String name, @NotNull AttrKind kind) {
        return change(op -> op.addAttr(attribute(name, kind, false, null)));
    }

    /** Adds an attribute with a default, given as for {@link dev.tenon.tensorflow.EagerOp#attribute}. */
    public @NotNull CustomOp attribute(@NotNull String name, @NotNull AttrKind kind, @NotNull Object byDefault) {
        return change(op -> op.addAttr(attribute(name, kind, false, Checks.requireNonNull(byDefault, "byDefault"))));
    }

    /** Adds a list attribute that every use of the op must set. */
    public @NotNull CustomOp listAttribute(@NotNull String name, @NotNull AttrKind kind) {
        return change(op -> op.addAttr(attribute(name, kind, true, null)));
    }

    /** Adds a list attribute with a default: a list or an array. */
    public @NotNull CustomOp listAttribute(@NotNull String name, @NotNull AttrKind kind, @NotNull Object byDefault) {
        return change(op -> op.addAttr(attribute(name, kind, true, Checks.requireNonNull(byDefault, "byDefault"))));
    }

    /**
     * Promises that the outputs depend only on the inputs and attributes. TensorFlow may then run the kernel ahead of
     * time, once for equal nodes, or not at all.
     */
    public @NotNull CustomOp pure() {
        return change(op -> op.setIsStateful(false));
    }

    /**
     * Registers the op for the life of the process, for eager contexts and for the models loaded from now on. A name
     * that is taken is an {@link IllegalArgumentException}.
     */
    public void register(@NotNull Kernel kernel) {
        Checks.requireNonNull(kernel, "kernel");
        try {
            KernelRegistry.register(definition, (nodeName, attributes) -> bind(kernel, nodeName, attributes));
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext("Op " + Names.quote(definition.getName()), e);
        }
    }

    private static NodeKernel bind(Kernel kernel, String nodeName, Map<String, AttrValue> protos) {
        Map<String, dev.tenon.tensorflow.AttrValue> attributes = protos.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey,
                        entry -> dev.tenon.tensorflow.AttrValue.parse(
                                entry.getValue().toByteArray())));
        return inputs -> kernel.compute(new KernelCall(nodeName, inputs.deviceName(), inputs.values(), attributes));
    }

    private static AttrValue encode(AttrKind kind, boolean isList, Object value) {
        return Protos.parse(AttrValue.parser(), isList ? kind.encodeList(value) : kind.encode(value), "AttrValue");
    }

    private CustomOp change(UnaryOperator<OpDef.Builder> change) {
        return new CustomOp(change.apply(definition.toBuilder()).build());
    }

    private static OpDef.ArgDef.Builder argument(String name, DType dtype) {
        return OpDef.ArgDef.newBuilder()
                .setName(Checks.requireNonNull(name, "name"))
                .setTypeValue(DataTypes.code(Checks.requireNonNull(dtype, "dtype")));
    }

    private static OpDef.ArgDef.Builder argument(String name, String typeAttribute) {
        return OpDef.ArgDef.newBuilder()
                .setName(Checks.requireNonNull(name, "name"))
                .setTypeAttr(Checks.requireNonNull(typeAttribute, "typeAttribute"));
    }

    private OpDef.AttrDef.Builder attribute(String name, AttrKind kind, boolean isList, @Nullable Object byDefault) {
        String itemType = Checks.requireNonNull(kind, "kind").typeName();
        OpDef.AttrDef.Builder attribute = OpDef.AttrDef.newBuilder()
                .setName(Checks.requireNonNull(name, "name"))
                .setType(isList ? "list(" + itemType + ")" : itemType);
        return byDefault == null ? attribute : attribute.setDefaultValue(defaultOf(name, kind, isList, byDefault));
    }

    private AttrValue defaultOf(String name, AttrKind kind, boolean isList, Object value) {
        try {
            return encode(kind, isList, value);
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(
                    "Op " + Names.quote(definition.getName()) + ", the default of " + Names.quote(name), e);
        }
    }
}
