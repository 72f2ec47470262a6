package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorData;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MarshallingTest {
    @BeforeAll
    static void load() {
        TensorFlowRuntime.ensureLoaded();
    }

    @ParameterizedTest
    @EnumSource(value = DType.class, mode = EnumSource.Mode.EXCLUDE, names = "STRING")
    void numbersKeepTheirBytesAtEverySize(DType dtype) {
        for (int rows : new int[] {0, 1, 5000}) {
            byte[] bytes = new byte[rows * 3 * dtype.byteSize()];
            Random random = new Random(rows);
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) random.nextInt(dtype == DType.BOOL ? 2 : 100);
            }
            Tensor tensor = Tensor.of(dtype, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()), rows, 3);

            TF_Tensor copy = Marshalling.toNative(tensor);
            assertThat(Buffers.copy(TF_TensorData(copy), bytes.length)).isEqualTo(bytes);
            assertThat(Marshalling.fromNative(copy)).isEqualTo(tensor);
            TF_DeleteTensor(copy);
        }
    }

    @Test
    void stringsOfEveryLengthAndByteComeBackExactly() {
        byte[][] strings = new byte[301][];
        Random random = new Random(1);
        for (int i = 0; i < strings.length; i++) {
            strings[i] = new byte[i < 300 ? i : 1 << 20];
            random.nextBytes(strings[i]);
        }

        TF_Tensor copy = Marshalling.toNative(Tensor.ofBytes(strings));
        assertThat(Marshalling.fromNative(copy).toByteArrays()).isDeepEqualTo(strings);
        TF_DeleteTensor(copy);
    }
}
