package dev.tenon.tensorflow.internal.flat;

import com.google.protobuf.ByteString;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.List;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/** Short ways to make attribute values. */
public final class Attrs {
    private Attrs() {}

    public static AttrValue of(boolean value) {
        return AttrValue.newBuilder().setB(value).build();
    }

    public static AttrValue of(long value) {
        return AttrValue.newBuilder().setI(value).build();
    }

    public static AttrValue ofFloat(float value) {
        return AttrValue.newBuilder().setF(value).build();
    }

    public static AttrValue of(String value) {
        return AttrValue.newBuilder().setS(ByteString.copyFromUtf8(value)).build();
    }

    public static AttrValue of(DataType value) {
        return AttrValue.newBuilder().setType(value).build();
    }

    public static AttrValue of(Shape value) {
        return AttrValue.newBuilder().setShape(value.toProto()).build();
    }

    public static AttrValue of(Tensor value) {
        return AttrValue.newBuilder().setTensor(TensorProtos.toProto(value)).build();
    }

    public static AttrValue strings(List<String> values) {
        return of(AttrValue.ListValue.newBuilder()
                .addAllS(values.stream().map(ByteString::copyFromUtf8).toList()));
    }

    public static AttrValue ints(List<Long> values) {
        return of(AttrValue.ListValue.newBuilder().addAllI(values));
    }

    public static AttrValue types(List<DataType> values) {
        return of(AttrValue.ListValue.newBuilder().addAllType(values));
    }

    private static AttrValue of(AttrValue.ListValue.Builder list) {
        return AttrValue.newBuilder().setList(list).build();
    }
}
