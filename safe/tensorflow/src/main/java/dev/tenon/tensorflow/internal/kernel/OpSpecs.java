package dev.tenon.tensorflow.internal.kernel;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * An op definition in the little language that TensorFlow registers ops from. TensorFlow aborts on any fault in one, so
 * every rule of its own is checked here first.
 */
record OpSpecs(String name, List<String> attributes, List<String> inputs, List<String> outputs, boolean isStateful) {
    private static final Pattern OP_NAME = Pattern.compile("[A-Z][a-zA-Z0-9_]*");
    private static final Pattern ARGUMENT_NAME = Pattern.compile("[a-z][a-z0-9_]*");
    private static final Pattern ATTRIBUTE_NAME = Pattern.compile("[a-zA-Z][a-zA-Z0-9_]*");
    private static final Pattern TYPE_NAME = Pattern.compile(
            "(b?float\\d*(_e\\d\\w+)?|q?u?int\\d+|complex\\d+" + "|double|half|bool|string|resource|variant)(_ref)*");

    static OpSpecs of(OpDef op) {
        require(OP_NAME.matcher(op.getName()).matches(), "its name must be in CamelCase, such as 'ScaleRows'");
        Set<String> names = new HashSet<>();
        Stream.of(
                        op.getAttrList().stream().map(OpDef.AttrDef::getName),
                        op.getInputArgList().stream().map(OpDef.ArgDef::getName),
                        op.getOutputArgList().stream().map(OpDef.ArgDef::getName))
                .flatMap(group -> group)
                .forEach(name -> require(names.add(name), "the name " + Names.quote(name) + " is used twice"));
        return new OpSpecs(
                op.getName(),
                op.getAttrList().stream().map(OpSpecs::attribute).toList(),
                op.getInputArgList().stream().map(input -> argument(op, input)).toList(),
                op.getOutputArgList().stream()
                        .map(output -> argument(op, output))
                        .toList(),
                op.getIsStateful());
    }

    private static String argument(OpDef op, OpDef.ArgDef argument) {
        String name = argument.getName();
        require(ARGUMENT_NAME.matcher(name).matches(), Names.quote(name) + " must be in snake_case, such as 'row_ids'");
        if (argument.getTypeValue() != 0) {
            return name + ": " + DataTypes.name(argument.getTypeValue());
        }
        OpDef.AttrDef attribute = OpDefs.attribute(op, argument.getTypeAttr());
        if (attribute == null || !itemType(attribute).equals("type")) {
            throw new IllegalArgumentException("the type of " + Names.quote(name) + " is "
                    + Names.quote(argument.getTypeAttr()) + ", which is not one of the op's type attributes");
        }
        // TensorFlow gives such a list a minimum length of one, and then finds the default too short.
        require(
                !attribute.getDefaultValue().hasList()
                        || attribute.getDefaultValue().getList().getTypeCount() > 0,
                Names.quote(attribute.getName()) + " gives the types of a list, so its default can't be empty");
        return name + ": " + attribute.getName();
    }

    private static String attribute(OpDef.AttrDef attribute) {
        String name = attribute.getName();
        String type = itemType(attribute);
        require(
                ATTRIBUTE_NAME.matcher(name).matches()
                        && !TYPE_NAME.matcher(name).matches(),
                Names.quote(name) + " can't name an attribute: it takes letters, digits and '_', and no type's name");
        require(
                !type.equals("placeholder") && !type.equals("unknown"),
                "attribute " + Names.quote(name) + " can't be of kind " + type.toUpperCase(Locale.ROOT));
        require(
                !type.equals("func") || !attribute.hasDefaultValue(),
                "attribute " + Names.quote(name) + " is a function, which can't have a default");
        String declared = attribute.hasAllowedValues()
                ? attribute.getAllowedValues().getList().getTypeValueList().stream()
                        .map(DataTypes::name)
                        .collect(Collectors.joining(", ", "{", "}"))
                : attribute.getType();
        return name + ": " + declared + (attribute.hasDefaultValue() ? " = " + text(attribute.getDefaultValue()) : "");
    }

    /** {@code int} for both {@code int} and {@code list(int)}. */
    private static String itemType(OpDef.AttrDef attribute) {
        return attribute.getType().replaceFirst("list\\((.*)\\)", "$1");
    }

    /** A value in protobuf's text format, without the name of its field. */
    private static String text(AttrValue value) {
        if (!value.hasList()) {
            return item(value.getAllFields().values().iterator().next());
        }
        return value.getList().getAllFields().values().stream()
                .flatMap(items -> ((List<?>) items).stream())
                .map(OpSpecs::item)
                .collect(Collectors.joining(", ", "[", "]"));
    }

    private static String item(Object value) {
        if (value instanceof Message message) {
            return "{ " + TextFormat.printer().printToString(message).replace('\n', ' ') + "}";
        }
        if (value instanceof Float number && !Float.isFinite(number)) {
            return number.isNaN() ? "nan" : number > 0 ? "inf" : "-inf";
        }
        return value instanceof ByteString bytes ? '"' + TextFormat.escapeBytes(bytes) + '"' : value.toString();
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }
}
