package dev.tenon.tensorflow;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.AttrValue.BoolValue;
import dev.tenon.tensorflow.AttrValue.FloatValue;
import dev.tenon.tensorflow.AttrValue.FunctionValue;
import dev.tenon.tensorflow.AttrValue.IntValue;
import dev.tenon.tensorflow.AttrValue.ListValue;
import dev.tenon.tensorflow.AttrValue.PlaceholderValue;
import dev.tenon.tensorflow.AttrValue.ShapeValue;
import dev.tenon.tensorflow.AttrValue.StringValue;
import dev.tenon.tensorflow.AttrValue.TensorValue;
import dev.tenon.tensorflow.AttrValue.TypeValue;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.tensorflow.proto.NameAttrList;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** Turns attributes' protocol buffers into records. A malformed one is an {@link IllegalArgumentException}. */
final class AttrReader {
    /** Up to this size a tensor is held whole, so that it equals another however each was written. */
    private static final int SMALL_TENSOR = 64;

    private AttrReader() {}

    static Map<String, AttrValue> read(Map<String, org.tensorflow.proto.AttrValue> protos) {
        Map<String, AttrValue> values = new TreeMap<>();
        protos.forEach((name, proto) -> values.put(name, read(proto)));
        return Collections.unmodifiableMap(values);
    }

    static AttrValue read(org.tensorflow.proto.AttrValue proto) {
        return switch (proto.getValueCase()) {
            case S -> new StringValue(proto.getS().toByteArray());
            case I -> new IntValue(proto.getI());
            case F -> new FloatValue(proto.getF());
            case B -> new BoolValue(proto.getB());
            case TYPE -> type(proto.getTypeValue());
            case SHAPE -> shape(proto.getShape());
            case TENSOR -> tensor(proto.getTensor());
            case FUNC -> function(proto.getFunc());
            case PLACEHOLDER -> new PlaceholderValue(proto.getPlaceholder());
            // Old writers left an empty list unset.
            case LIST, VALUE_NOT_SET -> list(proto.getList());
        };
    }

    static TypeValue type(int code) {
        return new TypeValue(DataTypes.name(code));
    }

    private static ListValue list(org.tensorflow.proto.AttrValue.ListValue list) {
        List<AttrValue> items = new ArrayList<>();
        list.getSList().forEach(item -> items.add(new StringValue(item.toByteArray())));
        list.getIList().forEach(item -> items.add(new IntValue(item)));
        list.getFList().forEach(item -> items.add(new FloatValue(item)));
        list.getBList().forEach(item -> items.add(new BoolValue(item)));
        list.getTypeValueList().forEach(item -> items.add(type(item)));
        list.getShapeList().forEach(item -> items.add(shape(item)));
        list.getTensorList().forEach(item -> items.add(tensor(item)));
        list.getFuncList().forEach(item -> items.add(function(item)));
        return new ListValue(items);
    }

    private static ShapeValue shape(TensorShapeProto shape) {
        return new ShapeValue(shape.getUnknownRank() ? null : boxed(TensorProtos.dims(shape)));
    }

    private static TensorValue tensor(TensorProto proto) {
        long[] dims = TensorProtos.dims(proto.getTensorShape());
        Tensor stored = TensorProtos.stored(proto);
        double size = Arrays.stream(dims).asDoubleStream().reduce(1, (a, b) -> a * b);
        if (stored != null && size <= SMALL_TENSOR) {
            stored = TensorProtos.expand(stored, dims).reshape((long) size);
        }
        return new TensorValue(type(proto.getDtypeValue()), boxed(dims), stored);
    }

    private static FunctionValue function(NameAttrList function) {
        return new FunctionValue(function.getName(), read(function.getAttrMap()));
    }

    private static List<Long> boxed(long[] dims) {
        return Arrays.stream(dims).boxed().toList();
    }
}
