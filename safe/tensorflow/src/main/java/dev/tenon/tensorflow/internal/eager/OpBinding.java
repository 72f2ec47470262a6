package dev.tenon.tensorflow.internal.eager;

import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * Matches operands to an op's inputs, and works out the attributes that they imply. TensorFlow's own inference reads
 * past the end of the definition when it is given too many.
 */
final class OpBinding {
    private final OpDef op;
    private final Map<String, AttrValue> attributes;

    OpBinding(OpDef op, Map<String, AttrValue> given) {
        this.op = op;
        this.attributes = new TreeMap<>(given);
    }

    /** Returns the attributes that were given and those that are implied. */
    Map<String, AttrValue> bind(Object[] operands, @Nullable List<Integer> given) {
        int[] groups = given == null
                ? spread(operands.length)
                : given.stream().mapToInt(size -> size).toArray();
        if (groups.length != op.getInputArgCount()) {
            throw wrongCount(groups.length);
        }
        int at = 0;
        for (int i = 0; i < groups.length; i++) {
            bind(op.getInputArg(i), Arrays.copyOfRange(operands, at, at + groups[i]));
            at += groups[i];
        }
        OpRules.nameResource(op, attributes);
        op.getAttrList().forEach(this::check);
        return attributes;
    }

    /** Operands given one by one: an op's only list takes those that its other inputs leave. */
    private int[] spread(int operands) {
        List<OpDef.ArgDef> inputs = op.getInputArgList();
        int spare = operands - inputs.size();
        boolean oneList = inputs.stream().filter(OpArguments::isList).count() == 1;
        if (spare != 0 && !(oneList && spare >= -1)) {
            throw wrongCount(operands);
        }
        return inputs.stream()
                .mapToInt(input -> OpArguments.isList(input) ? 1 + spare : 1)
                .toArray();
    }

    private void bind(OpDef.ArgDef input, Object[] operands) {
        if (!OpArguments.isList(input) && operands.length != 1) {
            throw new IllegalArgumentException(
                    named(input) + " takes one tensor, but got a list of " + operands.length);
        }
        if (!input.getNumberAttr().isEmpty()) {
            imply(input, input.getNumberAttr(), AttrValue.newBuilder().setI(operands.length));
        }
        AttrValue.ListValue.Builder types = AttrValue.ListValue.newBuilder();
        for (Object operand : operands) {
            int type = Handle.dataType(operand);
            types.addTypeValue(type);
            if (!input.getTypeAttr().isEmpty()) {
                imply(input, input.getTypeAttr(), AttrValue.newBuilder().setTypeValue(type));
            } else if (input.getTypeValue() != 0 && input.getTypeValue() != type) {
                throw new IllegalArgumentException(named(input) + " takes " + DataTypes.name(input.getTypeValue())
                        + ", but got " + DataTypes.name(type));
            }
            String variableAttribute = Handle.variableType(operand) == 0 ? null : OpRules.variableAttribute(op);
            if (variableAttribute != null) {
                imply(input, variableAttribute, AttrValue.newBuilder().setTypeValue(Handle.variableType(operand)));
            }
        }
        if (!input.getTypeListAttr().isEmpty()) {
            imply(input, input.getTypeListAttr(), AttrValue.newBuilder().setList(types));
        }
    }

    private void imply(OpDef.ArgDef input, String attribute, AttrValue.Builder implied) {
        AttrValue value = implied.build();
        AttrValue earlier = attributes.putIfAbsent(attribute, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new IllegalArgumentException(named(input) + " must have " + attribute + " = " + shown(earlier)
                    + ", as the inputs and attributes before it do, but has " + shown(value));
        }
    }

    private void check(OpDef.AttrDef declared) {
        AttrValue value = OpDefs.valueOrDefault(op, attributes, declared.getName());
        String name = "attribute " + Names.quote(declared.getName());
        if (value == null) {
            throw new IllegalArgumentException(name + ", of type " + declared.getType() + ", must be set");
        }
        if (declared.hasAllowedValues() && !value.hasList()) {
            AttrValue.ListValue allowed = declared.getAllowedValues().getList();
            if (!allowed.getTypeValueList().contains(value.getTypeValue())
                    && !allowed.getSList().contains(value.getS())) {
                throw new IllegalArgumentException(
                        name + " must be one of " + shown(declared.getAllowedValues()) + ", but is " + shown(value));
            }
        }
        if (declared.getHasMinimum()) {
            long size = value.hasList() ? countItems(value.getList()) : value.getI();
            if (size < declared.getMinimum()) {
                throw new IllegalArgumentException(name + (value.hasList() ? " must have a length of" : " must be")
                        + " at least " + declared.getMinimum() + ", but got " + size);
            }
        }
    }

    private IllegalArgumentException wrongCount(int given) {
        List<String> names = op.getInputArgList().stream()
                .map(input -> input.getName() + (OpArguments.isList(input) ? " (a list)" : ""))
                .toList();
        return new IllegalArgumentException("the inputs are " + Names.list(names) + ", but got " + given);
    }

    private static String named(OpDef.ArgDef input) {
        return "input " + Names.quote(input.getName());
    }

    private static int countItems(AttrValue.ListValue list) {
        return list.getAllFields().values().stream()
                .mapToInt(items -> ((List<?>) items).size())
                .sum();
    }

    /** Only types, strings, sizes and lists of types or strings are ever implied or restricted. */
    private static String shown(AttrValue value) {
        return switch (value.getValueCase()) {
            case LIST ->
                Stream.concat(
                                value.getList().getTypeValueList().stream().map(DataTypes::name),
                                value.getList().getSList().stream().map(text -> Names.quote(text.toStringUtf8())))
                        .toList()
                        .toString();
            case S -> Names.quote(value.getS().toStringUtf8());
            case TYPE -> DataTypes.name(value.getTypeValue());
            default -> String.valueOf(value.getI());
        };
    }
}
