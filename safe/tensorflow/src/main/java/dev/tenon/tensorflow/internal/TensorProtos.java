package dev.tenon.tensorflow.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_DataType;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/** Converts between tensors and their protocol buffers. A malformed one is an {@link IllegalArgumentException}. */
public final class TensorProtos {
    private TensorProtos() {}

    public static Tensor toTensor(TensorProto proto) {
        Tensor stored = stored(proto);
        if (stored == null) {
            throw new IllegalArgumentException(
                    "a Tensor can't hold a value of type " + DataTypes.name(proto.getDtypeValue()));
        }
        return expand(stored, dims(proto.getTensorShape()));
    }

    public static TensorProto toProto(Tensor tensor) {
        TensorProto.Builder proto = TensorProto.newBuilder()
                .setDtypeValue(DataTypes.code(tensor.dtype()))
                .setTensorShape(shape(Tensors.shape(tensor)));
        if (tensor.dtype() == DType.STRING) {
            for (byte[] string : tensor.toByteArrays()) {
                proto.addStringVal(UnsafeByteOperations.unsafeWrap(string));
            }
        } else {
            int bytes = Shapes.arrayLength((long) tensor.size() * tensor.dtype().byteSize(), "bytes");
            ByteBuffer content = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
            Tensors.storage(tensor).write(0, Tensors.storage(tensor).length(), content);
            proto.setTensorContent(UnsafeByteOperations.unsafeWrap(content.array()));
        }
        return proto.build();
    }

    public static long[] dims(TensorShapeProto shape) {
        return shape.getDimList().stream()
                .mapToLong(TensorShapeProto.Dim::getSize)
                .toArray();
    }

    public static TensorShapeProto shape(long[] dims) {
        TensorShapeProto.Builder shape = TensorShapeProto.newBuilder();
        for (long dim : dims) {
            shape.addDim(TensorShapeProto.Dim.newBuilder().setSize(dim));
        }
        return shape.build();
    }

    /** The dtype that holds a type's elements: its own, or the integers of a quantized type. */
    public static @Nullable DType storage(int code) {
        return switch (code) {
            case TF_DataType.TF_QINT8 -> DType.INT8;
            case TF_DataType.TF_QUINT8 -> DType.UINT8;
            case TF_DataType.TF_QINT16 -> DType.INT16;
            case TF_DataType.TF_QUINT16 -> DType.UINT16;
            case TF_DataType.TF_QINT32 -> DType.INT32;
            default -> DataTypes.dtype(code);
        };
    }

    /** The elements that are written out, in one dimension, or null if no dtype holds them. */
    public static @Nullable Tensor stored(TensorProto proto) {
        DType dtype = storage(proto.getDtypeValue());
        if (dtype == null) {
            return null;
        }
        if (dtype == DType.STRING) {
            return proto.getTensorContent().isEmpty()
                    ? Tensor.ofBytes(proto.getStringValList().stream()
                            .map(ByteString::toByteArray)
                            .toArray(byte[][]::new))
                    : packedStrings(proto.getTensorContent(), Shapes.size(dims(proto.getTensorShape())));
        }
        if (proto.getTensorContent().isEmpty()) {
            return listed(proto, dtype);
        }
        ByteBuffer content = proto.getTensorContent().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        return Tensor.of(dtype, content, Shapes.size(dims(proto.getTensorShape())));
    }

    /** Fills a shape as TensorFlow does: with the stored elements and then the last of them, or with zeros. */
    public static Tensor expand(Tensor stored, long[] shape) {
        int size = Shapes.size(shape);
        if (stored.size() >= size) {
            return (stored.size() == size ? stored : stored.slice(0, size)).reshape(shape);
        }
        if (stored.size() == 0) {
            return Tensor.zeros(stored.dtype(), shape);
        }
        if (stored.dtype() == DType.STRING) {
            byte[][] strings = Arrays.copyOf(stored.toByteArrays(), size);
            Arrays.fill(strings, stored.size(), size, strings[stored.size() - 1]);
            return Tensor.ofBytes(strings, shape);
        }
        Storage data = Tensors.allocate(stored.dtype(), size);
        int filled = Tensors.storage(stored).length();
        System.arraycopy(Tensors.data(stored), 0, data.array(), 0, filled);
        int last = filled - stored.dtype().valuesPerElement();
        while (filled < data.length()) {
            int count = Math.min(filled - last, data.length() - filled);
            System.arraycopy(data.array(), last, data.array(), filled, count);
            filled += count;
        }
        return Tensors.adopt(stored.dtype(), shape.clone(), data);
    }

    /** Every string's length as a varint, and then all their bytes. */
    private static Tensor packedStrings(ByteString content, int count) {
        if (count > content.size()) {
            throw new IllegalArgumentException(content.size() + " bytes can't hold " + count + " strings");
        }
        CodedInputStream in = content.newCodedInput();
        int[] offsets = new int[count + 1];
        try {
            for (int i = 0; i < count; i++) {
                offsets[i + 1] = offsets[i] + in.readRawVarint32();
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("a string tensor is truncated", e);
        }
        byte[] bytes = content.substring(in.getTotalBytesRead()).toByteArray();
        return Tensors.adoptStrings(new long[] {count}, bytes, offsets);
    }

    private static Tensor listed(TensorProto proto, DType dtype) {
        List<?> values = switch (dtype) {
            case BOOL -> proto.getBoolValList();
            case INT8, UINT8 ->
                proto.getIntValList().stream().map(Integer::byteValue).toList();
            case INT16, UINT16 -> shorts(proto.getIntValList());
            case FLOAT16, BFLOAT16 -> shorts(proto.getHalfValList());
            case INT32 -> proto.getIntValList();
            case UINT32 -> proto.getUint32ValList();
            case INT64 -> proto.getInt64ValList();
            case UINT64 -> proto.getUint64ValList();
            case FLOAT32 -> proto.getFloatValList();
            case FLOAT64 -> proto.getDoubleValList();
            case COMPLEX64 -> proto.getScomplexValList();
            case COMPLEX128 -> proto.getDcomplexValList();
            case STRING -> throw new AssertionError(dtype);
        };
        int size = values.size() / dtype.valuesPerElement();
        Storage data = Tensors.allocate(dtype, size);
        for (int i = 0; i < size * dtype.valuesPerElement(); i++) {
            Array.set(data.array(), i, values.get(i));
        }
        return Tensors.adopt(dtype, new long[] {size}, data);
    }

    private static List<Short> shorts(List<Integer> values) {
        return values.stream().map(Integer::shortValue).toList();
    }
}
