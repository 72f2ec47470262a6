package dev.tenon.tensorflow.internal;

import dev.tenon.support.Names;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/** Works out, from a node's attributes, the tensors that each input or output of its op stands for. */
public final class OpArguments {
    /** The most tensors in one list. */
    public static final int MAX_LIST = 1_000_000;

    private OpArguments() {}

    /** The types of all the arguments' tensors, in order. */
    public static int[] types(List<OpDef.ArgDef> arguments, Function<String, @Nullable AttrValue> attributes) {
        return arguments.stream()
                .flatMapToInt(argument -> Arrays.stream(types(argument, attributes)))
                .toArray();
    }

    /** Throws {@link IllegalArgumentException} if an attribute that it needs is missing or out of range. */
    public static int[] types(OpDef.ArgDef argument, Function<String, @Nullable AttrValue> attributes) {
        if (!argument.getTypeListAttr().isEmpty()) {
            return required(argument.getTypeListAttr(), attributes).getList().getTypeValueList().stream()
                    .mapToInt(type -> type)
                    .toArray();
        }
        int[] types = new int[count(argument, attributes)];
        Arrays.fill(
                types,
                argument.getTypeAttr().isEmpty()
                        ? argument.getTypeValue()
                        : required(argument.getTypeAttr(), attributes).getTypeValue());
        return types;
    }

    public static boolean isList(OpDef.ArgDef argument) {
        return !argument.getNumberAttr().isEmpty()
                || !argument.getTypeListAttr().isEmpty();
    }

    private static int count(OpDef.ArgDef argument, Function<String, @Nullable AttrValue> attributes) {
        String name = argument.getNumberAttr();
        long count = name.isEmpty() ? 1 : required(name, attributes).getI();
        if (count < 0 || count > MAX_LIST) {
            throw new IllegalArgumentException(
                    "attribute " + Names.quote(name) + " must be from 0 to " + MAX_LIST + ", but is " + count);
        }
        return (int) count;
    }

    private static AttrValue required(String name, Function<String, @Nullable AttrValue> attributes) {
        AttrValue value = attributes.apply(name);
        if (value == null) {
            throw new IllegalArgumentException("attribute " + Names.quote(name) + " is missing");
        }
        return value;
    }
}
